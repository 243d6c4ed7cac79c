/* Allocation of any kind of block. */
#ifndef LULL_PLAN_SMALL_ALLOCATE_H
#define LULL_PLAN_SMALL_ALLOCATE_H

#include "heap.h"

/* Sets `*block` to new memory, after a collection if need be; or returns why not, and leaves
 * `*block` alone. A conservative object is zeroed. Needs the lock, and an `sp` as for
 * lull_small_collect. */
lull_status lull_small_take(size_t granules, enum kind kind, void **block, const void *sp);

#endif
