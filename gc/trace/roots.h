/* The roots, and the scan that goes through them a bounded step at a time. All of it needs the
 * lock, unless it says otherwise. */
#ifndef LULL_TRACE_ROOTS_H
#define LULL_TRACE_ROOTS_H

#include "barrier.h"
#include "stack.h"
#include "types.h"

/* A range of memory outside the heap. */
struct root {
    struct root *next;
    word start;
    word end;
    size_t scanned_in; /* the scan's `cycle`; once in each is enough if it is barriered */
    bool barriered;
    bool
        allocated; /* it is a record in the pool; or else static, or on a stack while one is made */
};

/* In the order of a scan. */
enum stage {
    STAGE_OBJECTS, /* marked conservative objects, which have no barrier either */
    STAGE_RANGES,
    STAGE_EXTENSIONS,
    STAGE_MUTATORS,
    STAGE_FIXPOINT,
    STAGE_DONE,
    STAGE_CLEARING /* after the last scan of a cycle */
};

struct root_scan {
    enum stage stage;
    lull_status error;  /* why this scan cannot see all roots */
    bool all_barriered; /* strict mode, for this cycle: only stacks need scanning again */
    size_t cycle;

    struct bank *bank;
    struct root *root;
    struct extension *extension;
    struct lull_thread *mutator; /* in STAGE_RANGES, the next stack to leave out */
    size_t part;                 /* the next row; or of a context, or an extension's own */
    word at;                     /* the next address in the range or part; 0 at its start */
    word limit;                  /* of a stretch of the range with nothing to leave out */
};

struct roots {
    struct root_scan scan;
    struct root *ranges;
    struct lull_thread *mutators; /* by the address of their stacks */
    size_t own_bytes;             /* of lull_state */

    /* Who runs this pause, and where its registers were spilled. NULL from a plain idle hook. */
    struct lull_thread *caller;
    const void *caller_sp;
};

PLACE_STATE(ROOTS, struct roots, CHANGES_END);
#define lull_roots STATE(ROOTS, struct roots)

/* For a hook that is called in steps, and has no other use for the scan's `part`. */
static inline bool is_first_step(struct root_scan *scan)
{
    return !scan->part++;
}

/* In root_scan.c. Goes to the start of a stage. */
void lull_root_scan_enter(enum stage stage);

/* One step of any stage but STAGE_MUTATORS, with the mark stack empty. True if the stage is done.
 */
bool lull_root_scan_step(void);

/* In roots.c. Takes a root out, and frees its record. */
void lull_root_remove(struct root *root);

/* The latest that starts at `start`, or NULL. */
struct root *lull_root_at(word start);

/* Adds a root whose other members are set. */
void lull_root_link(struct root *root);

/* One step of STAGE_RANGES. */
bool lull_ranges_scan(void);

/* Moves a scan's `at` over what is left out there, and sets its `limit`. The two may be equal: one
 * call takes bounded time. Its `mutator` is the first at the start of a range. Returns the work. */
size_t lull_range_advance(struct root_scan *scan, const struct root *root);

/* A bank or a stack has been added, which ranges must leave out. */
static inline void ranges_have_new_gap(void)
{
    lull_roots.scan.limit = 0;
    if (lull_roots.scan.stage == STAGE_RANGES)
        lull_roots.scan.mutator = lull_roots.mutators;
}

/* In mutators.c. Makes the first mutator and switches to it, before there is anything to lock. */
void lull_mutators_start(struct lull_thread *thread);

/* The first fails with LULL_OVERLAP; the second says whether it was attached. */
lull_status lull_mutator_link(struct lull_thread *thread);
bool lull_mutator_unlink(struct lull_thread *thread);
bool lull_mutator_is_attached(const struct lull_thread *thread);

/* Scans a piece of one context, with `sp` in place of the saved one if it is not NULL. True at its
 * end. */
bool lull_context_scan(const struct lull_thread *thread, const void *sp);

/* Gives every word of a context to `visit`, or if that is NULL shades it, for as long as the
 * barrier is on. It takes no lock, so it delays only its caller. */
void lull_context_visit(const struct lull_thread *thread, const void *sp,
                        void (*visit)(word value));

/* For HOOK_LISTED_MUTATOR. */
struct mutator_query {
    size_t index;
    struct lull_thread *thread;
};

static inline void mutator_rewind(struct mutator_query *query)
{
    query->index = 0;
    query->thread = NULL;
}

/* Steps through the attached mutators, and then the listed ones, which it describes in `scratch`.
 */
bool lull_mutator_next(struct mutator_query *query, struct lull_thread *scratch);

static inline bool is_on_a_cpu(const struct lull_thread *thread)
{
    const struct cpu *cpu = first_cpu();
    while (cpu && cpu->current != thread)
        cpu = next_cpu(cpu);
    return cpu;
}

/* Where a mutator's stack pointer is while all are stopped, if not in its saved place: `own_sp` if
 * it is the caller, or where it parked on another CPU. */
static inline const void *live_stack_pointer(const struct lull_thread *thread, const void *own_sp)
{
    if (on_stack_of(thread, own_sp))
        return own_sp;
    bool parked = SEVERAL_CPUS && ACQUIRE(thread->lull_private.collecting);
    return parked ? ACQUIRE(thread->lull_private.sp) : NULL;
}

#endif
