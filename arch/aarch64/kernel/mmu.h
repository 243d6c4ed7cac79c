/* An identity mapping. With the MMU off all memory counts as a device, where real CPUs refuse
 * unaligned accesses and atomics. */
#ifndef AARCH64_MMU_H
#define AARCH64_MMU_H

#include <stdint.h>

/* The first address that cannot be mapped. */
#define MMU_REACH (UINT64_C(1) << 39)

/* Both may be called before or after mmu_start. Whatever they leave out faults, address 0 too. */
void mmu_map_device(uint64_t address);          /* the 2 MiB around it, in the first GiB */
void mmu_map_ram(uint64_t start, uint64_t end); /* each GiB that it touches, above the first */

void mmu_start(void);

#endif
