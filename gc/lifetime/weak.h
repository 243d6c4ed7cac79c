/* Reading a weak reference of any kind. */
#ifndef LULL_LIFETIME_WEAK_H
#define LULL_LIFETIME_WEAK_H

#include "../collect/barrier.h"
#include "notes.h"

/* While marking, the reader is about to hold the target where no scan may look again, so it is
 * shaded. Afterwards a white target is dead, even if the clearing has yet to reach this reference.
 * Needs the mask from before the load, or the phase could pass in between. */
static inline void *strengthen(word target)
{
    if (target && lull_marking)
        lull_shade(target);
    return as_address(target && !lull_is_doomed(target) ? (void *)target : NULL);
}

/* Ends a pass of the clearing. A reader on another CPU may have loaded a target before the pass
 * came by, and must find it doomed before it is queued for a finalizer, or the phase moves on. */
static inline void wait_for_weak_readers(void)
{
    admit_others(exclude_others());
}

#endif
