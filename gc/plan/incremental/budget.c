/* The CPU budget of strict mode. After each assist the mutators get their share of the time, as in
 * Metronome, so that any window holds no more than the budget and one slice.
 *
 * Reading the clock in every allocation would cost too much. So the time to wait is turned into
 * granules, at the rate at which those have just been going, and becomes the pacer's credit. Where
 * that is far more than the pacer would give, memory comes first. Sizes are in granules. */
#include "allocate.h"
#include "with_settings.h"

enum {
    DEFAULT_SHARE = 30,
    PARTS = 256, /* of a whole, for shares */
    /* A clock that ticks less often than this in a slice says nothing about any one of them. */
    LEAST_TICKS = 4,
    SMOOTHING = 32,
    /* Marking may fall behind until it would have to go this many times as fast as the budget lets
     * it. The pacer's guess at the first is the worst case. */
    LENIENCE = 2,
    FIRST_LENIENCE = 6
};

#define MOST_TICKS (SIZE_MAX / PARTS / PARTS / 4)

static struct {
    struct extension extension;
    size_t share;        /* in PARTS */
    size_t paused_until; /* by the clock: the end of the last assist */
    size_t gap;          /* the time from then that belongs to the mutators */
    size_t allocated;    /* the count, then */
    size_t pace;         /* the time that a granule has lately taken, in PARTS of a tick */
    size_t usual;        /* SMOOTHING times the granules that a gap has been worth */
    size_t arrears;      /* of the sweep, behind the pacer */
    size_t needed;       /* in all the gaps of this cycle's marking */
    size_t cycles_seen;
    bool in_cycle;
    bool yields; /* to memory, in this gap */
} budget;

static inline size_t granules_allocated(void)
{
    return (size_t)(lull_cycle.counters.allocated / GRANULE_BYTES) + (size_t)lull_pool.unbilled;
}

/* The count falls when a buffer is given back. */
static inline size_t granules_since_pause(void)
{
    const intptr_t granules = (intptr_t)(granules_allocated() - budget.allocated);
    return granules > 0 ? (size_t)granules : 0;
}

/* A window may begin and end with a slice, so one comes off its share. */
static inline size_t gap_after(size_t pause)
{
    const size_t window = lull_cycle.config.cpu_window;
    size_t share = budget.share;
    if (window)
        share -= min_of(lull_divide(pause * PARTS, window) + 1, share - 1);
    return lull_divide(pause * (PARTS - share), share);
}

static inline void learn_pace(size_t elapsed, size_t granules)
{
    budget.pace = lull_divide(min_of(elapsed, SIZE_MAX / PARTS) * PARTS, granules + 1) + 1;
}

static inline size_t granules_in(size_t time)
{
    return lull_divide(time * PARTS, budget.pace);
}

static inline bool is_early(size_t elapsed)
{
    const size_t gap = ACQUIRE(budget.gap);
    return elapsed < gap - gap / 4; /* the next gap makes up for the rest */
}

/* Marking is planned afresh from what is free after each slice, so it needs no memory of debts. */
static inline bool marking_can_wait(void)
{
    return budget.usual / SMOOTHING <=
           lull_pacer.interval * (lull_cycle.counters.cycles ? LENIENCE : FIRST_LENIENCE);
}

/* The sweep may fall behind by half of what is free. */
static bool sweep_can_wait(size_t granules)
{
    const intptr_t owed = (intptr_t)(budget.arrears + granules) + lull_pacer.debt;
    if (owed > (intptr_t)(usable_part(lull_pool.free) / 2))
        return false;
    budget.arrears = owed > 0 ? (size_t)owed : 0;
    return true;
}

/* The cycle began in time for half as much again as the last. Past that, nobody knows its end. */
static inline bool marking_has_overrun(void)
{
    return lull_cycle.counters.cycles &&
           lull_pacer.mark_work > lull_pacer.expected_work + lull_pacer.expected_work / 2;
}

/* A long object's debt is paid at once. */
static inline bool debt_can_wait(size_t granules)
{
    const size_t debt = lull_pacer.debt > 0 ? (size_t)lull_pacer.debt : 0;
    if (lull_pool.sweeping)
        return sweep_can_wait(granules);
    return debt + granules < usable_part(lull_pool.free) / 8 &&
           !(marking_has_overrun() && debt + granules > lull_pacer.interval);
}

/* The mutators may have allocated faster than before. */
static bool put_assist_off(struct extension *self, void *request)
{
    (void)self;
    (void)request;
    if (!assist_may_be_owed() ||
        !is_early((size_t)lull_port_clock() - ACQUIRE(budget.paused_until)))
        return false;
    lull_lock();
    const size_t elapsed = (size_t)lull_port_clock() - budget.paused_until;
    if (assist_is_owed() && is_early(elapsed) && !budget.yields) {
        learn_pace(elapsed, granules_since_pause());
        const size_t granules = granules_in(budget.gap - elapsed);
        if (debt_can_wait(granules))
            pacer_set_next_assist(granules);
    }
    lull_unlock();
    return false;
}

/* Taking the lock is not timed, and adds about a quarter to a refill. */
void lull_budget_charge(size_t began)
{
    const size_t time = min_of((size_t)lull_port_clock() - began, MOST_TICKS);
    RELEASE(budget.gap, min_of(budget.gap + time + gap_after(time + time / 4), MOST_TICKS * PARTS));
}

/* A cycle goes as fast as it may: the barrier costs more while it marks, and the next needs what it
 * sweeps. */
static inline void plan_gap(size_t gap, size_t taken, bool is_resolved)
{
    const size_t due = granules_in(gap);
    const size_t granules = budget.gap == gap ? due : granules_in(budget.gap);
    budget.usual += due - budget.usual / SMOOTHING;
    if (lull_marking)
        budget.needed += max_of(due, min_of(taken, 2 * due));
    budget.yields = !(lull_pool.sweeping || marking_can_wait()) || !debt_can_wait(granules);
    if (!budget.yields && (is_resolved || granules > lull_pacer.interval))
        pacer_set_next_assist(granules);
}

static inline void pay_for(struct run *run)
{
    const size_t now = run->pause_ended = (size_t)lull_port_clock();
    const size_t pause = min_of(now - run->pause_began, MOST_TICKS);
    const size_t elapsed = run->pause_began - budget.paused_until;
    const size_t taken = budget.in_cycle ? granules_since_pause() : 0;
    const bool is_new_call = run->began == run->pause_began;
    if (run->cause == LULL_BY_EXHAUSTION ? is_new_call : is_early(elapsed) && !run->scanning_self)
        lull_counters()->breaches++;
    if (is_new_call && budget.in_cycle)
        learn_pace(elapsed, taken);

    const size_t gap = gap_after(pause + pause / 8); /* with the lock, and this reckoning */
    /* What the last gap lacked is added, and up to half a gap that it had over is taken off. */
    const size_t owed = budget.yields || !budget.in_cycle
                            ? gap
                            : gap + budget.gap - min_of(elapsed, budget.gap + gap / 2);
    RELEASE(budget.gap, min_of(owed, 3 * gap));
    RELEASE(budget.paused_until, now);
    budget.allocated = granules_allocated();
    budget.yields = false;
    if ((budget.in_cycle = lull_cycle.phase != LULL_RESTING))
        plan_gap(gap, taken, pause >= LEAST_TICKS);
}

/* The next cycle starts in time for a marking like the last, and a half longer. */
static bool follow_pause(struct extension *self, void *event)
{
    (void)self;
    struct run *run = event;
    if ((run->cause == LULL_BY_ALLOCATION || run->cause == LULL_BY_EXHAUSTION) &&
        run->status == LULL_OK)
        pay_for(run);
    pool_refill_quickly(lull_cycle.phase != LULL_RESTING);
    if (budget.cycles_seen != lull_cycle.counters.cycles) {
        budget.cycles_seen = lull_cycle.counters.cycles;
        pacer_assist_early(budget.needed + budget.needed / 2);
        budget.needed = budget.arrears = 0;
    }
    return false;
}

static const struct extension_ops budget_ops = {
    .name = "CPU budget",
    .rank = RANK_EPHEMERONS, /* last, to time the others' work too */
    .on = {[HOOK_ALLOCATE] = put_assist_off, [HOOK_PAUSE_ENDS] = follow_pause},
};

void lull_budget_apply(void)
{
    struct lull_config *config = &lull_cycle.config;
    if (!config->cpu_share && config->strict && lull_has_clock())
        config->cpu_share = DEFAULT_SHARE;
    const bool holds = config->strict && config->cpu_share && config->cpu_share < 100;
    if (!is_extended_by(&budget.extension)) {
        if (!holds)
            return;
        zero_up_to(&budget.share, &budget + 1);
        budget.pace = SIZE_MAX;
        lull_extend(&budget.extension, &budget_ops, 0);
    }
    pool_refill_quickly(false);
    budget.share = lull_divide((size_t)config->cpu_share * PARTS, 100);
    lull_listen(&budget.extension, hook_bit(HOOK_ALLOCATE) | hook_bit(HOOK_PAUSE_ENDS), holds);
}
