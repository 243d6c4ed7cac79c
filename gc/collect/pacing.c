#include "../base/core.h"
#include "../memory/space.h"

enum {
    /* Less than this is never worth waking for, unless memory is short. */
    LEAST_WORTHWHILE = 64 * 1024 / GRANULE_BYTES,
    /* A buffer takes no account of fit, so it must be small beside what is free. */
    BUFFERS_IN_HEADROOM = 64
};

/* A cycle costs about what is live, so idle time waits until as much again has been allocated, or
 * a third of the headroom if that comes first. Allocation starts to pay at a half. */
static void set_levels(struct pacing *pacing)
{
    size_t headroom = pacing->headroom;
    size_t live = lull_core->capacity - headroom;
    size_t third = headroom / 4 + headroom / 16;
    size_t start_after = granule_of(lull_core->config.start_after);

    pacing->worthwhile = lull_core->config.start_after
                             ? min_of(start_after, headroom / 2)
                             : min_of(third, max_of(live, LEAST_WORTHWHILE));
    pacing->idle_below = headroom - pacing->worthwhile;
    pacing->pay_below = headroom / 2;
    pacing->buffer_granules = min_of(headroom / BUFFERS_IN_HEADROOM, LONGEST_BUFFER);
    pacing->debt = 0;
}

void lull_pacing_add(size_t granules)
{
    struct pacing *pacing = &lull_core->pacing;
    pacing->headroom += granules;
    set_levels(pacing);
}

/* Before the first cycle there is only the program's style to go by. */
static bool marking_pays(const struct core *core)
{
    return core->config.strict ||
           (core->counters.cycles ? core->pacing.marking_pays : core->types.last != 0);
}

bool lull_pacing_marking_pays(void)
{
    return marking_pays(lull_core);
}

void lull_pacing_count(size_t taken, size_t given_back)
{
    struct core *core = lull_core;
    core->counters.allocated += taken * GRANULE_BYTES;
    core->counters.allocated -= given_back * GRANULE_BYTES;
    tally_allocation(taken, given_back);
    if (core->free < core->pacing.force_below ||
        (core->free < core->pacing.pay_below && marking_pays(core)))
        core->pacing.debt += (intptr_t)(taken - given_back);
}

/* Spreads the marking that is left over the memory that is left, less a margin for holes too small
 * to use. Working that out afresh after each slice corrects a bad guess, and credits what idle time
 * has done. */
static size_t granules_per_mark_slice(const struct core *core)
{
    const struct pacing *pacing = &core->pacing;
    size_t expected = max_of(pacing->expected_work + pacing->expected_work / 16,
                             pacing->mark_work + pacing->mark_work / 16);
    size_t slices = lull_divide(expected - pacing->mark_work, core->config.slice_work) + 1;
    size_t margin = min_of(min_of(pacing->headroom, pacing->pay_below) / MARKING_MARGIN,
                           core->free - core->free / 4);
    return lull_divide(core->free - margin, slices);
}

/* The sweep stays well ahead of allocation, to leave the next marking its room. Where it finds no
 * garbage, it goes fast enough to cross the whole pool on a part of what is free. */
static size_t granules_per_sweep_slice(const struct core *core)
{
    const struct pacing *pacing = &core->pacing;
    size_t allowance = min_of(core->free / 2, pacing->pay_below / 8);
    return pacing->reclaimed * 3 / 8 +
           lull_divide(pacing->passed, lull_divide(core->capacity, allowance + 1) + 1);
}

void lull_pacing_paid(void)
{
    struct core *core = lull_core;
    struct pacing *pacing = &core->pacing;
    if (core->phase == LULL_RESTING)
        return;
    size_t interval = 1 + (core->phase == LULL_SWEEPING ? granules_per_sweep_slice(core)
                                                        : granules_per_mark_slice(core));
    pacing->debt -= (intptr_t)interval;
    if (pacing_is_owed(pacing)) /* catch up by paying more often, not more at once */
        interval /= 2;
    pacing->buffer_granules =
        min_of(min_of(pacing->headroom / BUFFERS_IN_HEADROOM, LONGEST_BUFFER), interval);
}

void lull_pacing_end_marking(void)
{
    struct core *core = lull_core;
    struct pacing *pacing = &core->pacing;
    pacing->expected_work = pacing->mark_work;
    pacing->marking_pays = core->types.last && core->marker.plain_work < pacing->mark_work / 4;
    pacing->force_below = 0;
    pacing->debt = 0;
}

void lull_pacing_begin_cycle(void)
{
    struct core *core = lull_core;
    struct pacing *pacing = &core->pacing;
    if (!core->counters.cycles) /* all that is in use may be live, and full of pointers */
        pacing->expected_work = min_of(core->capacity - core->free, SIZE_MAX / 16) * 8;
    pacing->wanted = false;
    pacing->headroom = core->free; /* the sweep adds what it reclaims */
    pacing->mark_work = 0;
    core->marker.plain_work = 0;
}

void lull_pacing_end_cycle(void)
{
    struct core *core = lull_core;
    struct pacing *pacing = &core->pacing;
    /* Frees by hand during the cycle may have moved the truth either way. */
    pacing->headroom = min_of(max_of(pacing->headroom, core->free), core->capacity);
    set_levels(pacing);
}
