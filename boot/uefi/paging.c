/* The kernel's own page tables, which map each address to itself. The firmware's will not do: for
 * an image with the NX_COMPAT flag, they may leave free memory unmapped. */
#include "uefi.h"

#include <cpuid.h>
#include <stdbool.h>

#define PAGE_SHIFT 12
#define LARGE_SHIFT 21
#define LARGE_SIZE ((uint64_t)1 << LARGE_SHIFT)
#define INDEX_BITS 9
#define ENTRIES (1U << INDEX_BITS)

#define PRESENT 0x01
#define WRITABLE 0x02
#define LARGE 0x80
#define NO_EXECUTE ((uint64_t)1 << 63)

#define CR0_WRITE_PROTECT 0x10000
#define CR4_FIVE_LEVELS 0x1000
#define EFER_MSR 0xc0000080
#define EFER_NO_EXECUTE 0x800
#define CPUID_FEATURES 0x80000001
#define CPUID_NO_EXECUTE (1U << 20)

/* From linker/uefi.ld. */
extern const char code_start[], code_end[];

static uint64_t *root;
static unsigned root_shift;
static uint64_t no_execute; /* 0 on a CPU that lacks the bit */

static uint64_t *new_table(EFI_BOOT_SERVICES *boot)
{
    EFI_PHYSICAL_ADDRESS page;
    firmware_must_succeed(boot->AllocatePages(AllocateAnyPages, EfiLoaderData, 1, &page),
                          "AllocatePages");
    return __builtin_memset((void *)page, 0, EFI_PAGE_SIZE);
}

static uint64_t *entry_for(EFI_BOOT_SERVICES *boot, uint64_t address, unsigned page_shift)
{
    uint64_t *table = root;
    for (unsigned shift = root_shift; shift > page_shift; shift -= INDEX_BITS) {
        uint64_t *entry = &table[(address >> shift) % ENTRIES];
        if (!*entry)
            *entry = (uintptr_t)new_table(boot) | PRESENT | WRITABLE;
        table = (uint64_t *)(*entry & ~(uint64_t)EFI_PAGE_MASK);
    }
    return &table[(address >> page_shift) % ENTRIES];
}

static bool has_code(uint64_t start, uint64_t size)
{
    return start < (uintptr_t)code_end && start + size > (uintptr_t)code_start;
}

/* Page 0 is left out, so that NULL faults. */
static void map_block(EFI_BOOT_SERVICES *boot, uint64_t block)
{
    const uint64_t data = PRESENT | WRITABLE | no_execute;
    if (block && !has_code(block, LARGE_SIZE)) {
        *entry_for(boot, block, LARGE_SHIFT) = block | data | LARGE;
        return;
    }
    for (uint64_t at = block ? block : EFI_PAGE_SIZE; at < block + LARGE_SIZE; at += EFI_PAGE_SIZE)
        *entry_for(boot, at, PAGE_SHIFT) = at | (has_code(at, EFI_PAGE_SIZE) ? PRESENT : data);
}

void paging_map(EFI_BOOT_SERVICES *boot, uint64_t start, uint64_t end)
{
    for (uint64_t block = start & -LARGE_SIZE; block < end; block += LARGE_SIZE)
        map_block(boot, block);
}

void paging_prepare(EFI_BOOT_SERVICES *boot)
{
    unsigned eax, ebx, ecx, edx;
    __cpuid(CPUID_FEATURES, eax, ebx, ecx, edx);
    no_execute = edx & CPUID_NO_EXECUTE ? NO_EXECUTE : 0;

    uintptr_t cr4;
    __asm__ volatile("mov %%cr4, %0" : "=r"(cr4));
    root_shift = PAGE_SHIFT + INDEX_BITS * (cr4 & CR4_FIVE_LEVELS ? 4 : 3);
    root = new_table(boot);
    paging_map(boot, 0, (uint64_t)4 << 30); /* with the APIC */
}

void paging_start(void)
{
    if (no_execute) {
        uint32_t low;
        uint32_t high;
        __asm__ volatile("rdmsr" : "=a"(low), "=d"(high) : "c"(EFER_MSR));
        __asm__ volatile("wrmsr" : : "c"(EFER_MSR), "a"(low | EFER_NO_EXECUTE), "d"(high));
    }
    uintptr_t cr0;
    __asm__ volatile("mov %%cr0, %0" : "=r"(cr0));
    __asm__ volatile("mov %0, %%cr0; mov %1, %%cr3"
                     :
                     : "r"(cr0 | CR0_WRITE_PROTECT), "r"(root)
                     : "memory");
}
