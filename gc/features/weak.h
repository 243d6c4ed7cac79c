/* Reading a weak reference of any kind. */
#ifndef LULL_FEATURES_WEAK_H
#define LULL_FEATURES_WEAK_H

#include "side_record.h"

/* The load lies between these two, under the mask, or the phase could change before the test. */
struct weak_read {
    word saved;
    bool may_shade;
};

static inline void begin_weak_read(struct weak_read *read)
{
    read->may_shade = !is_reentered();
    if (SEVERAL_CPUS && !read->may_shade)
        lull_refuse_reentry();
    read->saved = mask();
}

/* The read barrier. While marking it shades the target, which the reader may put where the marker
 * has already been. After marking a white target is dead, even if clearing has yet to reach this
 * reference. */
static inline void *end_weak_read(const struct weak_read *read, word target)
{
    if (target && lull_marking)
        read->may_shade ? lull_shade(target) : note_missed_barrier();
    void *strong = as_address(target && !lull_is_doomed(target) ? (void *)target : NULL);
    unmask(read->saved);
    return strong;
}

/* Call at the end of a clearing pass. A reader on another CPU may have loaded a target before the
 * pass cleared it, and must finish its test while that is still doomed: before it is revived for a
 * finalizer, or the phase moves on. */
static inline void wait_for_weak_readers(void)
{
    admit_other_cpus(exclude_other_cpus());
}

#endif
