#include "run.h"
#include "../../sync/context.h"
#include "../plan.h"
#include "pacer.h"
#include "parallel.h"
#include "termination.h"
#include <lull/cpu.h>

/* Sweeping frees only what was found dead before, so allocation may do that even while collection
 * is inhibited. */
static bool do_job(struct run *run)
{
    if (lull_cycle.inhibitions && !(run->cause == LULL_BY_ALLOCATION && is_reclaiming())) {
        run->status = LULL_INHIBITED;
        return false;
    }
    if (!run->scanning_self)
        return run->job(run);
    if (lull_marking)
        lull_slice_or_force();
    return run->more;
}

static void count_pause(uint64_t *total, uint64_t time)
{
    struct lull_counters *counters = &lull_cycle.counters;
    *total += time;
    COUNT_ON_CPU(sweep_time, total == &counters->sweep_time ? time : 0);
    if (time > counters->longest_pause)
        counters->longest_pause = time;
}

void lull_pause(struct run *run)
{
    ASSERT_LOCKED();
    uint64_t began = lull_port_clock();
    uint64_t *total = lull_cycle.phase == LULL_SWEEPING ? &lull_cycle.counters.sweep_time
                                                        : &lull_cycle.counters.mark_time;
    lull_cycle.cause = run->cause;
    announce(LULL_PAUSE_BEGINS);

    lull_roots.caller = run->caller;
    lull_roots.caller_sp = run->sp;
    if (!SEVERAL_CPUS && run->caller) /* under the lock, as listed mutators share one record */
        run->caller->lull_private.collecting = true;
    lull_pacer.idle_work = false;
    run->more = do_job(run);
    call_hooks(HOOK_PAUSE_ENDS, NULL);
    if ((run->cause == LULL_BY_IDLE || run->cause == LULL_BY_STEP) && run->status == LULL_OK)
        run->more |= lull_pacer.idle_work;

    run->scanning_self = false;
    if (lull_marking && !lull_cycle.inhibitions) {
        lull_status error = termination_take_error();
        if (error != LULL_OK) {
            run->status = error;
            run->more = false;
        }
        if (run->cause != LULL_BY_IDLE)
            run->scanning_self = lull_root_scan_is_inside(run->caller);
    }

    if (SEVERAL_CPUS)
        lull_parallel_end_pause(run);
    announce(LULL_PAUSE_ENDS);
    count_pause(total, lull_port_clock() - began);
}

/* A scheduler may have announced the next thread while still on the last one's stack. The mask
 * keeps a switch from coming between the two readings. */
static struct lull_thread *mutator_on(const void *sp)
{
    word saved = mask_local();
    const struct cpu *cpu = this_cpu();
    struct lull_thread *thread = cpu->current;
    if (!on_stack_of(thread, sp) && on_stack_of(cpu->previous, sp))
        thread = cpu->previous;
    unmask_local(saved);
    return thread;
}

static void take_turn(struct run *run)
{
    if (SEVERAL_CPUS) {
        lull_parallel_take_turn(run);
        return;
    }
    if (!run->locked)
        lull_lock();
    lull_pause(run);
    unlock_if(!run->locked);
}

static void run_spilled(void *arg, const void *sp)
{
    struct run *run = arg;
    run->sp = sp;
    run->caller = mutator_on(sp);
    if (SEVERAL_CPUS && run->caller)
        park_mutator(run->caller, sp);
    while (!run->ended && !(run->work_pending && run->work_pending(run->arg))) {
        take_turn(run);
        if (!run->scanning_self && (!run->more || run->cause == LULL_BY_STEP))
            break;
    }
    if (run->caller)
        note_mutator_resumes(run->caller);
}

static inline void enter(struct run *run)
{
    ASSERT(holds_lock() == run->locked);
    lull_cpu_spill(run_spilled, run);
}

void lull_run(struct run *run)
{
    enter(run);
}

lull_status lull_run_job(job *each_pause, enum lull_cause cause, bool locked)
{
    struct run run;
    run_init(&run, each_pause, cause);
    run.locked = locked;
    enter(&run);
    return run.status;
}

lull_status lull_plan_collect(bool locked)
{
    return lull_run_job(lull_job_collect, LULL_BY_COLLECT, locked);
}

static ALWAYS_INLINE bool use_spare_time(enum lull_cause cause, bool (*work_pending)(void *),
                                         void *arg)
{
    if (lull_check_thread() != LULL_OK || !lull_has_work())
        return false;
    struct run run;
    run_init(&run, lull_job_spare_time, cause);
    run.work_pending = work_pending;
    run.arg = arg;
    enter(&run);
    if (run.status != LULL_INHIBITED)
        lull_report(run.status);
    return run.more;
}

bool lull_plan_idle(bool (*work_pending)(void *), void *arg)
{
    return use_spare_time(LULL_BY_IDLE, work_pending, arg);
}

bool lull_plan_step(void)
{
    return use_spare_time(LULL_BY_STEP, NULL, NULL);
}

/* Each pause ends by asking whether the caller's stack is half scanned, which is all that it needs.
 */
static bool do_nothing(struct run *run)
{
    (void)run;
    return false;
}

/* A mutator whose waking keeps restarting the scan of its stack finishes that scan itself. */
void lull_plan_woke(void)
{
    if (SEVERAL_CPUS)
        lull_parallel_scan_self();
    else if (lull_termination.restarts && lull_marking &&
             lull_root_scan_is_inside(current_mutator()) && lull_check_thread() == LULL_OK)
        lull_run_job(do_nothing, LULL_BY_ALLOCATION, false);
}
