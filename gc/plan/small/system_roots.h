/* The roots of <lull/internal/system_roots.h>. */
#ifndef LULL_PLAN_SMALL_SYSTEM_ROOTS_H
#define LULL_PLAN_SMALL_SYSTEM_ROOTS_H

#include "heap.h"

/* Needs the lock. */
void lull_small_scan_system(struct small_heap *heap);

#endif
