/* How a CPU that has come into the collector keeps out of the others' way. */
#include "internal.h"

#ifdef LULL_SMP

/* Beside a running thread, a heap of plain objects would only have to be marked again in a forced
 * round. It is better to wait for a quiet moment, or until memory runs out. */
bool lull_smp_cycle_is_futile(const struct core *core)
{
    return !core->pacing.wanted && !lull_pacing_marking_pays() && lull_smp_threads_run();
}

/* A thread on another CPU may need the lock for a slice of its own, and must not wait for two. */
size_t lull_smp_idle_slice(struct core *core)
{
    if (!lull_smp_threads_run())
        return lull_cycle_slice();
    enum lull_phase phase = core->phase;
    size_t work = 0;
    size_t last;
    do
        work += last = lull_cycle_work(min_of(SIP_WORK, core->config.slice_work));
    while (last >= SIP_WORK && work < core->config.slice_work && core->phase == phase &&
           !lull_smp_lock_is_wanted());
    return work;
}

/* An idle CPU does not queue for the lock: it would be in the way of those that have work to do. */
void lull_smp_take_turn(struct core *core, struct run *run, struct lull_thread *caller,
                        const void *sp)
{
    if (run->job != IDLE) {
        lull_run_pause(core, run, caller, sp);
    } else if (lull_smp_help()) {
        run->turns = 0;
    } else if (lull_smp_try_lock()) {
        lull_run_pause(core, run, caller, sp);
        lull_unlock();
    } else {
        run->more = lull_has_work(core);
        run->turns++;
    }
    if (run->turns && run->job > PAY_SWEEP)
        lull_smp_wait(run->turns);
}

void lull_smp_end_pause(struct run *run)
{
    run->turns = lull_smp_was_waiting() ? run->turns + 1 : 0;
    if (run->job == IDLE || run->job == PAY_DEBT)
        lull_smp_hand_over_marking(run->job == IDLE);
}

#endif
