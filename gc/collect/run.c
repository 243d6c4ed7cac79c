/* Who gets the collector to work, and for how long: idle time, allocation, or a direct call. */
#include "../base/core.h"
#include "cycle.h"
#include <lull/cpu.h>

enum {
    /* After this many spoilt rounds, trying again on the same terms is a waste. */
    MOST_ATTEMPTS = 4,
    /* A forced round gives way once it has found this many slices' worth of new work. */
    FORCED_FIND_SLICES = 4
};

struct run {
    enum job job;
    bool (*work_pending)(void *arg);
    void *arg;
    bool marks_are_fresh; /* this run has begun a cycle */
    size_t cycle;         /* COLLECT: how many had finished when it did */
    lull_status status;
    bool more;
};

static bool cycle_is_due(const struct core *core)
{
    return core->pacing.wanted || core->free < core->pacing.idle_below;
}

static bool rounds_keep_failing(const struct core *core)
{
    return core->phase == LULL_MARKING && core->round.attempts >= MOST_ATTEMPTS;
}

/* Idle time gives up on rounds so that the CPU can sleep. The gaps may grow longer, so it tries
 * again whenever another eighth of the free memory has gone. */
static bool idle_gives_up(struct core *core)
{
    struct pacing *pacing = &core->pacing;
    if (!rounds_keep_failing(core) || !core->round.spoilt)
        return false;
    if (!pacing->retry_below)
        pacing->retry_below = core->free - core->free / 8;
    if (core->free >= pacing->retry_below && !pacing->wanted)
        return true;
    pacing->retry_below = 0;
    pacing->wanted = false;
    core->round.attempts = 0;
    return false;
}

static void slice_or_force(struct core *core)
{
    if (rounds_keep_failing(core))
        lull_cycle_force(FORCED_FIND_SLICES * min_of(core->config.slice_work, SIZE_MAX / 8));
    else
        lull_cycle_slice(core->config.slice_work);
}

static bool use_spare_time(struct core *core, const struct run *run)
{
    if (core->phase == LULL_RESTING) {
        if (!cycle_is_due(core))
            return false;
        lull_cycle_begin();
    } else if (run->job == STEP) {
        slice_or_force(core);
    } else if (idle_gives_up(core)) {
        return false;
    } else {
        core->counters.idle_work += lull_cycle_slice(core->config.slice_work);
    }
    return core->phase != LULL_RESTING || cycle_is_due(core);
}

static bool pay(struct core *core, const struct run *run)
{
    if (run->job == PAY_SWEEP ? core->phase != LULL_SWEEPING : !pacing_is_owed(&core->pacing))
        return false; /* another thread was quicker */
    if (core->phase == LULL_RESTING)
        lull_cycle_begin();
    else
        slice_or_force(core);
    core->counters.paid_slices++;
    if (run->job == PAY_SWEEP)
        return false;
    lull_pacing_paid();
    return pacing_is_owed(&core->pacing);
}

static bool force(struct core *core, const struct run *run)
{
    if (core->phase == LULL_SWEEPING) { /* no cycle starts before the last sweep ends */
        lull_cycle_slice(core->config.slice_work);
        return true;
    }
    if (core->phase == LULL_RESTING)
        lull_cycle_begin();
    core->counters.full_collections += run->job == FORCE_AFRESH;
    lull_cycle_force(SIZE_MAX);
    return false;
}

/* A cycle that is under way has old marks, so it is finished and another follows. */
static bool collect(struct core *core, struct run *run)
{
    if (run->marks_are_fresh && core->counters.cycles != run->cycle)
        return false;
    if (core->phase == LULL_RESTING) {
        lull_cycle_begin();
        run->marks_are_fresh = true;
        run->cycle = core->counters.cycles;
    }
    if (core->phase == LULL_MARKING)
        lull_cycle_force(SIZE_MAX);
    else
        lull_cycle_slice(core->config.slice_work);
    return true;
}

/* A scheduler may have announced the next thread while still on the last one's stack. */
static struct lull_thread *thread_on(const struct core *core, const void *sp)
{
    return !on_stack_of(core->current, sp) && on_stack_of(core->previous, sp) ? core->previous
                                                                              : core->current;
}

static void count_pause(struct lull_counters *counters, bool was_sweeping, uint64_t pause)
{
    *(was_sweeping ? &counters->sweep_time : &counters->mark_time) += pause;
    if (pause > counters->longest_pause)
        counters->longest_pause = pause;
}

/* One pause: the heap threads are held off from its start to its end. */
static bool pause(struct core *core, struct run *run, struct lull_thread *caller, const void *sp)
{
    lull_lock();
    uint64_t began = lull_port_clock();
    announce(core, LULL_PAUSE_BEGINS, run->job);
    bool was_sweeping = core->phase == LULL_SWEEPING;
    core->round.caller = caller;
    core->round.caller_sp = sp;
    if (caller)
        caller->lull_private.collecting = true;

    bool more;
    if (run->job == IDLE || run->job == STEP)
        more = use_spare_time(core, run);
    else if (run->job == COLLECT)
        more = collect(core, run);
    else
        more = run->job <= PAY_SWEEP ? pay(core, run) : force(core, run);

    if (core->phase == LULL_MARKING && core->round.error != LULL_OK && !core->round.spoilt) {
        run->status = core->round.error;
        core->round.spoilt = true; /* the next try looks at the stacks again */
        more = false;
    }
    announce(core, LULL_PAUSE_ENDS, run->job);
    count_pause(&core->counters, was_sweeping, lull_port_clock() - began);
    lull_unlock();
    return more;
}

static void run_in_sight(void *arg, const void *sp)
{
    struct run *run = arg;
    struct core *core = lull_core;
    word saved = mask(); /* a switch between the two readings would mix them up */
    struct lull_thread *caller = thread_on(core, sp);
    unmask(saved);

    while (!(run->work_pending && run->work_pending(run->arg))) {
        run->more = pause(core, run, caller, sp);
        if (!run->more || run->job == STEP)
            break;
    }
    if (caller) { /* it gets control back; in this order, so that no switch falls in between */
        caller->lull_private.collecting = false;
        compiler_fence();
        core->round.spoilt = true;
    }
}

static void start_run(struct run *run, enum job job, bool (*work_pending)(void *), void *arg)
{
    run->job = job;
    run->work_pending = work_pending;
    run->arg = arg;
    run->marks_are_fresh = false;
    run->cycle = 0;
    run->status = lull_check_thread();
    run->more = run->status == LULL_OK &&
                (job != IDLE || lull_core->phase != LULL_RESTING || cycle_is_due(lull_core));
    if (run->more)
        lull_cpu_spill(run_in_sight, run);
    lull_report(run->status);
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
    return run.more;
}

bool lull_step(void)
{
    struct run run;
    start_run(&run, STEP, NULL, NULL);
    return run.more;
}

void lull_collect(void)
{
    lull_run(COLLECT);
}

void lull_request_cycle(void)
{
    if (lull_core)
        lull_core->pacing.wanted = true;
    else
        lull_report(LULL_NOT_STARTED);
}
