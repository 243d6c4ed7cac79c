#include "../../heap/buffer.h"
#include "accounts.h"
#include "strict.h"

enum {
    /* Less than this is never worth waking for, unless memory is short. */
    LEAST_WORTHWHILE = 64 * 1024 / GRANULE_BYTES,
    /* A buffer takes no account of fit, so it must be small beside what is free. */
    BUFFERS_IN_HEADROOM = 64,
    SMALL_HEADROOM = 128 * 1024 / GRANULE_BYTES,
    /* Marking may be far longer than the last, so its last few slices must not use up all. */
    SPARE_SLICES = 8,
    /* The part of the assists' room that a sweep may use up. Idle CPUs may yet take it over. */
    SWEEP_ALLOWANCE = SEVERAL_CPUS ? 3 : 8
};

NOINLINE void lull_pacer_limit_buffers(size_t most)
{
    pool_limit_buffers(
        min_of(min_of(lull_pacer.headroom / BUFFERS_IN_HEADROOM, LONGEST_BUFFER), most));
}

/* A cycle costs about what is live, so idle time waits until as much again has been allocated, or
 * a third of the usable `room` if that comes first. Assists start at a half. */
NOINLINE void lull_pacer_strand(size_t granules)
{
    struct pacer *pacer = as_base(&lull_pacer);
    pacer->stranded = granules;
    size_t room = usable_part(pacer->headroom);
    size_t live = lull_pool.capacity - lull_pool.aside - pacer->headroom;
    size_t third = room / 4 + room / 16;
    size_t start_after = lull_cycle.config.start_after;
    pacer->worthwhile = start_after ? min_of(granule_of(start_after), room / 2)
                                    : min_of(third, max_of(live, LEAST_WORTHWHILE));
    if (!pacer->idle_rests)
        pacer->idle_below = max_of(pacer->idle_below, pacer->headroom - pacer->worthwhile);
    pacer->assist_below = max_of(pacer->assist_below, pacer->headroom - (room + 1) / 2);
}

/* What is kept in one piece makes cycles more frequent, so in a large heap it is little unless they
 * are cheap beside the headroom. */
void lull_pacer_reset(size_t granules)
{
    struct pacer *pacer = as_base(&lull_pacer);
    size_t headroom = pacer->headroom += granules;
    size_t live = lull_pool.capacity - lull_pool.aside - headroom;
    pacer->idle_below = pacer->assist_below = 0;
    lull_pacer_strand(pacer->stranded);
    pacer_look_again();
    pacer->debt = 0;
    pool_keep(
        max_of(min_of(headroom, SMALL_HEADROOM) / 4, (headroom - min_of(live, headroom)) / 16 * 3));
    lull_pacer_limit_buffers(SIZE_MAX);
}

static ALWAYS_INLINE bool inline_assists_help(void)
{
    if (lull_cycle.config.strict)
        return true;
    if (!lull_types.last)
        return !lull_pacer.has_plain;
    return !lull_pacer.assists_are_vain && is_promised(LULL_FIELDS_USE_THE_BARRIER);
}

NOINLINE bool lull_assists_help(void)
{
    return inline_assists_help();
}

void lull_pacer_charge(void)
{
    ASSERT_LOCKED();
    struct pacer *pacer = as_base(&lull_pacer);
    const intptr_t bill = pool_take_bill();
    account(HANDED_OUT, (size_t)bill);
    RELEASE(pacer->charges, pacer->charges + 1);

    const size_t free = lull_pool.free;
    if (UNLIKELY(lull_pool.passed_over > pacer->stranded))
        lull_pacer_strand(lull_pool.passed_over);
    lull_pool.passed_over = 0;
    if (UNLIKELY(free < pacer->look_below))
        lull_look_for_holes();
    const size_t owes_below =
        max_of(pacer->force_below, INLINE_FOR_SPEED(assists_help)() ? pacer->assist_below : 0);
    if (free < owes_below)
        pacer->debt += bill;
#ifndef __OPTIMIZE_SIZE__
    pacer->owes_below = owes_below;
    pacer->charge_below = pacer->look_below;
#endif
}

/* Spreads the marking that is left over the memory that is left, less a margin for free blocks too
 * small to use. Working that out afresh after each slice corrects a bad guess, and credits what
 * idle time has done. Marking that has overrun the guess is expected to overrun it as far again. */
static size_t granules_per_mark_slice(const struct pacer *pacer)
{
    size_t expected = pacer->expected_work;
    size_t done = pacer->mark_work;
    size_t left = (done < expected ? expected - done : done - expected) + expected / 16;
    size_t slices = lull_divide(left, lull_cycle.config.slice_work) + SPARE_SLICES;
    size_t usable = usable_part(lull_pool.free);
    size_t margin =
        min_of(usable_part(min_of(pacer->headroom, pacer->assist_below)) / MARKING_MARGIN,
               usable - usable / 4);
    return lull_divide(usable - margin, slices);
}

/* The sweep stays well ahead of allocation, to leave the next marking its room. Where it finds no
 * garbage, it goes fast enough to cross the whole pool on a part of what is free. */
static size_t granules_per_sweep_slice(const struct pacer *pacer)
{
    size_t allowance =
        min_of(usable_part(lull_pool.free) / 2, pacer->assist_below / SWEEP_ALLOWANCE);
    return pacer->reclaimed * 3 / 8 +
           lull_divide(pacer->passed, lull_divide(lull_pool.capacity, allowance + 1) + 1);
}

void lull_pacer_credit(void)
{
    struct pacer *pacer = as_base(&lull_pacer);
    if (lull_cycle.phase == LULL_RESTING)
        return;
    size_t interval = pacer->interval =
        1 + (lull_pool.sweeping ? granules_per_sweep_slice(pacer) : granules_per_mark_slice(pacer));
    pacer->debt -= (intptr_t)interval;
    /* To catch up, assists come more often, not longer. */
    lull_pacer_limit_buffers(pacer->debt > 0 ? interval / 2 : interval);
}
