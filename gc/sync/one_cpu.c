/* The lock on one CPU: the port holds the other mutators off. */
#include "sync.h"

#ifndef LULL_SMP

struct cpu lull_cpu;

SHARED unsigned *lull_mask_depth(void)
{
    static unsigned depth;
    return &depth;
}

#ifdef LULL_SMALL
#define after_holding() ((void)0)
#define before_releasing() ((void)0)
#else
static inline void after_holding(void)
{
    if (UNLIKELY(lull_cpu.locked))
        lull_hold_has_failed();
    if (UNLIKELY(lull_cpu.handlers_want_lock) && !lull_cpu.handlers_spare_lock) {
        lull_cpu.mask_before_lock = lull_port_mask();
        lull_cpu.lock_has_masked = true;
    }
}

static inline void before_releasing(void)
{
    if (UNLIKELY(lull_cpu.lock_has_masked)) {
        lull_cpu.lock_has_masked = false;
        lull_port_unmask(lull_cpu.mask_before_lock);
    }
}
#endif

void lull_lock(void)
{
    ASSERT(!holds_lock() && !lull_port_in_handler());
    lull_port_hold(LULL_HOLD_THREADS);
    compiler_fence(); /* nothing that the lock covers is read before the others are held off */
    after_holding();
    lull_cpu.locked = true;
    compiler_fence(); /* a handler sees the flag before any change */
}

void lull_unlock(void)
{
    ASSERT_LOCKED();
    compiler_fence(); /* nor written after they are let go */
    lull_cpu.locked = false;
    before_releasing();
    compiler_fence();
    lull_port_release(LULL_HOLD_THREADS);
}

bool lull_lock_if_free(void)
{
    bool is_free = !lull_cpu.locked;
    lull_cpu.locked = true;
    compiler_fence();
    return is_free;
}

void lull_unlock_masked(void)
{
    compiler_fence();
    lull_cpu.locked = false;
}

#endif
