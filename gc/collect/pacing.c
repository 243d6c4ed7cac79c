#include "../base/core.h"
#include "cycle.h"

enum {
    /* Less than this is never worth waking for, unless memory is short. */
    LEAST_WORTHWHILE = 64 * 1024 / GRANULE_BYTES,
    MOST_BUFFER = TILE_GRANULES - 1
};

/* A cycle costs about what is live, so idle time waits until as much again has been allocated, or
 * a third of the headroom if that comes first. Allocation starts to pay at a half. */
static void set_levels(struct pacing *pacing)
{
    size_t headroom = pacing->headroom;
    size_t live = lull_core->capacity - headroom;
    size_t third = headroom / 4 + headroom / 16;
    size_t start_after = granule_of(lull_core->config.start_after);

    pacing->idle_below =
        headroom - (lull_core->config.start_after ? min_of(start_after, headroom / 2)
                                                  : min_of(third, max_of(live, LEAST_WORTHWHILE)));
    pacing->pay_below = headroom / 2;
    pacing->buffer_granules = min_of(headroom / 16, MOST_BUFFER);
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

void lull_pacing_count(size_t taken, size_t given_back)
{
    struct core *core = lull_core;
    core->counters.allocated += taken * GRANULE_BYTES;
    core->counters.allocated -= given_back * GRANULE_BYTES;
    if (core->free < core->pacing.pay_below && (is_reclaiming(core->phase) || marking_pays(core)))
        core->pacing.debt += (intptr_t)(taken - given_back);
}

/* Spreads the marking that is left over three quarters of the memory that is left. Working that
 * out afresh after each slice corrects a bad guess, and credits what idle time has done. */
static size_t granules_per_slice(const struct core *core)
{
    const struct pacing *pacing = &core->pacing;
    if (core->phase != LULL_MARKING)
        return MOST_BUFFER;
    size_t expected = max_of(pacing->expected_work, pacing->mark_work + pacing->mark_work / 4);
    size_t slices = lull_divide(expected - pacing->mark_work, core->config.slice_work) + 1;
    return lull_divide(core->free - core->free / 4, slices) + 1;
}

void lull_pacing_paid(void)
{
    struct core *core = lull_core;
    struct pacing *pacing = &core->pacing;
    size_t interval = granules_per_slice(core);
    pacing->debt -= (intptr_t)interval;
    pacing->buffer_granules = min_of(min_of(pacing->headroom / 16, MOST_BUFFER), interval);
    if (core->phase == LULL_SWEEPING && core->free >= pacing->pay_below)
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
    pacing->retry_below = 0;
    pacing->mark_work = 0;
    core->marker.plain_work = 0;
}

void lull_pacing_end_cycle(void)
{
    struct core *core = lull_core;
    struct pacing *pacing = &core->pacing;
    pacing->expected_work = pacing->mark_work;
    pacing->marking_pays = core->types.last && core->marker.plain_work < pacing->mark_work / 4;
    /* Frees by hand during the cycle may have moved the truth either way. */
    pacing->headroom = min_of(max_of(pacing->headroom, core->free), core->capacity);
    set_levels(pacing);
}
