#include "mmu.h"
#include "cp15.h"

enum {
    SECTIONS = 4096,
    SECTION = 2 | 1 << 10, /* for privileged code to read and write */
    DEVICE = 1 << 2,
    WRITE_BACK = 1 << 12 | 3 << 2,
    NEVER_EXECUTE = 1 << 4,

    DOMAIN_0_IS_CHECKED = 1,
    SCTLR_MMU_AND_CACHES = 1 << 0 | 1 << 2 | 1 << 12
};

/* Outside .bss, since entries look like pointers and static data is scanned. */
static _Alignas(4 * SECTIONS) uint32_t table[SECTIONS] __attribute__((section(".unscanned")));

static void map(uint32_t section, uint32_t attributes)
{
    table[section] = section * MMU_SECTION_SIZE | SECTION | attributes;
}

void mmu_map_device(uint32_t address)
{
    map(address / MMU_SECTION_SIZE, DEVICE | NEVER_EXECUTE);
}

void mmu_map_ram(uint32_t first, uint32_t last)
{
    for (uint32_t section = first / MMU_SECTION_SIZE; section <= last / MMU_SECTION_SIZE; section++)
        map(section, WRITE_BACK);
}

/* The table is read past the caches, as it was written, and never changes again. */
void mmu_start(void)
{
    CP15_WRITE(TTBCR, 0);
    CP15_WRITE(TTBR0, (uintptr_t)table);
    CP15_WRITE(DACR, DOMAIN_0_IS_CHECKED);
    CP15_WRITE(TLBIALL, 0);
    CP15_WRITE(SCTLR, CP15_READ(SCTLR) | SCTLR_MMU_AND_CACHES);
}
