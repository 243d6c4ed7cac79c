/* The sweep: makes holes of white objects, and whitens the rest. It reads only the side table. */
#ifndef LULL_COLLECT_SWEEP_H
#define LULL_COLLECT_SWEEP_H

#include "../base/word.h"

/* Sweeps until about `budget` work is done, and returns how much was, and in `passed` over how many
 * granules. When the last bank is done, the core's `sweeping` is NULL. Needs the lock. */
size_t lull_sweep(size_t budget, size_t *passed);

#endif
