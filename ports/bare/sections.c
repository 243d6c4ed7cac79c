/* For the self-test: writable sections that the linker script may have put beyond the roots.
 *
 * Nothing lists a program's sections. But GNU ld gives the bounds of any that is asked for by name,
 * so this asks for those of the toolchains, and of the chip makers' and kernels' scripts. */
#include <lull/internal/start.h>
#include <lull/port.h>

/* clang-format off */
#define EACH_SECTION(X)                                                                           \
    X(sdata) X(sbss) X(ldata) X(lbss) X(noinit) X(no_init) X(uninit) X(uninitialized_data)        \
    X(persistent) X(preserve) X(retained) X(backup) X(bkpsram) X(data1) X(data2) X(bss1) X(bss2)  \
    X(ram0) X(ram1) X(ram2) X(ram3) X(ram4) X(sram) X(sram1) X(sram2) X(sram3) X(sram4) X(sramx)  \
    X(ram_d1) X(ram_d2) X(ram_d3) X(RAM_D1) X(RAM_D2) X(RAM_D3) X(axisram) X(ahbram) X(ocram)     \
    X(ccm) X(ccmram) X(ccmdata) X(ccmbss) X(tcm) X(dtcm) X(dtcmram) X(dtcm_data) X(dtcm_bss)      \
    X(fast) X(fastram) X(fastdata) X(fast_data) X(fast_bss) X(sdram) X(psram) X(extram)           \
    X(ext_ram) X(data_RAM2) X(bss_RAM2) X(noinit_RAM2) X(scratch_x) X(scratch_y)
/* clang-format on */

#define DECLARE(name)                                                                      \
    extern const char start_of_##name[] __asm__(".startof.." #name) __attribute__((weak)); \
    extern const char size_of_##name[] __asm__(".sizeof.." #name) __attribute__((weak));
#define DESCRIBE(name) {"." #name, start_of_##name, size_of_##name},

EACH_SECTION(DECLARE)

static const struct named_section {
    const char *name;
    const char *start;
    const char *size;
} named_sections[] = {EACH_SECTION(DESCRIBE)};

extern const char lull_port_script_end[] __attribute__((weak));
static const char *const script_end = lull_port_script_end;

/* Never touched. A script with no rule for .bss.* leaves it behind the program's own. */
static char after_split_bss __attribute__((section(".bss.Lull")));

enum {
    PAGE_BYTES = 4096,
    MOST_PADDING = 16,
    FAR_BYTES = 8 << 20
};

/* Volatile, so that the compiler assumes nothing about a weak symbol, and needs no table for it. */
static uintptr_t value_of(const char *const volatile *symbol)
{
    return (uintptr_t)*symbol;
}

static bool is_far(uintptr_t address, uintptr_t other)
{
    return address - other + FAR_BYTES > 2 * (uintptr_t)FAR_BYTES;
}

/* GNU-EFI's script begins such sections on a new page, and most others where .bss ends. */
static bool misses_split_bss(bool (*is_known)(uintptr_t address))
{
    static const char *const symbol = &after_split_bss;
    uintptr_t at = value_of(&symbol);
    return !is_known(at) && at % PAGE_BYTES && !is_known(at - MOST_PADDING);
}

/* The one section that can be found whatever its name. After debugging sections, GNU ld has left
 * the location counter near 0. */
static bool misses_last_section(bool (*is_known)(uintptr_t address))
{
    uintptr_t end = value_of(&script_end);
    return is_far(end, 0) && is_far(end, (uintptr_t)is_known) &&
           is_far(end, (uintptr_t)&after_split_bss) && !is_known(end - 1) &&
           !is_known(end - MOST_PADDING);
}

__attribute__((weak)) bool lull_port_section_is_handled(const char *name)
{
    (void)name;
    return false;
}

const char *lull_port_missed_section(bool (*is_known)(uintptr_t address))
{
    bool last_is_named = false;
    for (size_t i = 0; i < LULL_COUNT(named_sections); i++) {
        const struct named_section *section = &named_sections[i];
        uintptr_t start = value_of(&section->start);
        uintptr_t size = value_of(&section->size);
        if (size < sizeof(void *))
            continue;
        last_is_named |= start + size == value_of(&script_end);
        if (!(is_known(start) && is_known(start + size - sizeof(void *))) &&
            !lull_port_section_is_handled(section->name))
            return section->name;
    }
    if (misses_split_bss(is_known) && !lull_port_section_is_handled(".bss.*"))
        return ".bss.*";
    if (!last_is_named && misses_last_section(is_known) &&
        !lull_port_section_is_handled("the script's last section"))
        return "the script's last section";
    return NULL;
}
