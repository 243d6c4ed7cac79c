/* The lock on one CPU. smp/lock.c has the other. */
#include "core.h"

#ifndef LULL_SMP

void lull_lock(void)
{
    if (!this_cpu()->lock_depth)
        lull_port_hold(LULL_HOLD_THREADS);
    compiler_fence(); /* nothing that the lock covers is read before the others are held off */
    this_cpu()->lock_depth++;
}

void lull_unlock(void)
{
    unsigned depth = --this_cpu()->lock_depth;
    compiler_fence(); /* nor written after they are let go */
    if (!depth)
        lull_port_release(LULL_HOLD_THREADS);
}

#endif
