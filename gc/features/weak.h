/* Reading a weak reference of any kind. */
#ifndef LULL_FEATURES_WEAK_H
#define LULL_FEATURES_WEAK_H

#include "side_record.h"

/* The read barrier. While marking it shades the target, which the reader may put where the marker
 * has already been. After marking a white target is dead, even if clearing has yet to reach this
 * reference. Needs the mask from before the load, or the phase could change in between. */
static inline void *strengthen(word target)
{
    if (target && lull_marking)
        lull_shade(target);
    return as_address(target && !lull_is_doomed(target) ? (void *)target : NULL);
}

/* Call at the end of a clearing pass. A reader on another CPU may have loaded a target before the
 * pass cleared it, and must finish its test while that is still doomed: before it is queued for a
 * finalizer, or the phase moves on. */
static inline void wait_for_weak_readers(void)
{
    admit_other_cpus(exclude_other_cpus());
}

#endif
