/* An identity mapping. With the MMU off all memory counts as a device, where real CPUs refuse
 * unaligned accesses and atomics. */
#ifndef AARCH64_MMU_H
#define AARCH64_MMU_H

#include <stdint.h>

/* The first address that cannot be mapped. */
#define MMU_REACH (UINT64_C(1) << 39)
#define MMU_PAGE_SIZE 4096

/* Returns a page of RAM for a table, for good. */
typedef void *mmu_page_source(void);

/* Call both before mmu_start. Whatever they leave out faults, address 0 too. The first maps the
 * 2 MiB around a device in the first GiB, and the second each page that it touches above that. */
void mmu_map_device(uint64_t address);
void mmu_map_ram(uint64_t start, uint64_t end, mmu_page_source *take_page);

void mmu_start(void);

#endif
