/* What each of the collector's callers gets done in one pause. */
#include "../../heap/buffer.h"
#include "accounts.h"
#include "parallel.h"
#include "termination.h"

enum {
    /* A forced rescan gives way once it has found this many slices' worth of new work. */
    FORCED_FIND_SLICES = 4
};

bool lull_has_work(void)
{
    return lull_pacer.requested || lull_pacer.idle_work || cycle_may_be_due();
}

NOINLINE static size_t most_to_find(void)
{
    return FORCED_FIND_SLICES * min_of(lull_cycle.config.slice_work, SIZE_MAX / 16);
}

void lull_slice_or_force(void)
{
    if (lull_rescans_keep_failing() || lull_rescan_needs_mask()) {
        pacer_cancel_force();
        lull_termination_force(most_to_find());
    } else {
        lull_cycle_slice();
    }
}

static void work_in_idle_time(struct run *run)
{
    if (lull_rescan_needs_mask())
        lull_termination_try_masked(most_to_find(), run);
    else if (SEVERAL_CPUS)
        lull_parallel_idle_slice();
    else
        lull_cycle_slice();
}

/* Idle time gives up on rescans that keep failing, so that the CPU can sleep. */
static bool idle_gives_up(void)
{
    if (!lull_rescans_keep_failing() || lull_root_scan_holds())
        return false;
    if (lull_pacer.requested) { /* the program may know that a long gap is coming */
        lull_pacer.requested = false;
        pacer_cancel_force();
    } else if (!SEVERAL_CPUS || assist_is_owed() || !lull_parallel_has_gone_quiet()) {
        pacer_judge_assists();
        pacer_force_soon();
        return true;
    }
    termination_retry();
    return false;
}

/* Where a forced rescan would repeat most of marking, old marks only make it longer, and keep what
 * has died since. A foreign heap has marks of its own, and regions borrow ours. */
static bool abandon_if_in_vain(void)
{
    if (!lull_marking || lull_assists_help() ||
        any_has_trait((enum trait)(TRAIT_SERIAL_MARKING | TRAIT_MOVES_OBJECTS)))
        return false;
    lull_cycle_abandon();
    return true;
}

/* If mutators allocate as fast as idle time collects, the idle task still has its other work. */
static bool begin_in_spare_time(struct run *run)
{
    if (!lull_pacer.requested) {
        if (!cycle_is_due() || (SEVERAL_CPUS && lull_parallel_cycle_is_futile()))
            return false;
        if (run->goal != lull_pacer.charges + 1)
            return run->ended = true;
    }
    lull_cycle_begin();
    pacer_force_late();
    return true;
}

bool lull_job_spare_time(struct run *run)
{
    if (!run->goal)
        run->goal = lull_pacer.charges + 1;
    if (call_hooks(HOOK_IDLE, run)) {
        /* An extension has used the pause. */
    } else if (lull_cycle.phase == LULL_RESTING) {
        if (!begin_in_spare_time(run))
            return false;
    } else if (run->cause == LULL_BY_STEP) {
        lull_slice_or_force();
    } else if (!idle_gives_up()) {
        work_in_idle_time(run);
    } else if (!assist_is_owed() || !abandon_if_in_vain()) {
        return false;
    }
    return SEVERAL_CPUS ? lull_pacer.requested || cycle_is_due() : lull_has_work();
}

/* False if idle CPUs have done the work. */
static bool assist(void)
{
    if (SEVERAL_CPUS && lull_parallel_was_helped()) {
        lull_pacer_credit();
        return false;
    }
    if (lull_cycle.phase == LULL_RESTING)
        lull_cycle_begin();
    else if (!abandon_if_in_vain())
        lull_slice_or_force();
    account_for(PAID_A_SLICE);
    return true;
}

/* These two look again, as another thread may have been quicker. */
bool lull_job_assist(struct run *run)
{
    /* A short allocation waits for a slice or for new tables, not both. The next one pays. */
    if (FAVOUR_SPEED && lull_pacer.debt <= LONGEST_BUFFER && lull_touch_ahead())
        return false;
    if (!assist_is_owed() || !assist())
        return false;
    if (SEVERAL_CPUS && marking_is_overdue() && lull_parallel_is_worth_waiting(run))
        return true; /* it waits, rather than use up what handlers and other CPUs need */
    lull_pacer_credit();
    return lull_pacer.debt > 2 * (LONGEST_BUFFER + 1); /* only a long object runs up so much */
}

bool lull_job_sweep(struct run *run)
{
    (void)run;
    if (is_reclaiming())
        assist();
    return false;
}

static void drop_vain_marks(void)
{
    abandon_if_in_vain();
    while (is_abandoning())
        lull_cycle_slice();
}

void lull_mark_at_once(void)
{
    drop_vain_marks();
    call_hooks(HOOK_FLUSH, NULL);
    if (lull_cycle.phase == LULL_RESTING)
        lull_cycle_begin();
    if (SEVERAL_CPUS && lull_roots.scan.all_barriered && !lull_rescans_keep_failing())
        lull_cycle_slice();
    else
        lull_termination_force(SIZE_MAX);
}

bool lull_relieve_handlers(struct run *run, bool is_urgent)
{
    run->forcing = LULL_FORCED_BY_HANDLERS;
    if (lull_cycle.phase == LULL_RESTING && !lull_pacer.idle_rests)
        lull_cycle_begin();
    else if (lull_cycle.phase == LULL_RESTING || lull_rescans_keep_failing() ||
             (is_urgent && lull_marking && !lull_roots.scan.all_barriered))
        lull_mark_at_once();
    else
        return false;
    return true;
}

/* It does not matter who starts the last cycle: another thread might be first every time. */
bool lull_job_collect(struct run *run)
{
    if (lull_cycle.counters.cycles >= run->goal) {
        if (run->goal && (!lull_pacer.spared || run->repeated))
            return false;
        run->repeated = run->goal;
        drop_vain_marks();
        run->goal = cycle_that_reclaims_all();
        call_hooks(HOOK_FLUSH, NULL); /* what waits to be freed would keep what it points to */
    }
    if (is_reclaiming())
        lull_cycle_slice();
    else
        lull_mark_at_once();
    return true;
}

/* The sweep is left to allocation, which then finds its free blocks in the cache. But when memory
 * is tight, a good fit matters more, and that needs all of them to choose from. */
bool lull_job_finish_marking(struct run *run)
{
    if (is_reclaiming()) /* another thread ran short at the same time, and was first */
        return false;
    lull_mark_at_once();
    run->job = lull_job_collect;
    run->goal = lull_cycle.counters.cycles + 1;
    return lull_marking ? SEVERAL_CPUS : memory_is_tight();
}
