/* What each of the collector's callers gets done in one pause. */
#include "../../heap/buffer.h"
#include "pacer.h"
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

static size_t most_to_find(void)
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

static size_t work_in_idle_time(struct run *run)
{
    if (!lull_rescan_needs_mask())
        return SEVERAL_CPUS ? lull_parallel_idle_slice() : lull_cycle_slice();
    size_t before = lull_pacer.mark_work;
    lull_termination_try_masked(most_to_find(), run);
    return lull_pacer.mark_work - before;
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
        pacer_force_soon();
        return true;
    }
    termination_retry();
    return false;
}

bool lull_job_spare_time(struct run *run)
{
    if (call_hooks(HOOK_IDLE, run)) {
        /* An extension has used the pause. */
    } else if (lull_cycle.phase == LULL_RESTING) {
        if (!(lull_pacer.requested || lull_pool.free < lull_pacer.idle_below) ||
            (SEVERAL_CPUS && lull_parallel_cycle_is_futile()))
            return false;
        lull_cycle_begin();
    } else if (run->cause == LULL_BY_IDLE && !idle_gives_up()) {
        size_t work = work_in_idle_time(run);
        lull_cycle.counters.idle_work += work;
    } else if (run->cause == LULL_BY_STEP || assist_is_owed()) {
        lull_slice_or_force(); /* also for handlers, which run up a debt that they cannot pay */
    } else {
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
    else
        lull_slice_or_force();
    lull_cycle.counters.paid_slices++;
    return true;
}

/* These two look again, as another thread may have been quicker. */
bool lull_job_assist(struct run *run)
{
    (void)run;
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

/* Ends the marking under way, or a new one, in one go. Strict mode stops no other CPU for that, so
 * on several it marks only a slice. */
static void mark_at_once(void)
{
    call_hooks(HOOK_FLUSH, NULL);
    if (lull_cycle.phase == LULL_RESTING)
        lull_cycle_begin();
    if (SEVERAL_CPUS && lull_roots.scan.all_barriered && !lull_rescans_keep_failing())
        lull_cycle_slice();
    else
        lull_termination_force(SIZE_MAX);
}

/* It does not matter who starts the last cycle: another thread might be first every time. */
bool lull_job_collect(struct run *run)
{
    if (lull_cycle.counters.cycles >= run->goal) {
        if (run->goal && (!lull_pacer.spared || run->repeated))
            return false;
        run->repeated = run->goal;
        run->goal = cycle_that_reclaims_all();
        call_hooks(HOOK_FLUSH, NULL); /* what waits to be freed would keep what it points to */
    }
    if (is_reclaiming())
        lull_cycle_slice();
    else
        mark_at_once();
    return true;
}

/* The sweep is left to allocation, which then finds its free blocks in the cache. But when memory
 * is tight, a good fit matters more, and that needs all of them to choose from. */
bool lull_job_finish_marking(struct run *run)
{
    if (is_reclaiming()) /* another thread ran short at the same time, and was first */
        return false;
    mark_at_once();
    run->job = lull_job_collect;
    run->goal = lull_cycle.counters.cycles + 1;
    return lull_marking ? SEVERAL_CPUS : memory_is_tight();
}
