/* What has happened behind the marker's back since the current root scan began. Mutators, handlers
 * and the barrier record it here, from anywhere and without the lock. The plan alone draws the
 * conclusions, in plan/incremental/termination.c. */
#ifndef LULL_TRACE_CHANGES_H
#define LULL_TRACE_CHANGES_H

#include "types.h"
#include <lull/thread.h>

struct changes {
    OWN_CACHE_LINE volatile SHARED bool
        marking; /* the barrier shades; it falls only with the mask held */

    OWN_CACHE_LINE volatile SHARED bool
        unbarriered;                     /* memory that has no barrier may have been written */
    volatile SHARED bool new_work;       /* an object may have been reachable and still white */
    volatile SHARED bool by_handler;     /* lull_handler_ran was called, for a trace in one pause */
    volatile SHARED bool missed_barrier; /* a handler could not shade: see SOFT_MASK */
};

PLACE_STATE(CHANGES, struct changes, 0);
#define lull_changes STATE(CHANGES, struct changes)
#define lull_marking (lull_changes.marking)

static inline void note_unbarriered_change(void)
{
    lull_changes.unbarriered = true;
}

static inline void note_new_work(void)
{
    lull_changes.new_work = true;
}

/* Pointers have moved in a way that not even strict mode's barrier has seen. */
static inline void note_untracked_change(void)
{
    note_unbarriered_change();
    note_new_work();
}

/* The rest of this cycle must then do without any barrier. */
static inline void note_missed_barrier(void)
{
    lull_changes.missed_barrier = true;
    note_untracked_change();
}

/* A mutator is about to run. */
static inline void note_mutator_runs(struct lull_thread *thread)
{
    cpu_fence(); /* that it runs is known before a scan can clear `ran` */
    RELEASE(thread->lull_private.ran, true);
    note_unbarriered_change();
    cpu_fence(); /* and both flags are, before any pointer that it goes on to move */
}

/* It leaves the collector. In this order, so that no switch falls in between. */
static inline void note_mutator_resumes(struct lull_thread *thread)
{
    RELEASE(thread->lull_private.collecting, false);
    if (!thread->lull_private.stackless)
        note_mutator_runs(thread);
}

#endif
