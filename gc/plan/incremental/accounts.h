/* The statistics. At -Os a program that never reads them links no code that keeps them: see
 * stand_ins.h.
 *
 * Of lull_cycle.counters, only `cycles` and `rounds` may be read without that. */
#ifndef LULL_PLAN_INCREMENTAL_ACCOUNTS_H
#define LULL_PLAN_INCREMENTAL_ACCOUNTS_H

#include "termination.h"

/* With what their `amount` is. */
enum account_entry {
    MARKED,     /* work */
    SWEPT,      /* likewise */
    HANDED_OUT, /* granules, or fewer than none */
    ASKED_FOR   /* the bytes of an untyped object; anywhere */
};

enum occurrence {
    PAID_A_SLICE,
    FORCED_A_ROUND,
    COLLECTED_FULLY,
    ABANDONED,
    PAUSE_BEGAN,
    PAUSE_ENDED,
    MASK_BEGAN,
    MASK_ENDED,
    RAN_OUT, /* these two need no lock */
    FAILED
};

/* Both need the lock. */
void lull_account(enum account_entry entry, size_t amount);
void lull_account_for(enum occurrence what);
#define account INLINE_FOR_SPEED(account)
#define account_for INLINE_FOR_SPEED(account_for)

struct lull_counters *lull_counters(void);

/* Counts a refused allocation, reports why, and returns NULL. Anywhere. */
void *lull_refuse(lull_status why);

static inline void count_work(uint64_t *total, size_t work)
{
    *total += work;
    if (lull_cycle.run->cause == LULL_BY_IDLE)
        lull_cycle.counters.idle_work += work;
}

/* What the pool keeps for large blocks is no sign of holes. */
static inline enum lull_forcing why_forced(const struct run *run)
{
    if (run->forcing != LULL_FORCED_BY_FULL_HEAP)
        return run->forcing;
    if (run->cause != LULL_BY_EXHAUSTION)
        return run->cause == LULL_BY_COLLECT ? LULL_FORCED_BY_CALL : LULL_FORCED_BY_SPOILT_ROUNDS;
    const struct request *request = run->arg;
    if (request->why == LULL_OVER_QUOTA)
        return LULL_FORCED_BY_QUOTA;
    bool much_is_free = lull_pool.free > request->granules + lull_pool.capacity / 4;
    return much_is_free ? LULL_FORCED_BY_HOLES : LULL_FORCED_BY_FULL_HEAP;
}

static inline void time_pause_begin(struct run *run)
{
    run->sweeps = lull_pool.sweeping;
    run->pause_ended = 0;
    run->pause_began = (size_t)lull_port_clock();
    if (!run->began || run->cause == LULL_BY_IDLE) /* nobody waits for that */
        run->began = run->pause_began;
}

static inline void keep_longest(uint64_t *longest, size_t time)
{
    if (time > *longest)
        *longest = time;
}

static inline void time_pause_end(const struct run *run, struct lull_counters *counters)
{
    const size_t now = run->pause_ended ? run->pause_ended : (size_t)lull_port_clock();
    const size_t time = now - run->pause_began;
    *(run->sweeps ? &counters->sweep_time : &counters->mark_time) += time;
    COUNT_ON_CPU(sweep_time, run->sweeps ? time : 0);
    keep_longest(&counters->longest_pause, time);
    keep_longest(&counters->longest_call, now - run->began);
}

static inline void count_anywhere(size_t *counter)
{
    if (SEVERAL_CPUS ? cpu_has_joined() : is_started()) {
        word saved = mask();
        RELEASE(*counter, *counter + 1);
        unmask(saved);
    }
}

static ALWAYS_INLINE void inline_account(enum account_entry entry, size_t amount)
{
    struct lull_counters *counters = &lull_cycle.counters;
    if (entry == MARKED) {
        count_work(&counters->mark_work, amount);
        COUNT_ON_CPU(mark_work, amount);
    } else if (entry == SWEPT) {
        count_work(&counters->sweep_work, amount);
        COUNT_ON_CPU(sweep_work, amount);
    } else if (entry == HANDED_OUT) {
        counters->allocated += (uint64_t)((int64_t)(intptr_t)amount * GRANULE_BYTES);
        pool_note_peak();
    } else {
        count_spare_byte(amount);
    }
}

static ALWAYS_INLINE void account_for_step(enum occurrence what)
{
    struct lull_counters *counters = &lull_cycle.counters;
    if (what == PAID_A_SLICE) {
        counters->paid_slices++;
    } else if (what == FORCED_A_ROUND) {
        counters->forced_rounds++;
        counters->forced[why_forced(lull_cycle.run)]++;
    } else if (what == COLLECTED_FULLY) {
        counters->full_collections++;
    } else {
        counters->abandoned++;
    }
}

static ALWAYS_INLINE void account_for_time(enum occurrence what)
{
    struct lull_counters *counters = &lull_cycle.counters;
    if (what == PAUSE_BEGAN) {
        time_pause_begin(lull_cycle.run);
    } else if (what == PAUSE_ENDED) {
        time_pause_end(lull_cycle.run, counters);
    } else if (what == MASK_BEGAN) {
        counters->masked_rounds++;
        lull_termination.masked_at = (size_t)lull_port_clock();
    } else {
        keep_longest(&counters->longest_mask,
                     (size_t)lull_port_clock() - lull_termination.masked_at);
    }
}

/* One switch would need a helper from libgcc on Cortex-M0. */
static ALWAYS_INLINE void inline_account_for(enum occurrence what)
{
    struct lull_counters *counters = &lull_cycle.counters;
    if (what <= ABANDONED)
        account_for_step(what);
    else if (what <= MASK_ENDED)
        account_for_time(what);
    else
        count_anywhere(what == RAN_OUT ? &counters->out_of_memory : &counters->failures);
}

#endif
