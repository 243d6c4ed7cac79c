/* Dijkstra's insertion barrier, and other ways to make objects grey from outside the marker. */
#ifndef LULL_TRACE_BARRIER_H
#define LULL_TRACE_BARRIER_H

#include "../heap/pool.h"
#include "changes.h"

/* Volatile, so that a scan of the caller's stack sees both until every hook has run. */
struct store {
    const volatile void *volatile slot;
    void *volatile value;
};

/* LULL_STORE makes its call while marking, and while any extension listens. Needs the lock. */
static inline void barrier_set(bool marking)
{
    lull_marking = marking;
    RELEASE(lull_barrier_on, marking || is_hooked(HOOK_STORED));
}

/* Makes an object wait for a scan, whatever its colour was. Needs the mask and the tile's lock. */
static inline void make_grey(struct bank *bank, granule start)
{
    ASSERT_MASKED();
    plane_set(&row_of(bank, start)->grey, bit_of(start));
    if (bitset_is_empty(&bank->grey_rows)) {
        bank->next_grey = lull_pool.grey;
        RELEASE(lull_pool.grey, bank);
    }
    lull_bitset_add(&bank->grey_rows, row_number(bank, start));
}

/* While marking, makes the object around `address` grey if it is white. Anywhere. */
void lull_shade(word address);

/* An object was written without the barrier: has it scanned even if it is marked. Anywhere. */
void lull_scan_again(const void *object);

/* For a call that can neither be served nor fail where is_reentered. */
__attribute__((noreturn)) void lull_refuse_reentry(void);

/* Tells extensions of a store that needs no shading. Anywhere. */
static inline void report_store(const volatile void *slot, const volatile void *value)
{
    if (UNLIKELY(is_hooked(HOOK_STORED))) {
        struct store store;
        store.slot = slot;
        store.value = (void *)value;
        lull_call_hooks(HOOK_STORED, &store);
    }
}

#endif
