#include "mmu.h"
#include "sysreg.h"

enum {
    ENTRIES = 512,
    INDEX_BITS = 9,
    GIB_SHIFT = 30,
    BLOCK_SHIFT = 21,
    PAGE_SHIFT = 12
};

/* Attribute 0 is a device (nGnRnE), and 1 is write-back memory. */
#define MAIR 0xff00

#define BLOCK 1
#define TABLE 3
#define PAGE 3
#define KIND 3
#define ATTRIBUTE(index) ((index) << 2)
#define INNER_SHAREABLE (3 << 8)
#define ACCESSED (1 << 10)
#define NEVER_EXECUTE (UINT64_C(3) << 53)
#define MEMORY (ATTRIBUTE(1) | INNER_SHAREABLE | ACCESSED)

/* 4 KiB granules, 39-bit addresses from TTBR0 alone, cached and shared walks, 40-bit RAM. */
#define TCR \
    ((64 - 39) | 1 << 8 | 1 << 10 | 3 << 12 | 1 << 23 | UINT64_C(2) << 30 | UINT64_C(2) << 32)

/* The bits that must be 1, then: MMU, data cache, stack alignment check, instruction cache. */
#define SCTLR (0x30d00800 | 1 << 0 | 1 << 2 | 1 << 3 | 1 << 12)

/* Outside .bss, since entries look like pointers and static data is scanned. */
static _Alignas(4096) struct {
    uint64_t gibibytes[ENTRIES];
    uint64_t devices[ENTRIES];
} tables __attribute__((section(".unscanned")));

void mmu_map_device(uint64_t address)
{
    uint64_t block = address >> BLOCK_SHIFT;
    tables.devices[block] = block << BLOCK_SHIFT | BLOCK | ATTRIBUTE(0) | ACCESSED | NEVER_EXECUTE;
}

/* These stores bypass the cache, which must then keep no older line of the loader's. */
static uint64_t *new_table(mmu_page_source *take_page)
{
    uint64_t *table = take_page();
    for (unsigned i = 0; i < ENTRIES; i++)
        __asm__ volatile("dc civac, %0" : : "r"(&table[i]) : "memory");
    __asm__ volatile("dsb sy" : : : "memory");
    for (unsigned i = 0; i < ENTRIES; i++)
        table[i] = 0;
    return table;
}

/* Maps the largest piece that starts at `start` and fits, and returns where that ends. */
static uint64_t map_piece(uint64_t start, uint64_t end, mmu_page_source *take_page)
{
    uint64_t *table = tables.gibibytes;
    for (unsigned shift = GIB_SHIFT;; shift -= INDEX_BITS) {
        uint64_t *entry = &table[(start >> shift) % ENTRIES];
        const uint64_t size = UINT64_C(1) << shift;
        if (shift == PAGE_SHIFT)
            *entry = start | PAGE | MEMORY;
        else if (*entry == 0 && start % size == 0 && end - start >= size)
            *entry = start | BLOCK | MEMORY;
        else if (*entry == 0)
            *entry = (uintptr_t)new_table(take_page) | TABLE;
        if (shift == PAGE_SHIFT || (*entry & KIND) == BLOCK)
            return (start | (size - 1)) + 1;
        table = (uint64_t *)(*entry - TABLE);
    }
}

void mmu_map_ram(uint64_t start, uint64_t end, mmu_page_source *take_page)
{
    for (start -= start % MMU_PAGE_SIZE; start < end;)
        start = map_piece(start, end, take_page);
}

void mmu_start(void)
{
    tables.gibibytes[0] = (uintptr_t)tables.devices | TABLE;
    SYSREG_WRITE(mair_el1, MAIR);
    SYSREG_WRITE(tcr_el1, TCR);
    SYSREG_WRITE(ttbr0_el1, (uintptr_t)tables.gibibytes);
    __asm__ volatile("dsb ish; tlbi vmalle1; dsb ish; isb" : : : "memory");
    SYSREG_WRITE(sctlr_el1, SCTLR);
}
