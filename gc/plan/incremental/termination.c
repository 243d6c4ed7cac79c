#include "termination.h"
#include "accounts.h"
#include "parallel.h"
#include "strict.h"

enum {
    SCAN_STEP_WORK = STEP_WORK + 2,
    /* Nobody waits for one slice of a forced rescan, so they may as well be long. */
    FORCED_SLICE_WORK = 1 << 16,
    MOST_FORCED_FAILURES = 8
};

bool lull_root_scan_holds(void)
{
    if (!lull_changes.unbarriered)
        return true;
    return lull_root_scan_is_clean();
}

bool lull_rescans_keep_failing(void)
{
    const unsigned most = lull_roots.scan.all_barriered ? MOST_STRICT_FAILURES : MOST_FAILURES;
    return (lull_termination.failures >= most) & lull_marking;
}

/* Whether a handler could move a pointer now, and say nothing. */
static bool is_exposed(void)
{
    return !lull_termination.masked && !is_promised(LULL_HANDLERS_HIDE_NO_POINTERS);
}

bool lull_rescan_needs_mask(void)
{
    if (!lull_termination.failures || !lull_marking)
        return false;
    return is_exposed();
}

static void distrust_fields(void)
{
    termination_trust_fields(false);
    if (lull_marking)
        lull_roots.scan.every_row = lull_row_in_use;
}

void lull_termination_withdraw(void)
{
    if (!lull_cycle.config.strict)
        lull_roots.scan.all_barriered = false;
    if (lull_roots.scan.fields_barriered && !is_promised(LULL_FIELDS_USE_THE_BARRIER))
        distrust_fields();
    note_untracked_change();
}

static void begin_scan(bool first)
{
    lull_changes.unbarriered = false;
    lull_changes.new_work = first;
    compiler_fence(); /* a handler that runs from here on must invalidate this scan, not the last */
    if (SOFT_MASK && lull_changes.missed_barrier) {
        lull_changes.missed_barrier = lull_roots.scan.all_barriered = false;
        distrust_fields();
    }
    if (SEVERAL_CPUS && lull_parallel_blocks_scan())
        note_unbarriered_change();
    lull_termination.first = first;
    lull_termination.restarts = 0;
    lull_termination.found_before = lull_marker.found;
    lull_roots.scan.error = LULL_OK;
    bool skips_objects =
        (first && !is_exposed() && !lull_roots.scan.every_row) || lull_roots.scan.all_barriered;
    lull_root_scan_enter(skips_objects ? STAGE_RANGES : STAGE_OBJECTS);
    lull_cycle.counters.rounds++;
}

void lull_termination_begin(void)
{
    lull_roots.scan.all_barriered = lull_cycle.config.strict;
    lull_roots.scan.cycle = (lull_roots.scan.cycle + 1) | 1; /* 0 is for before the first */
    lull_termination.failures = 0;
    begin_scan(true);
}

/* A clean scan must see a context at one moment, so it starts again if the owner has run. */
static bool scan_stopped_mutator(struct lull_thread *thread)
{
    if (thread->lull_private.ran)
        lull_note_mutator_ran(thread);
    thread->lull_private.ran = false;
    return lull_context_scan(thread, thread == lull_roots.caller ? lull_roots.caller_sp : NULL);
}

static bool scan_mutators(struct root_scan *scan)
{
    struct lull_thread *thread = scan->mutator;
    if (!thread)
        return true;
    bool done = SEVERAL_CPUS ? lull_parallel_scan_mutator(thread) : scan_stopped_mutator(thread);
    if (done) {
        scan->mutator = thread->lull_private.next;
        lull_termination.restarts = 0;
    }
    return false;
}

/* A scan that can no longer end marking is still worth finishing if it is the first, or in strict
 * mode: what it finds, the next need not. */
static bool is_abandoned(const struct root_scan *scan)
{
    return !lull_root_scan_holds() && (scan->stage == STAGE_DONE || lull_termination.forced ||
                                       !(lull_termination.first || scan->all_barriered));
}

/* True if it has begun the next scan. */
static INLINE_IF_FAST bool restart_if_abandoned(const struct root_scan *scan, bool exposed)
{
    if (exposed && scan->stage == STAGE_DONE)
        note_unbarriered_change();
    if (!is_abandoned(scan))
        return false;
    lull_termination.failures++;
    begin_scan(false);
    return true;
}

/* Grey objects always come first. That work is never lost, however often the scan is invalidated,
 * and it leaves the mark stack empty for the next step. */
bool lull_termination_mark(size_t budget)
{
    struct marker *marker = &lull_marker;
    struct root_scan *scan = as_base(&lull_roots.scan);
    const bool exposed = is_exposed();
    if (exposed && !lull_termination.forced)
        note_unbarriered_change();
    if (lull_changes.unbarriered && marker->visit.repeat)
        marker->visit.object = marker->visit.waiting = 0;
    const bool at_caller = lull_is_at_strict_caller();

    for (; SEVERAL_CPUS ? lull_parallel_drain(budget) : lull_marker_drain(marker, budget);
         marker->work += SCAN_STEP_WORK) {
        /* In strict mode the caller waits for the whole scan of its own context. So that gets
         * slices of its own, with no other work before or after. */
        if ((!FAVOUR_SPEED || scan->all_barriered) && lull_is_at_strict_caller() != at_caller)
            break;
        enum stage next = (enum stage)(scan->stage + 1);
        if (restart_if_abandoned(scan, exposed)) {
            if (exposed) /* untouched, it can still be the masked one */
                break;
            continue;
        }
        if (scan->stage == STAGE_DONE) {
            if (lull_termination.fixpoint_at == marker_progress(marker))
                return scan->error == LULL_OK && (!SEVERAL_CPUS || lull_parallel_confirm_end());
            next = STAGE_FIXPOINT;
        } else if (!(scan->stage == STAGE_MUTATORS ? scan_mutators(scan) : lull_root_scan_step())) {
            continue;
        }
        lull_root_scan_enter(next);
        if (next == STAGE_FIXPOINT)
            lull_termination.fixpoint_at = marker_progress(marker);
    }
    return false;
}

__attribute__((weak)) void lull_look_last(void)
{
}

void lull_masked_round_begin(void)
{
    lull_termination.before_mask = lull_world_mask();
    lull_termination.masked = true;
    account_for(MASK_BEGAN);
}

void lull_masked_round_end(void)
{
    account_for(MASK_ENDED);
    lull_termination.masked = false;
    lull_world_unmask(lull_termination.before_mask);
}

/* On several CPUs `work_pending` might want a lock that a stopped mutator holds. */
static bool must_give_way(struct run *idle)
{
    if (!SEVERAL_CPUS && idle->work_pending && idle->work_pending(idle->arg))
        return idle->ended = true;
    return !idle->was_masked && lull_world_is_interrupted();
}

/* With the mutators held off, only a handler can invalidate a scan. Those that have promised to say
 * so are held off only once one has, since that may mean masking interrupts for a whole scan. */
static void keep_handlers_out(struct termination *state)
{
    if (is_exposed()) {
        lull_masked_round_begin();
    } else if (!state->spoilt++ && !masks_by_hold()) {
        lull_world_hold_handlers();
    } else if (state->spoilt > MOST_FORCED_FAILURES) {
        lull_hold_has_failed();
    }
}

/* True if it gave way for `idle`, which may be NULL. */
static bool remark(size_t most_found, struct run *idle)
{
    struct termination *state = as_base(&lull_termination);
    size_t before = marker_progress(&lull_marker);
    size_t budget = min_of(idle ? lull_cycle.config.slice_work : most_found, FORCED_SLICE_WORK);
    bool interrupted = false;

    lull_world_stop();
    state->forced = true;
    note_new_work(); /* so that it is a quiet scan, which is now the quicker way */
    state->failures = !lull_changes.unbarriered; /* to count one for the scan that has the chance */
    /* Where a rescan is much shorter than all of marking, a first scan goes unmasked. */
    if (is_exposed() && !(most_found == SIZE_MAX && lull_types.last && lull_assists_help()))
        lull_masked_round_begin();

    for (unsigned turns = 0;
         lull_marking && marker_progress(&lull_marker) - before <= most_found;) {
        if (SEVERAL_CPUS)
            lull_parallel_wait_if_stalled(&turns);
        size_t work = lull_cycle_work(budget);
        if (state->masked &&
            most_found != SIZE_MAX) /* or each little find would waste a long scan */
            most_found += work / 2;
        if (lull_roots.scan.error != LULL_OK && !lull_changes.unbarriered)
            break;
        if (state->failures > 1) {
            state->failures = 1;
            keep_handlers_out(state);
        }
        if ((interrupted = idle && lull_marking && must_give_way(idle)))
            break;
    }

    state->forced = false;
    note_new_work(); /* if it gave way, some roots may never have been scanned whole */
    if (state->spoilt && !masks_by_hold())
        lull_world_release_handlers();
    state->spoilt = 0;
    if (state->masked) {
        if (lull_roots.scan.error == LULL_OK) /* else termination_take_error does this */
            note_unbarriered_change();
        state->failures = 0; /* what it has found is for slices */
        lull_masked_round_end();
    }
    lull_world_resume();
    return interrupted;
}

void lull_termination_force(size_t most_found)
{
    account_for(FORCED_A_ROUND);
    remark(most_found, NULL);
}

/* An interrupt that stays pending before the mask is kept off by the caller, and must not count. */
void lull_termination_try_masked(size_t most_found, struct run *idle)
{
    uint16_t failures = lull_termination.failures + 1;
    idle->was_masked = lull_port_interrupt_pending();
    idle->was_masked &= lull_port_interrupt_pending();
    if ((SEVERAL_CPUS && lull_parallel_blocks_scan()) || remark(most_found, idle)) {
        note_unbarriered_change();
        lull_termination.failures = failures;
    }
}
