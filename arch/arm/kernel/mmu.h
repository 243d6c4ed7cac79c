/* An identity mapping, in sections. With the MMU off all memory counts as a device, where real CPUs
 * refuse unaligned accesses and atomics. */
#ifndef ARM_MMU_H
#define ARM_MMU_H

#include <stdint.h>

#define MMU_SECTION_SIZE (1U << 20)

/* Call both before mmu_start. Whatever they leave out faults, address 0 too. Each maps every
 * section that it touches. */
void mmu_map_device(uint32_t address);
void mmu_map_ram(uint32_t first, uint32_t last);

void mmu_start(void);

#endif
