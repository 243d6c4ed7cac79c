/* Idle time whose length is known. */
#include "../plan/incremental/accounts.h"
#include "../sync/context.h"

/* How long things have taken. Both shrink with each cycle, in case they were unlucky. */
static struct {
    size_t slice;
    size_t round; /* one that was cut short would have taken longer still */
    size_t cycles_seen;
    unsigned epoch;
} lately;

struct gap {
    struct run run;
    bool (*work_pending)(void *arg);
    void *arg;
    size_t began;
    size_t length;
    size_t round_began;
    size_t slice; /* a copy, for use without the lock */
    bool has_worked;
    bool in_round;
    bool is_over; /* or too short for what comes next */
};

static size_t time_left(const struct gap *gap)
{
    return gap->length - min_of((size_t)lull_port_clock() - gap->began, gap->length);
}

/* Also asked inside a masked round. */
static bool must_stop(void *arg)
{
    struct gap *gap = arg;
    gap->is_over = time_left(gap) <= gap->slice;
    return gap->is_over || (gap->work_pending && gap->work_pending(gap->arg));
}

static void forget_old_times(void)
{
    if (lately.epoch != lull_epoch + 1) {
        lately.epoch = lull_epoch + 1;
        lately.slice = lately.round = 0;
    } else if (lately.cycles_seen != lull_cycle.counters.cycles) {
        lately.slice -= lately.slice / 16;
        lately.round -= lately.round / 16;
    }
    lately.cycles_seen = lull_cycle.counters.cycles;
}

static bool slice_fits(const struct gap *gap)
{
    return time_left(gap) > lately.slice;
}

/* Or none is next. Idle time need not rest, or give up, in a gap that is longer than those which
 * made it. */
static bool round_fits(struct gap *gap)
{
    const size_t left = time_left(gap);
    if (lull_cycle.phase == LULL_RESTING && left / 2 > lately.round)
        pacer_wake_idle();
    if (!needs_quiet_scan() || gap->in_round)
        return true;
    if (left <= lately.round + lately.slice)
        return false;
    termination_retry();
    gap->in_round = true;
    gap->round_began = gap->run.pause_began;
    return true;
}

/* Handlers need their reserve refilled all the same. And they may be all that allocates, so no
 * cycle would ever end to correct an unlucky time. */
static bool use_short_gap(struct gap *gap)
{
    if (!slice_fits(gap))
        lately.slice -= gap->has_worked ? 0 : lately.slice / 16 + (lately.slice != 0);
    else if (call_hooks(HOOK_IDLE, &gap->run))
        return gap->has_worked = true;
    gap->is_over = gap->run.ended = true;
    return false;
}

/* A slice that was preempted must not keep idle time from all short gaps. */
static void learn_times(struct gap *gap, bool was_slice)
{
    const size_t now = (size_t)lull_port_clock();
    const size_t pause = now - gap->run.pause_began;
    if (was_slice && pause > lately.slice)
        lately.slice = min_of(pause, lately.slice + gap->length / 2);
    if (gap->in_round) {
        const size_t time = now - gap->round_began;
        lately.round = lull_marking ? max_of(lately.round, time + time / 4) : time;
        gap->in_round = lull_marking;
    }
}

static bool use_gap(struct run *run)
{
    struct gap *gap = (struct gap *)run;
    forget_old_times();
    gap->slice = lately.slice;
    if (!slice_fits(gap) || !round_fits(gap))
        return use_short_gap(gap);
    gap->has_worked = true;
    const size_t masked_rounds = lull_counters()->masked_rounds;
    const bool more = lull_job_spare_time(run);
    learn_times(gap, masked_rounds == lull_counters()->masked_rounds);
    return more;
}

static void idle_for_entered(void *words, const void *sp)
{
    struct gap gap;
    zero_words(&gap, sizeof gap);
    run_init(&gap.run, use_gap, LULL_BY_IDLE);
    gap.run.work_pending = must_stop;
    gap.run.arg = &gap;
    gap.run.sp = sp;
    gap.length = argument(words, 0);
    gap.work_pending = (bool (*)(void *))argument(words, 1);
    gap.arg = (void *)argument(words, 2);
    gap.began = (size_t)lull_port_clock();
    if (!lull_has_clock()) {
        lull_report(LULL_NO_CLOCK);
        leave_with(words, false, USED_NO_STACK);
        return;
    }
    if (lull_pacer.idle_rests)
        want_idle_time();
    lull_run_for_program(words, &gap.run);
    if (gap.is_over)
        leave_with(words, false, argument(words, 1));
}

DOORWAY bool lull_idle_for(uint64_t time, bool (*work_pending)(void *), void *arg)
{
    PAD(3);
    return ENTER_TO_ASK(idle_for_entered, time < SIZE_MAX ? time : SIZE_MAX, work_pending, arg);
}
