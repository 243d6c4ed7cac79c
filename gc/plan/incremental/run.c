#include "run.h"
#include "../../sync/context.h"
#include "../plan.h"
#include "accounts.h"
#include "parallel.h"
#include "strict.h"
#include <lull/cpu.h>

static ALWAYS_INLINE void do_pause(struct run *run)
{
    ASSERT_LOCKED();
    lull_cycle.run = run;
    account_for(PAUSE_BEGAN);
    announce(LULL_PAUSE_BEGINS);

    lull_roots.caller = run->caller;
    lull_roots.caller_sp = run->sp;
    if (!SEVERAL_CPUS && run->caller) /* under the lock, as listed mutators share one record */
        run->caller->lull_private.collecting = true;
    lull_pacer.idle_work = false;
    const bool inhibited = (!FAVOUR_SPEED || lull_cycle.inhibitions) && lull_is_inhibited(run);
    if (inhibited) {
        /* That was all. */
    } else if ((FAVOUR_SPEED && !run->scanning_self) || !lull_go_on_scanning_self(run)) {
        run->more = run->job(run);
    }
    call_hooks(HOOK_PAUSE_ENDS, run);
    if (is_spare_time(run) && !inhibited)
        run->more |= lull_pacer.idle_work;

    run->scanning_self = false;
    if (lull_marking && !inhibited) {
        lull_status error = termination_take_error();
        if (error != LULL_OK) {
            run->status = error;
            run->more = false;
        }
        lull_note_scan_of_self(run);
    }

    if (SEVERAL_CPUS)
        lull_parallel_end_pause(run);
    announce(LULL_PAUSE_ENDS);
    account_for(PAUSE_ENDED);
}

void lull_pause(struct run *run)
{
    do_pause(run);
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

static ALWAYS_INLINE void take_turn(struct run *run, bool in_one_frame)
{
    if (SEVERAL_CPUS) {
        lull_parallel_take_turn(run);
        return;
    }
    if (!run->locked)
        lull_lock();
    if (in_one_frame)
        do_pause(run);
    else
        lull_pause(run);
    unlock_if(!run->locked);
}

static ALWAYS_INLINE void take_turns(struct run *run, const void *sp, bool in_one_frame)
{
    run->sp = sp;
    run->caller = mutator_on(sp);
    if (SEVERAL_CPUS && run->caller)
        park_mutator(run->caller, sp);
    while (!run->ended && !(run->work_pending && run->work_pending(run->arg))) {
        take_turn(run, in_one_frame);
        if (!run->scanning_self && (!run->more || run->cause == LULL_BY_STEP))
            break;
    }
    if (run->caller)
        note_mutator_resumes(run->caller);
}

static void run_spilled(void *run, const void *sp)
{
    take_turns(run, sp, false);
}

void lull_run(struct run *run)
{
    ASSERT(holds_lock() == run->locked);
    if (run->sp)
        run_spilled(run, run->sp);
    else
        lull_cpu_spill(run_spilled, run);
}

/* For the deepest calls of a build for speed, whose marker needs more of the stack. */
static ALWAYS_INLINE void run_in_this_frame(struct run *run)
{
    ASSERT(holds_lock() == run->locked);
    if (FAVOUR_SPEED && run->sp)
        take_turns(run, run->sp, true);
    else
        lull_run(run);
}

lull_status lull_run_job(job *each_pause, enum lull_cause cause, bool locked)
{
    struct run run;
    run_init(&run, each_pause, cause);
    run.locked = locked;
    lull_run(&run);
    return run.status;
}

lull_status lull_run_for(struct request *request, job *each_pause, enum lull_cause cause)
{
    struct run run;
    run_init(&run, each_pause, cause);
    run.arg = request;
    run.sp = request->sp;
    run.began = request->began;
    run.locked = request->locked;
    run_in_this_frame(&run);
    request->began = run.began;
    request->stack_use = USED_TO_COLLECT_AND_TAKE;
    return run.status;
}

lull_status lull_plan_collect(bool locked)
{
    return lull_run_job(lull_job_collect, LULL_BY_COLLECT, locked);
}

static ALWAYS_INLINE void run_for_program(void *words, struct run *run, bool in_one_frame)
{
    if (lull_check_thread() != LULL_OK || (is_spare_time(run) && !lull_has_work())) {
        leave_with(words, false, USED_NO_STACK);
        return;
    }
    if (in_one_frame)
        run_in_this_frame(run);
    else
        lull_run(run);
    lull_report(run->status);
    leave_with(words, run->more, USED_TO_COLLECT);
}

void lull_run_for_program(void *words, struct run *run)
{
    run_for_program(words, run, false);
}

void lull_plan_give_time(void *words, const void *sp)
{
    const enum lull_cause cause = (enum lull_cause)argument(words, 2);
    struct run run;
    run_init(&run, cause == LULL_BY_COLLECT ? lull_job_collect : lull_job_spare_time, cause);
    run.work_pending = (bool (*)(void *))argument(words, 0);
    run.arg = (void *)argument(words, 1);
    run.sp = sp;
    run_for_program(words, &run, true);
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
