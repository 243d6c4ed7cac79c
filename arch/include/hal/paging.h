/* Page tables, for a target that has PAGING_SOURCES. RAM lies at its physical address. */
#ifndef HAL_PAGING_H
#define HAL_PAGING_H

#include <lull/encoded.h>

#define PAGE_BYTES 4096
#define PAGING_LEVELS 3
#define TABLE_ORDER 9
#define TABLE_ENTRIES (1U << TABLE_ORDER)

/* The addresses that an address space has for itself. */
#define PAGING_WINDOW ((uintptr_t)1 << 37)
#define PAGING_WINDOW_BYTES ((uintptr_t)1 << 37)

/* Which entries are references, and the flags of one for a page that can be read and written. */
extern const struct lull_encoding paging_encoding;
extern const uintptr_t paging_data_flags;

/* Maps the kernel and all of RAM into a top table, with entries that are no references. */
void paging_map_kernel(uintptr_t *top);

/* Moves this CPU to an address space, or with NULL out of it, and drops what it has cached. */
void paging_switch(const uintptr_t *top);

#endif
