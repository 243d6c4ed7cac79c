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
 * If rescans keep failing, one is forced: a stop-the-world remark. Unless handlers have promised to
 * tell of what they move, only a scan that was masked from start to end is quiet. */
#ifndef LULL_PLAN_INCREMENTAL_TERMINATION_H
#define LULL_PLAN_INCREMENTAL_TERMINATION_H

#include "pacer.h"
#include "run.h"

enum {
    /* A scan in strict mode fails only by finding something, so there patience pays. */
    MOST_FAILURES = 4,
    MOST_STRICT_FAILURES = 32
};

struct termination {
    size_t found_before; /* the marker's count when this scan began */
    size_t fixpoint_at;  /* its progress when STAGE_FIXPOINT last began */
    uint16_t failures;   /* scans in a row that could not end marking */
    uint8_t restarts;    /* of the current context's scan */
    bool first;
    bool forced;
    bool masked;
    uint8_t spoilt; /* forced scans that a handler has invalidated; after one, those are held off */
    word before_mask;
    size_t masked_at; /* by the clock */
};

PLACE_STATE(TERMINATION, struct termination, PACER_END);
#define lull_termination STATE(TERMINATION, struct termination)

/* Whether rescans may leave typed objects and root slots out, from now to the cycle's end. */
static inline void termination_trust_fields(bool trusted)
{
    lull_roots.scan.fields_barriered = trusted;
    lull_roots.scan.every_row = NULL;
    for (struct bank *bank = lull_pool.banks; bank; bank = bank->next)
        RELEASE(bank->barriered, -(word)trusted);
}

/* The program has withdrawn a promise. */
void lull_termination_withdraw(void);

/* Begins a cycle's first root scan. */
void lull_termination_begin(void);

/* Marks until the marker's work reaches `budget`. True if marking seemed complete a moment ago. */
bool lull_termination_mark(size_t budget);

/* Marks without letting any mutator run, until marking ends or more than `most_found` work has
 * turned out to be new: that can be done in slices, and the rescan tried again. */
void lull_termination_force(size_t most_found);

/* Whether slices have done what they can, and a masked rescan is next. Idle time's try at one gives
 * way to an interrupt, and to the run's `work_pending`. */
bool lull_rescan_needs_mask(void);
void lull_termination_try_masked(size_t most_found, struct run *idle);

/* lull_world_mask and its end, with the statistics. */
void lull_masked_round_begin(void);
void lull_masked_round_end(void);

/* Whether such a round has LULL_HOLD_HANDLERS already, which does not nest. */
static inline bool masks_by_hold(void)
{
    return SOFT_MASK && lull_termination.masked;
}

/* Whether a round keeps away every handler that uses the heap. */
static inline bool handlers_are_out(void)
{
    return lull_termination.masked || lull_termination.spoilt;
}

/* Whether what the scan has seen so far still stands; and whether it does even if mutators run. */
bool lull_root_scan_holds(void);
bool lull_root_scan_is_clean(void);

/* Comes just before the next. It does nothing, unless the plugin has put lull_last_pause in
 * its place. */
void lull_look_last(void);

/* The last word, after lull_termination_mark has returned true. Needs the mask. */
static inline bool termination_is_certain(void)
{
    ASSERT_MASKED();
    return lull_root_scan_holds() && !grey_bank();
}

/* Why the scan can never end marking, or LULL_OK. After an error, the next scan looks afresh. */
static inline lull_status termination_take_error(void)
{
    if (lull_roots.scan.error == LULL_OK || !lull_root_scan_holds())
        return LULL_OK;
    note_untracked_change();
    return lull_roots.scan.error;
}

/* Whether trying again on the same terms would be a waste. */
bool lull_rescans_keep_failing(void);

static inline void termination_retry(void)
{
    lull_termination.failures = 0;
}

/* Whether all that marking lacks is one rescan in which no mutator runs. */
static inline bool needs_quiet_scan(void)
{
    return lull_marking && lull_termination.failures && !lull_roots.scan.all_barriered;
}

#endif
