/* The sweep: frees white objects, and whitens the rest. It reads only the side table. */
#ifndef LULL_HEAP_SWEEP_H
#define LULL_HEAP_SWEEP_H

#include "pool.h"

/* With `frees_nothing`, the marks are not complete, and nor is the blacklist. */
static inline void sweep_begin(bool frees_nothing)
{
    lull_pool.allocates_black = false;
    lull_pool.frees_nothing = frees_nothing;
    lull_pool.sweeping = lull_pool.banks;
    if (!frees_nothing)
        pool_complete_blacklist();
}

static inline bool sweep_is_done(void)
{
    return !lull_pool.sweeping;
}

/* Sweeps until about `budget` work or a bank is done, and returns how much was, and in `passed`
 * over how many granules. Needs the lock. */
size_t lull_sweep(size_t budget, size_t *passed);

/* For each bit of `from`, the next of `starts` above it: adding one carries through the gap. */
static inline word next_starts(word starts, word from, bool from_before)
{
    return (~starts + (from << 1 | from_before)) & starts;
}

#endif
