/* What the entry points of <lull/plugin.h> share. */
#ifndef LULL_TRACE_INSERTED_H
#define LULL_TRACE_INSERTED_H

#include "barrier.h"
#include <lull/plugin.h>

/* lull_barrier for any word. Anywhere. */
void lull_barrier_for_word(const volatile void *slot, word value);

/* Whether neither the block around `at` nor one that starts just after it can be white. A new
 * object may appear between the loads, but not inside one that the caller holds. */
static ALWAYS_INLINE bool is_settled(const struct bank *bank, granule at)
{
    const struct row *row = row_of(bank, at);
    word objects = row_objects(row);
    compiler_fence();
    word marks = row_marks(row);
    word next = bit_of(at) << 1;
    word white = objects & ~marks;
    return next && !(white & next) && (marks & (next - 1)) > (white & (next - 1));
}

/* Most words are no address in the heap, and most of the others need no shading. Neither kind makes
 * a call. Needs the barrier to have been seen on. */
static ALWAYS_INLINE void filter_store(const volatile void *slot, word value)
{
    const struct bank *bank = lull_pool.banks;
    granule at = granule_of(value);
    if (at + 1 < ACQUIRE(bank->floor) || at >= ACQUIRE(bank->end)) {
        if (UNLIKELY(lull_pool.more))
            lull_barrier_for_word(slot, value);
    } else if (is_hooked(HOOK_STORED) || !inline_bank_has(bank, at) || !is_settled(bank, at)) {
        lull_barrier_for_word(slot, value);
    }
}

#endif
