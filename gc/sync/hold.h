/* Catching a lull_port_hold that lets a second mutator run. Only the scheduler's calls link this.
 */
#ifndef LULL_SYNC_HOLD_H
#define LULL_SYNC_HOLD_H

#include "sync.h"

/* During the self-test a failure is noted here, for its advice, and is no panic. */
struct hold_trial {
    volatile SHARED bool on;
    volatile SHARED bool failed;
};

extern struct hold_trial lull_hold_trial;

void lull_check_held_switch(const struct lull_thread *next);

/* Comes before `next` is made this CPU's mutator. With no other switch possible. */
static inline void check_switch(const struct lull_thread *next)
{
    if (UNLIKELY(holds_others_off(this_cpu())))
        lull_check_held_switch(next);
}

/* A thread that attaches itself becomes a mutator while it has the lock. The first call needs that,
 * and the second comes after the unlock. */
void lull_attach_begins(const struct lull_thread *thread);
void lull_attach_ends(const struct lull_thread *thread);

#endif
