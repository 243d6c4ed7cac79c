/* How a CPU that has come into the collector keeps out of the others' way. */
#include "shared.h"

#ifdef LULL_SMP

enum {
    MOST_ASSIST_TURNS = 4096
};

/* Beside a running mutator, a heap of conservative objects would only have to be marked again in a
 * forced rescan. It is better to wait for a quiet moment, or until memory runs out. */
bool lull_parallel_cycle_is_futile(void)
{
    return !lull_pacer.requested && !lull_assists_help() && lull_any_mutator_runs();
}

/* A mutator on another CPU may need the lock for a slice of its own, and must not wait for two. */
size_t lull_parallel_idle_slice(void)
{
    if (!lull_any_mutator_runs())
        return lull_cycle_slice();
    const size_t budget = lull_cycle.config.slice_work;
    enum lull_phase phase = lull_cycle.phase;
    size_t work = 0;
    size_t last;
    do
        work += last = lull_cycle_work(min_of(POLL_WORK, budget));
    while (last >= POLL_WORK && work < budget && lull_cycle.phase == phase && !lock_is_contended());
    return work;
}

/* An idle CPU does not queue for the lock: it would be in the way of those that have work to do. */
void lull_parallel_take_turn(struct run *run)
{
    if (run->cause != LULL_BY_IDLE) {
        if (!run->locked)
            lull_lock();
        lull_pause(run);
        unlock_if(!run->locked);
    } else if (lull_help_marking()) {
        run->turns = 0;
    } else if (lull_try_lock()) {
        lull_pause(run);
        lull_unlock();
    } else {
        run->more = lull_has_work();
        run->turns++;
    }
    if (run->turns && (run->more || run->cause != LULL_BY_ALLOCATION))
        lull_smp_wait(run->turns);
}

/* The wait has a bound, as the CPU that is late may be running a thread that waits for this one. */
bool lull_parallel_is_worth_waiting(const struct run *run)
{
    return lull_parallel.stalled && run->turns < MOST_ASSIST_TURNS;
}

static bool take_stall(void)
{
    bool stalled = lull_parallel.stalled;
    lull_parallel.stalled = false;
    return stalled;
}

void lull_parallel_wait_if_stalled(unsigned *turns)
{
    if (take_stall())
        lull_smp_wait((*turns)++);
}

void lull_parallel_end_pause(struct run *run)
{
    run->turns = take_stall() ? run->turns + 1 : 0;
    if (run->cause == LULL_BY_IDLE || run->job == lull_job_assist)
        lull_hand_over_marking(run->cause == LULL_BY_IDLE);
}

#endif
