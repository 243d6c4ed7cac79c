#include "termination.h"
#include "parallel.h"

enum {
    /* A scan in strict mode fails only by finding something, so there patience pays. */
    MOST_FAILURES = 4,
    MOST_STRICT_FAILURES = 32,
    MOST_RESTARTS = 32,
    /* Nobody waits for one slice of a forced rescan, so they may as well be long. */
    FORCED_SLICE_WORK = 1 << 16,
    MOST_FORCED_FAILURES = 8
};

bool lull_root_scan_is_clean(void)
{
    return lull_roots.scan.all_barriered && !lull_changes.new_work &&
           lull_marker.found == lull_termination.found_before;
}

bool lull_root_scan_holds(void)
{
    return !lull_changes.unbarriered || lull_root_scan_is_clean();
}

bool lull_termination_is_certain(void)
{
    ASSERT_MASKED();
    return lull_root_scan_holds() && !lull_marker_grey_bank();
}

bool lull_rescans_keep_failing(void)
{
    return lull_marking &&
           lull_termination.failures >=
               (lull_roots.scan.all_barriered ? MOST_STRICT_FAILURES : MOST_FAILURES);
}

lull_status lull_termination_take_error(void)
{
    if (lull_roots.scan.error == LULL_OK || !lull_root_scan_holds())
        return LULL_OK;
    note_untracked_change();
    return lull_roots.scan.error;
}

static void begin_scan(bool first)
{
    lull_changes.unbarriered = false;
    lull_changes.new_work = first;
    compiler_fence(); /* a handler that runs from here on must invalidate this scan, not the last */
    if (SEVERAL_CPUS && lull_parallel_blocks_scan())
        note_unbarriered_change();
    lull_termination.first = first;
    lull_termination.restarts = 0;
    lull_termination.found_before = lull_marker.found;
    lull_roots.scan.error = LULL_OK;
    lull_root_scan_enter(first || lull_roots.scan.all_barriered ? STAGE_RANGES : STAGE_OBJECTS);
    lull_cycle.counters.rounds++;
}

void lull_termination_begin(void)
{
    lull_roots.scan.all_barriered = lull_cycle.config.strict;
    lull_roots.scan.cycle++;
    lull_termination.failures = 0;
    begin_scan(true);
}

static bool is_at(const struct lull_thread *thread)
{
    return lull_roots.scan.stage == STAGE_MUTATORS && lull_roots.scan.mutator == thread;
}

bool lull_root_scan_is_inside(const struct lull_thread *thread)
{
    return is_at(thread) && lull_roots.scan.part && lull_root_scan_is_clean();
}

static inline void restart_context_scan(void)
{
    lull_roots.scan.part = lull_roots.scan.at = 0;
    if (++lull_termination.restarts == MOST_RESTARTS) /* it never rests for long enough */
        lull_termination.failures = MOST_STRICT_FAILURES;
}

void lull_restart_context_scan(void)
{
    restart_context_scan();
}

/* A clean scan must see a context at one moment, so it starts again if the owner has run. */
static bool scan_stopped_mutator(struct lull_thread *thread)
{
    if (thread->lull_private.ran && lull_root_scan_is_inside(thread))
        restart_context_scan();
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

/* Grey objects always come first. That work is never lost, however often the scan is invalidated,
 * and it leaves the mark stack empty for the next step. */
bool lull_termination_mark(size_t budget)
{
    struct marker *marker = &lull_marker;
    struct root_scan *scan = &lull_roots.scan;
    if (lull_changes.unbarriered && marker->visit.repeat)
        marker->visit.object = marker->visit.waiting = 0;
    const bool at_caller = is_at(lull_roots.caller);

    for (; SEVERAL_CPUS ? lull_parallel_drain(budget) : lull_marker_drain(marker, budget);
         marker->work += STEP_WORK) {
        /* In strict mode the caller waits for the whole scan of its own context. So that gets
         * slices of its own, with no other work before or after. */
        if (scan->all_barriered && is_at(lull_roots.caller) != at_caller)
            break;
        enum stage next = (enum stage)(scan->stage + 1);
        if (is_abandoned(scan)) {
            lull_termination.failures++;
            begin_scan(false);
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

/* With the mutators held off, only a handler can invalidate a scan. The handlers that do are held
 * off too, but only once one has, since that may mean masking interrupts for a whole scan. */
void lull_termination_force(size_t most_found)
{
    struct termination *state = &lull_termination;
    size_t before = marker_progress(&lull_marker);
    unsigned failures = 0;

    lull_world_stop();
    lull_cycle.counters.forced_rounds++;
    state->forced = true;
    note_new_work(); /* so that it is a quiet scan, which is now the quicker way */
    state->failures = !lull_changes.unbarriered; /* to count one for the scan that has the chance */
    for (unsigned turns = 0;
         lull_marking && marker_progress(&lull_marker) - before <= most_found;) {
        if (SEVERAL_CPUS)
            lull_parallel_wait_if_stalled(&turns);
        lull_cycle_work(min_of(most_found, FORCED_SLICE_WORK));
        if (lull_roots.scan.error != LULL_OK && !lull_changes.unbarriered)
            break;
        if (state->failures > 1) {
            state->failures = 1;
            if (!failures++)
                lull_world_hold_handlers();
            if (failures > MOST_FORCED_FAILURES)
                lull_port_panic("lull_port_hold does not hold others off");
        }
    }
    state->forced = false;
    note_new_work(); /* if it gave way, some roots may never have been scanned whole */
    if (failures)
        lull_world_release_handlers();
    lull_world_resume();
}
