#include "cycle.h"
#include "../../heap/buffer.h"
#include "../../heap/sweep.h"
#include "../../sync/context.h"
#include "accounts.h"
#include "parallel.h"
#include "with_settings.h"

/* An object that is born marked before the barrier is on could be given a white child unnoticed.
 * So the barrier comes first; until its bank's turn, a handler's object is merely born white. */
void lull_cycle_begin(void)
{
    ASSERT(holds_lock() && lull_cycle.phase == LULL_RESTING);
    lull_buffer_retire(own_buffer()); /* or it would keep its neighbours from coalescing */
    lull_call_hooks(HOOK_CYCLE_BEGINS, NULL);
    pacer_begin_cycle();
    marker_begin_cycle(&lull_marker);
    for (struct bank *bank = lull_pool.banks; bank; bank = bank->next) {
        bitset_clear(&bank->rescan_rows);
        bitset_clear(&bank->blacklists[!lull_pool.blacklist]);
    }
    termination_trust_fields(is_promised(LULL_FIELDS_USE_THE_BARRIER));
    compiler_fence();
    lull_cycle.phase = LULL_MARKING;
    barrier_set(true);
    compiler_fence();
    if (SEVERAL_CPUS)
        lull_parallel_begin_marking();
    else
        pool_allocate_black();
    lull_termination_begin();
    announce(LULL_MARKING_BEGINS);
}

/* The marker's stack may hold anything that it has yet to mark, but nothing will be freed. */
void lull_cycle_abandon(void)
{
    ASSERT(holds_lock() && lull_marking);
    if (SEVERAL_CPUS)
        lull_parallel_abandon_marking();
    word saved = mask(); /* no handler shades after this */
    barrier_set(false);
    unmask(saved);
    for (struct bank *bank = lull_pool.grey; bank; bank = bank->next_grey)
        bitset_clear(&bank->grey_rows);
    RELEASE(lull_pool.grey, NULL);
    marker_drop_work(&lull_marker);
    sweep_begin(true);
    account_for(ABANDONED);
}

/* The last test and the change of phase are one step, or a handler could shade between them. If
 * anyone is to be told, the other CPUs stop before it, or a mutator could wake in between. */
NOINLINE_FOR_SPEED static void try_to_begin_clearing(void)
{
    bool at_once = !lull_roots.scan.fields_barriered;
    bool stops = SEVERAL_CPUS && (DEBUG_BUILD || is_hooked(HOOK_MARKING_ENDED) ||
                                  (at_once && is_hooked(HOOK_CLEAR_AT_ONCE)));
    if (stops)
        lull_world_stop();
    /* A signal's handler could read a weak reference in between, and have no way to shade it. */
    bool holds = SOFT_MASK && !SEVERAL_CPUS && is_hooked(HOOK_CLEAR) && !handlers_are_out();
    if (holds)
        lull_world_hold_handlers();
    lull_look_last();
    word saved = mask();
    bool ends = termination_is_certain();
    if (ends) {
        barrier_set(false);
        lull_cycle.phase = LULL_CLEARING;
    }
    unmask(saved);
    if (holds)
        lull_world_release_handlers();

    if (ends) {
        DEBUG_HOOK(lull_debug_check_marks());
        pacer_end_marking();
        lull_root_scan_enter(STAGE_CLEARING);
        lull_call_hooks(HOOK_MARKING_ENDED, NULL);
        if (at_once)
            lull_call_hooks(HOOK_CLEAR_AT_ONCE, NULL);
    }
    if (stops)
        lull_world_resume();
}

/* A weak read on another CPU may be judging its target by the marks, which the sweep takes off. */
NOINLINE_FOR_SPEED static void begin_sweeping(void)
{
    word saved = exclude_other_cpus();
    sweep_begin(false);
    lull_cycle.phase = LULL_SWEEPING;
    admit_other_cpus(saved);
    announce(LULL_SWEEPING_BEGINS);
}

static void end_cycle(void)
{
    const bool abandoned = lull_pool.frees_nothing;
    lull_cycle.phase = LULL_RESTING;
    lull_cycle.counters.cycles += !abandoned;
    pacer_end_cycle(abandoned);
    announce(abandoned ? LULL_CYCLE_ABANDONED : LULL_CYCLE_ENDS);
}

NOINLINE_FOR_SPEED static size_t sweep(size_t budget)
{
    size_t free_before = lull_pool.free;
    size_t passed;
    size_t work = lull_sweep(budget, &passed);
    pacer_count_sweep(lull_pool.free - free_before, passed);
    account(SWEPT, work);
    if (sweep_is_done())
        end_cycle();
    return work;
}

size_t lull_cycle_work(size_t budget)
{
    ASSERT(holds_lock() && lull_cycle.phase != LULL_RESTING);
    if (!sweep_is_done())
        return sweep(budget);
    bool marks = lull_cycle.phase == LULL_MARKING;
    if (SEVERAL_CPUS && marks && !lull_parallel_may_mark())
        return 0;

    lull_marker_begin_slice(&lull_marker, budget);
    bool done = marks ? lull_termination_mark(budget) : lull_clear_slice(budget);
    size_t work = lull_marker.work;
    account(MARKED, work);
    pacer_count_marking(work);
    if (done && lull_marking)
        try_to_begin_clearing();
    else if (done)
        begin_sweeping();
    return work;
}

size_t lull_cycle_slice(void)
{
    size_t budget = lull_cycle.config.slice_work;
    if (FAVOUR_SPEED && budget_is_pacing()) /* which takes the rest of the pause */
        budget -= budget / 4;
    return lull_cycle.config.slice_time ? lull_timed_slice(budget) : lull_cycle_work(budget);
}
