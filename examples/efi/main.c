/* A boot loader's kind of work: it builds tables of strings again and again, and frees nothing. */
#include <efi.h>
#include <efilib.h>
#include <lull/port.h>
#include <lull/roots.h>
#include <lull/selftest.h>
#include <lull/stats.h>

enum {
    HEAP_PAGES = 64,
    PROMISED_STACK = 128 * 1024, /* by the UEFI specification */
    TABLES = 200,
    ENTRIES = 50,
    TITLE_BYTES = 64
};

/* GNU-EFI's script puts all static data between these. */
extern char _data[], _edata[];
static struct lull_thread boot_thread;

/* The firmware's stack is in no linker script, so the default of this function will not do. */
lull_status lull_port_start(void)
{
    lull_status status = lull_thread_attach(&boot_thread);
    if (status != LULL_OK)
        return status;
    lull_thread_switch(&boot_thread);
    return lull_add_root_range(_data, (size_t)(_edata - _data));
}

void lull_port_log(const char *text)
{
    Print(L"%a", text);
}

static CHAR16 **build_table(UINTN serial)
{
    CHAR16 **table = lull_alloc(ENTRIES * sizeof *table);
    for (UINTN i = 0; table && i < ENTRIES; i++) {
        if (!(table[i] = lull_alloc_data(TITLE_BYTES)))
            return NULL;
        SPrint(table[i], TITLE_BYTES, L"%ld", serial * ENTRIES + i);
    }
    return table;
}

static bool is_intact(CHAR16 **table, UINTN serial)
{
    UINTN i = 0;
    while (table && i < ENTRIES && lull_base(table[i]) && Atoi(table[i]) == serial * ENTRIES + i)
        i++;
    return i == ENTRIES;
}

/* Not inlined, so that all of its variables lie below the stack's recorded top. */
static __attribute__((noinline)) bool run(void *ram, size_t size)
{
    if (lull_selftest(ram, size, NULL) != LULL_OK || lull_init(ram, size, NULL) != LULL_OK)
        return false;
    CHAR16 **table = NULL;
    for (UINTN serial = 0; serial < TABLES; serial++)
        table = build_table(serial);

    struct lull_stats stats;
    lull_collect();
    lull_get_stats(&stats);
    if (!is_intact(table, TABLES - 1))
        return false;
    Print(L"%d tables built, the last intact, %ld cycles\n", TABLES, stats.counters.cycles);
    return true;
}

EFI_STATUS efi_main(EFI_HANDLE image, EFI_SYSTEM_TABLE *system);
EFI_STATUS efi_main(EFI_HANDLE image, EFI_SYSTEM_TABLE *system)
{
    InitializeLib(image, system);
    char *frame = __builtin_frame_address(0);
    boot_thread.stack_high = frame;
    boot_thread.stack_low = frame - PROMISED_STACK;

    EFI_PHYSICAL_ADDRESS ram;
    EFI_STATUS status = BS->AllocatePages(AllocateAnyPages, EfiLoaderData, HEAP_PAGES, &ram);
    if (EFI_ERROR(status) || !run((void *)ram, HEAP_PAGES * EFI_PAGE_SIZE))
        Print(L"failed: %r, %a\n", status, lull_status_name(lull_take_error()));
    RT->ResetSystem(EfiResetShutdown, status, 0, NULL);
    return status;
}
