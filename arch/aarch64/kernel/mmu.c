#include "mmu.h"
#include "sysreg.h"

enum {
    ENTRIES = 512,
    GIB_SHIFT = 30,
    BLOCK_SHIFT = 21
};

/* Attribute 0 is a device (nGnRnE), and 1 is write-back memory. */
#define MAIR 0xff00

#define BLOCK 1
#define TABLE 3
#define ATTRIBUTE(index) ((index) << 2)
#define INNER_SHAREABLE (3 << 8)
#define ACCESSED (1 << 10)
#define NEVER_EXECUTE (UINT64_C(3) << 53)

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

/* The TLB never holds an invalid entry, so a new one only has to be visible to the table walker. */
static void publish(void)
{
    __asm__ volatile("dsb ish; isb" : : : "memory");
}

void mmu_map_device(uint64_t address)
{
    uint64_t block = address >> BLOCK_SHIFT;
    tables.devices[block] = block << BLOCK_SHIFT | BLOCK | ATTRIBUTE(0) | ACCESSED | NEVER_EXECUTE;
    publish();
}

void mmu_map_ram(uint64_t start, uint64_t end)
{
    for (uint64_t gib = start >> GIB_SHIFT; gib << GIB_SHIFT < end; gib++)
        tables.gibibytes[gib] =
            gib << GIB_SHIFT | BLOCK | ATTRIBUTE(1) | INNER_SHAREABLE | ACCESSED;
    publish();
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
