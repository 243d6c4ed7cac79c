/* Rounds: what must be scanned, without a heap thread running meanwhile, for marking to end.
 *
 * Stacks and plain memory are written without a barrier, so what a scan saw in them holds only
 * until a heap thread runs. That *spoils* the round. Marks stay, so the next round only has to
 * look at those places again; when one ends unspoilt, nothing reachable is white. */
#ifndef LULL_COLLECT_ROUND_H
#define LULL_COLLECT_ROUND_H

#include "../memory/bank.h"
#include <lull/thread.h>

/* A range of memory outside the heap. */
struct root {
    struct root *next;
    word start;
    word end;
    size_t scanned_in; /* the cycle, counted from 1; once is enough if it is guarded */
    bool guarded;
};

enum stage {
    PLAIN_OBJECTS,
    ROOTS,
    THREADS,
    LISTED_THREADS,
    ALL_VISITED
};

/* Each stage scans one bounded piece for each call, and returns true when it has no more. */
struct round {
    volatile bool spoilt; /* set by the scheduler and by handlers, without the lock */
    bool first;           /* it goes on even when spoilt, to find the bulk of the work */
    unsigned attempts;    /* rounds given up since the last that looked promising */
    enum stage stage;
    lull_status error; /* why this round cannot finish */

    struct bank *bank; /* PLAIN_OBJECTS: the next row to look at */
    size_t row;
    struct root *root;          /* ROOTS */
    struct lull_thread *thread; /* THREADS; in ROOTS, the next stack to leave out */
    size_t part;                /* of the thread's context */
    word at;                    /* the next address in the root or part; 0 at its start */

    /* Who runs this slice, and where its registers were pushed. NULL from a plain idle hook. */
    struct lull_thread *caller;
    const void *caller_sp;

    bool (*scan_listed)(struct round *round); /* the seam to lull_thread_list */
    struct thread_list *list;
};

void lull_round_begin_first(struct round *round);

/* Marks until the marker's work reaches `budget`. True if the round is then complete and nothing
 * was grey a moment ago; whether it was quiet is for the caller to see. */
bool lull_round_mark(struct round *round, size_t budget);

bool lull_roots_scan(struct round *round);
bool lull_threads_scan(struct round *round);

/* Scans a piece of one context, with `sp` in place of the saved one if it is not NULL. */
bool lull_context_scan(struct round *round, const struct lull_thread *thread, const void *sp);

/* Asks the kernel for a listed thread; false after the last. Only once `list` is set. */
bool lull_thread_describe(size_t index, struct lull_thread *thread);

static inline bool on_stack_of(const struct lull_thread *thread, const void *sp)
{
    return thread && (word)sp >= (word)thread->stack_low && (word)sp <= (word)thread->stack_high;
}

#endif
