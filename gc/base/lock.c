#include "core.h"

/* A depth above 0 can only be the caller's own: while it is, no other heap thread runs. */
void lull_lock(void)
{
    if (!lull_core->lock_depth)
        lull_port_hold(LULL_HOLD_THREADS);
    compiler_fence(); /* nothing that the lock covers is read before the others are held off */
    lull_core->lock_depth++;
}

void lull_unlock(void)
{
    unsigned depth = --lull_core->lock_depth;
    compiler_fence(); /* nor written after they are let go */
    if (!depth)
        lull_port_release(LULL_HOLD_THREADS);
}
