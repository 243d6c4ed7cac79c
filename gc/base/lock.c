#include "core.h"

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
