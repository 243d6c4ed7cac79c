#include "cycle.h"
#include "../../heap/buffer.h"
#include "../../heap/sweep.h"
#include "pacer.h"
#include "parallel.h"
#include "termination.h"

enum {
    WORK_BETWEEN_CLOCK_READINGS = 64
};

void lull_announce(enum lull_event_kind kind)
{
    INLINE_FOR_SPEED(call_hooks)(HOOK_EVENT, &kind);
}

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
    sweep_begin();
    lull_cycle.phase = LULL_SWEEPING;
    admit_other_cpus(saved);
    announce(LULL_SWEEPING_BEGINS);
}

static void end_cycle(void)
{
    lull_cycle.phase = LULL_RESTING;
    lull_cycle.counters.cycles++;
    pacer_end_cycle();
    announce(LULL_CYCLE_ENDS);
}

/* True when the extensions have dealt with all that died. */
static bool clear(size_t budget)
{
    for (; lull_marker.work < budget; lull_marker.work += STEP_WORK) {
        if (lull_root_scan_step())
            return true;
    }
    return false;
}

NOINLINE_FOR_SPEED static size_t sweep(size_t budget)
{
    size_t free_before = lull_pool.free;
    size_t passed;
    size_t work = lull_sweep(budget, &passed);
    pacer_count_sweep(lull_pool.free - free_before, passed);
    lull_cycle.counters.sweep_work += work;
    COUNT_ON_CPU(sweep_work, work);
    if (sweep_is_done())
        end_cycle();
    return work;
}

size_t lull_cycle_work(size_t budget)
{
    ASSERT(holds_lock() && lull_cycle.phase != LULL_RESTING);
    if (lull_cycle.phase == LULL_SWEEPING)
        return sweep(budget);
    bool marks = lull_cycle.phase == LULL_MARKING;
    if (SEVERAL_CPUS && marks && !lull_parallel_may_mark())
        return 0;

    lull_marker_begin_slice(&lull_marker, budget);
    bool done = marks ? lull_termination_mark(budget) : clear(budget);
    size_t work = lull_marker.work;
    lull_cycle.counters.mark_work += work;
    COUNT_ON_CPU(mark_work, work);
    pacer_count_marking(work);
    if (done && lull_marking)
        try_to_begin_clearing();
    else if (done)
        begin_sweeping();
    return work;
}

/* Apart, to keep its frame off the stack of programs that set no time. */
NOINLINE static size_t timed_slice(size_t budget)
{
    size_t began = (size_t)lull_port_clock();
    enum lull_phase phase = lull_cycle.phase;
    size_t work = 0;
    do
        work += lull_cycle_work(min_of(budget - work, WORK_BETWEEN_CLOCK_READINGS));
    while (work && work < budget && lull_cycle.phase == phase && lull_roots.scan.error == LULL_OK &&
           (size_t)lull_port_clock() - began < lull_cycle.config.slice_time);
    return work;
}

size_t lull_cycle_slice(void)
{
    size_t budget = lull_cycle.config.slice_work;
    return lull_cycle.config.slice_time ? timed_slice(budget) : lull_cycle_work(budget);
}
