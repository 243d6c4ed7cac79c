/* Rounds: visits to every root, repeated until one shows that nothing reachable is white.
 *
 * Stacks and plain memory are written without a barrier, so what a scan saw in them holds only
 * until a heap thread runs. That *spoils* the round. Marks stay, so the next round only has to
 * look at those places again, and marking ends after a *quiet* one, which nothing spoilt.
 *
 * In strict mode only stacks lack the barrier. There marking also ends after a *clean* round: one
 * that began with nothing grey, found nothing white, and saw each stack while its owner stood
 * still. A thread could get a white pointer only from another white one, and none was left. */
#ifndef LULL_COLLECT_ROUND_H
#define LULL_COLLECT_ROUND_H

#include "../memory/bank.h"
#include "extension.h"
#include <lull/thread.h>

/* A range of memory outside the heap. */
struct root {
    struct root *next;
    word start;
    word end;
    size_t scanned_in; /* the cycle, counted from 1; once is enough if it is guarded */
    bool guarded;
    bool temporary; /* on the stack of a thread that is adding the range */
};

enum stage {
    PLAIN_OBJECTS,
    ROOTS,
    OTHER_ROOTS, /* those of extensions */
    THREADS,
    SETTLING,
    ALL_VISITED,
    CLEARING /* after the last round */
};

/* Each stage scans one bounded piece for each call, and returns true when it has no more. */
struct round {
    volatile SHARED bool spoilt;  /* set by the scheduler and by handlers, without the lock */
    volatile SHARED bool unclean; /* set by the barrier, likewise */
    bool strict;                  /* for this cycle */
    bool first;
    bool forced; /* the heap threads are held off until it ends */
    enum stage stage;
    lull_status error;   /* why this round cannot end marking */
    unsigned attempts;   /* rounds given up since the last that looked promising */
    unsigned restarts;   /* of the current context's scan */
    size_t found_before; /* the marker's count when the round began */
    size_t settled_at;   /* its progress when SETTLING last began */

    struct bank *bank; /* PLAIN_OBJECTS: the next row to look at */
    size_t row;
    struct root *root; /* ROOTS */
    struct extension *extension;
    struct lull_thread *thread; /* THREADS; in ROOTS, the next stack to leave out */
    size_t part;                /* of the thread's context */
    word at;                    /* the next address in the root or part; 0 at its start */

    /* Who runs this slice, and where its registers were pushed. NULL from a plain idle hook. */
    struct lull_thread *caller;
    const void *caller_sp;

    struct thread_list *list; /* NULL unless lull_thread_list was called */
};

void lull_round_begin_first(struct round *round);
bool lull_round_is_clean(const struct round *round);

/* Whether what the round has seen so far still stands. Final only with the mask held. */
static inline bool round_holds(const struct round *round)
{
    return !round->spoilt || lull_round_is_clean(round);
}

/* Something has changed behind the round's back, so it must not be the last in either mode. */
static inline void round_invalidate(struct round *round)
{
    round->spoilt = true;
    round->unclean = true;
}

static inline void round_note_run(struct round *round, struct lull_thread *thread)
{
    cpu_fence(); /* that it runs is known before the note can be taken back */
    RELEASE(thread->lull_private.ran, true);
    round->spoilt = true;
    cpu_fence(); /* and the note is, before any pointer that it goes on to move */
}

/* A thread gets control back from the collector. In this order, so that no switch falls in between.
 */
static inline void round_let_go(struct round *round, struct lull_thread *thread)
{
    RELEASE(thread->lull_private.collecting, false);
    if (!thread->lull_private.stackless)
        round_note_run(round, thread);
}

/* The current context's owner has run since its last piece. */
static inline void round_restart_context(struct round *round)
{
    enum {
        MOST_RESTARTS = 32
    };
    round->part = round->at = 0;
    if (++round->restarts == MOST_RESTARTS)
        round->attempts = UINT16_MAX; /* it never rests for long enough: force a round */
}

/* Marks until the marker's work reaches `budget`. True if the round is then complete, and nothing
 * was grey a moment ago. */
bool lull_round_mark(struct round *round, size_t budget);

/* Calls the current extension's hook for this stage once. */
bool lull_round_extend(struct round *round);
void lull_round_begin_clearing(struct round *round);

bool lull_roots_scan(struct round *round);
bool lull_threads_scan(struct round *round);

/* Drops the record that a thread has on its stack if it is stopped while it adds a root. */
void lull_roots_abandon(const struct lull_thread *thread);

/* Scans a piece of one context, with `sp` in place of the saved one if it is not NULL. */
bool lull_context_scan(struct round *round, const struct lull_thread *thread, const void *sp);

/* Shades every word of a context, from `sp` or else the saved one. With `as_stores`, each is taken
 * for both the slot and the value of a store. It takes no lock, so it delays only its caller. */
void lull_shade_context(const struct lull_thread *thread, const void *sp, bool as_stores);

/* Asks the kernel for a listed thread; false after the last. Only once `list` is set. */
bool lull_thread_describe(size_t index, struct lull_thread *thread);

/* Whether a clean round is partway through this thread's context. */
static inline bool round_is_inside(const struct round *round, const struct lull_thread *thread)
{
    return round->stage == THREADS && round->thread == thread && round->part &&
           lull_round_is_clean(round);
}

static inline bool on_stack_of(const struct lull_thread *thread, const void *sp)
{
    return thread && (word)sp >= (word)thread->stack_low && (word)sp <= (word)thread->stack_high;
}

#endif
