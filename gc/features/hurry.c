/* Strict mode's pace in a program that is built with the plugin, if there is no CPU budget.
 *
 * The pacer spreads marking over all the memory that it can. But here most stores make a call for
 * as long as marking lasts, so it goes several times as fast. It then needs less memory, and can
 * begin later. And being ahead, it can let the allocations after a long object pay for that, a
 * slice each. Sizes are in granules. */
#include "hurry.h"
#include "../plan/incremental/allocate.h"

enum {
    HURRY = 8,
    DEBT_SHARE = 8, /* of the free memory: a larger debt is paid at once */
    LATE_SHARE = 4  /* of the headroom: a cycle begins with no less left */
};

static struct {
    struct extension extension;
    size_t free_at_start; /* of the marking under way */
    size_t needed;        /* by the last marking, and more if there has been none */
} hurry;

/* Objects may be too few for the pace. Not after the first scan, as the last pause could be next.
 */
static bool wants_second_slice(const struct run *run, size_t interval)
{
    return !run->repeated && lull_termination.first && interval < lull_pool.last_asked;
}

static bool hurry_after_assist(struct extension *self, void *event)
{
    (void)self;
    struct run *run = event;
    if (run->job != lull_job_assist || lull_cycle.phase == LULL_RESTING)
        return false;
    if (lull_pacer.debt < (intptr_t)(usable_part(lull_pool.free) / DEBT_SHARE) &&
        !marking_is_overdue())
        run->more = false;
    if (!lull_marking)
        return false;
    const size_t interval = lull_pacer.interval / HURRY;
    if (lull_pacer.debt < -(intptr_t)interval)
        lull_pacer.debt = -(intptr_t)interval;
    lull_pacer_limit_buffers(interval);
    if (!run->more && wants_second_slice(run, interval)) {
        run->more = run->repeated = true;
        if (!assist_is_owed())
            lull_pacer.debt = 1;
    }
    return false;
}

/* Twice what the last marking took is enough for the next, and the pacer sees to any surprise. */
static bool put_cycle_off(struct extension *self, void *request)
{
    (void)self;
    (void)request;
    if (!assist_may_be_owed() || lull_cycle.phase != LULL_RESTING)
        return false;
    lull_lock();
    const size_t usable = usable_part(lull_pool.free);
    const size_t least = max_of(2 * hurry.needed, usable_part(lull_pacer.headroom) / LATE_SHARE);
    if (lull_cycle.phase == LULL_RESTING && usable > least && !lull_pacer.force_below)
        lull_pacer.debt = -(intptr_t)((usable - least) / 2);
    lull_unlock();
    return false;
}

static bool measure_marking(struct extension *self, void *event)
{
    (void)self;
    const enum lull_event_kind kind = *(const enum lull_event_kind *)event;
    if (kind == LULL_MARKING_BEGINS)
        hurry.free_at_start = lull_pool.free;
    else if (kind == LULL_SWEEPING_BEGINS)
        hurry.needed = hurry.free_at_start - min_of(lull_pool.free, hurry.free_at_start);
    return false;
}

static const struct extension_ops hurry_ops = {.name = "short marking",
                                               .on = {[HOOK_ALLOCATE] = put_cycle_off,
                                                      [HOOK_PAUSE_ENDS] = hurry_after_assist,
                                                      [HOOK_EVENT] = measure_marking}};

void lull_hurry_apply(void)
{
    const struct lull_config *config = &lull_cycle.config;
    const bool has_budget = config->cpu_share ? config->cpu_share < 100 : lull_has_clock();
    const bool hurries = config->strict && !has_budget;
    if (!is_extended_by(&hurry.extension)) {
        if (!hurries)
            return;
        hurry.needed = SIZE_MAX / 2;
        lull_extend(&hurry.extension, &hurry_ops, 0);
    }
    lull_listen(&hurry.extension, hook_bit(HOOK_ALLOCATE) | hook_bit(HOOK_PAUSE_ENDS), hurries);
}
