/* The lock on one CPU: the port holds the other mutators off. */
#include "sync.h"

#ifndef LULL_SMP

struct cpu lull_cpu;

SHARED unsigned *lull_mask_depth(void)
{
    static unsigned depth;
    return &depth;
}

void lull_lock(void)
{
    ASSERT(!holds_lock() && !lull_port_in_handler());
    lull_port_hold(LULL_HOLD_THREADS);
    compiler_fence(); /* nothing that the lock covers is read before the others are held off */
    lull_cpu.locked = true;
}

void lull_unlock(void)
{
    ASSERT_LOCKED();
    lull_cpu.locked = false;
    compiler_fence(); /* nor written after they are let go */
    lull_port_release(LULL_HOLD_THREADS);
}

#endif
