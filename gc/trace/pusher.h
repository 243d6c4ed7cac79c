/* From words to candidates on the mark stack. The caller has made sure that there is room. */
#ifndef LULL_TRACE_PUSHER_H
#define LULL_TRACE_PUSHER_H

#include "typed.h"

enum {
    GRANULE_WORDS = GRANULE_BYTES / sizeof(word),
    QUICK_WORK = 3
};

/* What a loop uses most, copied out of the marker so that it can stay in registers: for all the
 * compiler knows, any push could overwrite the original. */
struct pusher {
    word *top;
    struct bounds bounds;
};

static inline struct pusher pusher_of(const struct marker *marker)
{
    return (struct pusher){marker->top, {lull_pool.bounds.lowest, lull_pool.bounds.span}};
}

/* Even at -Os, where a call would put the pusher in memory. */
static ALWAYS_INLINE void push_one(struct pusher *pusher, word value)
{
    if (is_candidate(&pusher->bounds, value))
        *pusher->top++ = value;
}

/* The same where most words are zero or small, and fail a cheaper test. */
static inline void push_unless_small(struct pusher *pusher, word value)
{
    if (value < pusher->bounds.lowest)
        return;
    compiler_fence(); /* or the two tests may change places */
    if (value <= pusher->bounds.lowest + (pusher->bounds.span - 1))
        *pusher->top++ = value;
}

/* For the few granules that most objects have. It goes backwards, so that the first word comes off
 * first: what that points to was often made first. */
READS_ANYTHING static inline void push_granules(struct pusher *pusher, const any_word *start,
                                                size_t granules)
{
    const any_word *at = start + granules * GRANULE_WORDS;
    do {
        at -= GRANULE_WORDS;
        const word first = read_conservatively(at);
        const word second = read_conservatively(at + 1);
        if (WORD_BITS == 32 && (first | second) < pusher->bounds.lowest) /* twice as many, there */
            continue;
        push_unless_small(pusher, second);
        push_unless_small(pusher, first);
    } while (at != start);
}

/* Pushes what a short typed object holds and returns the work, if its type's map can tell. */
static inline size_t push_typed(struct pusher *pusher, granule start, size_t granules)
{
    const struct type_slot *slot = mapped_slot(&lull_types, start, granules);
    if (UNLIKELY(!slot))
        return 0;
    const any_word *words = address_of(start);
    size_t work = OBJECT_WORK + 1;
    for (uint32_t map = slot->shape >> MAP_SHIFT; map; map &= map - 1, work++)
        push_one(pusher, ACQUIRE(words[lowest_bit(map)]));
    return work;
}

#endif
