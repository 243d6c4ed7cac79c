/* When marking may end. All of it needs the lock.
 *
 * Stacks and conservative memory are written without a barrier, so what a root scan saw in them
 * holds only until a mutator runs. That invalidates the scan. Marks stay, so the rescan only has to
 * look at those places again. Marking ends after a root scan that is either
 *
 *   quiet   no mutator ran during it; or, in strict mode, where only stacks lack the barrier,
 *   clean   it began with nothing grey, found nothing white, and saw each stack while its owner
 *           stood still. A mutator could get a white pointer only from another, and none was left.
 *
 * If rescans keep failing, one is forced: a stop-the-world remark. */
#ifndef LULL_PLAN_INCREMENTAL_TERMINATION_H
#define LULL_PLAN_INCREMENTAL_TERMINATION_H

#include "pacer.h"

struct termination {
    size_t found_before; /* the marker's count when this scan began */
    size_t fixpoint_at;  /* its progress when STAGE_FIXPOINT last began */
    unsigned failures;   /* scans in a row that could not end marking */
    uint8_t restarts;    /* of the current context's scan */
    bool first;
    bool forced;
};

PLACE_STATE(TERMINATION, struct termination, PACER_END);
#define lull_termination STATE(TERMINATION, struct termination)

/* Begins a cycle's first root scan. */
void lull_termination_begin(void);

/* Marks until the marker's work reaches `budget`. True if marking seemed complete a moment ago;
 * then the second call, with the mask held, has the last word. */
bool lull_termination_mark(size_t budget);
bool lull_termination_is_certain(void);

/* Marks without letting any mutator run, until marking ends or more than `most_found` work has
 * turned out to be new: that can be done in slices, and the rescan tried again. */
void lull_termination_force(size_t most_found);

/* Whether what the scan has seen so far still stands; and whether it does even if mutators run. */
bool lull_root_scan_holds(void);
bool lull_root_scan_is_clean(void);

/* Why the scan can never end marking, or LULL_OK. After an error, the next scan looks afresh. */
lull_status lull_termination_take_error(void);

/* Whether trying again on the same terms would be a waste. */
bool lull_rescans_keep_failing(void);

static inline void termination_retry(void)
{
    lull_termination.failures = 0;
}

/* The program has withdrawn its promise of strict mode. */
static inline void termination_end_strict(void)
{
    lull_roots.scan.all_barriered = false;
}

/* Whether a clean scan is partway through this mutator's context. */
bool lull_root_scan_is_inside(const struct lull_thread *thread);

/* The current context's owner has run since its last piece. */
void lull_restart_context_scan(void);

#endif
