/* Entering the collector: from idle time, from allocation, or by a direct call. */
#include "../base/core.h"
#include "../smp/hooks.h"
#include "jobs.h"
#include <lull/cpu.h>

/* A scheduler may have announced the next thread while still on the last one's stack. */
static struct lull_thread *thread_on(const struct cpu *cpu, const void *sp)
{
    return !on_stack_of(cpu->current, sp) && on_stack_of(cpu->previous, sp) ? cpu->previous
                                                                            : cpu->current;
}

static void count_pause(struct lull_counters *counters, bool was_sweeping, uint64_t pause)
{
    *(was_sweeping ? &counters->sweep_time : &counters->mark_time) += pause;
    tally_sweep_time(was_sweeping ? pause : 0);
    if (pause > counters->longest_pause)
        counters->longest_pause = pause;
}

void lull_run_pause(struct core *core, struct run *run, struct lull_thread *caller, const void *sp)
{
    struct round *round = &core->round;
    lull_lock();
    uint64_t began = lull_port_clock();
    announce(core, LULL_PAUSE_BEGINS, run->job);
    bool was_sweeping = core->phase == LULL_SWEEPING;
    round->caller = caller;
    round->caller_sp = sp;
    lull_smp_begin_pause(caller);

    run->more = (core->regions ? core->regions->do_job : lull_do_job)(core, run);
    run->scanning_self = false;
    if (core->phase == LULL_MARKING && !core->inhibitions) {
        if (round->error != LULL_OK && round_holds(round)) {
            run->status = round->error;
            run->more = false;
            round_invalidate(round); /* the next try looks at the stacks again */
        }
        run->scanning_self = run->job != IDLE && round_is_inside(round, caller);
    }
    lull_smp_end_pause(run);
    announce(core, LULL_PAUSE_ENDS, run->job);
    count_pause(&core->counters, was_sweeping, lull_port_clock() - began);
    lull_unlock();
}

static void run_in_sight(void *arg, const void *sp)
{
    struct run *run = arg;
    struct core *core = lull_core;
    word saved = mask_here(); /* a switch between the two readings would mix them up */
    struct lull_thread *caller = thread_on(this_cpu(), sp);
    unmask_here(saved);
    if (caller)
        lull_smp_stand_still(caller, sp);

    while (!(run->work_pending && run->work_pending(run->arg))) {
        lull_smp_take_turn(core, run, caller, sp);
        if (!run->scanning_self && (!run->more || run->job == STEP))
            break;
    }
    if (caller)
        round_let_go(&core->round, caller);
}

static void start_run(struct run *run, enum job job, bool (*work_pending)(void *), void *arg)
{
    run->job = job;
    run->work_pending = work_pending;
    run->arg = arg;
    run->scanning_self = false;
    run->ends_at = run->turns = 0;
    run->status = lull_check_thread();
    run->more = run->status == LULL_OK && (job < IDLE || lull_has_work(lull_core));
    if (run->more)
        lull_cpu_spill(run_in_sight, run);
}

lull_status lull_run(enum job job)
{
    struct run run;
    start_run(&run, job, NULL, NULL);
    return run.status;
}

bool lull_idle(bool (*work_pending)(void *), void *arg)
{
    struct run run;
    start_run(&run, IDLE, work_pending, arg);
    lull_report(run.status);
    return run.more;
}

bool lull_step(void)
{
    struct run run;
    start_run(&run, STEP, NULL, NULL);
    lull_report(run.status);
    return run.more;
}

void lull_collect(void)
{
    lull_report(lull_run(COLLECT));
}

void lull_thread_woke(void)
{
    if (lull_core)
        lull_smp_show_self();
}

void lull_request_cycle(void)
{
    if (lull_core)
        lull_core->pacing.wanted = true;
    else
        lull_report(LULL_NOT_STARTED);
}
