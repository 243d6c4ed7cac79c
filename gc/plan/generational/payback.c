/* Whether collecting regions pays. What a young collection reclaims, cycles need not; so it earns
 * what they cost for as much. Allocation earns a little too, to try again with. While the balance
 * does not cover a collection, objects are born old, and only cycles collect. */
#include "../incremental/pacer.h"
#include "policy.h"

enum {
    PARTS = 64,                 /* of a unit of work */
    LEAST_RATE = PARTS * 2 / 5, /* for each granule; about what sweeping it takes */
    TRIAL_SHARE = 8,
    FIRST_COLLECTIONS = 3, /* of a full budget each: what the balance starts with, */
    MOST_COLLECTIONS = 64  /* and may save up */
};

/* What cycles cost for each granule that they reclaim, in PARTS. Before the first, all that is in
 * use may be live. */
static size_t cycles_rate(void)
{
    const bool is_known = lull_cycle.counters.cycles;
    const size_t work = is_known ? lull_pacer.expected_work : pool_used();
    const size_t room = is_known ? lull_pacer.headroom : lull_pool.free;
    return min_of(lull_divide(work, room / PARTS + 1), PARTS * PARTS) + LEAST_RATE;
}

static intptr_t worth_of(size_t granules)
{
    return (intptr_t)(min_of(granules, SIZE_MAX / 4 / PARTS / PARTS) * cycles_rate() / PARTS);
}

static void earn(struct regions *all, intptr_t work)
{
    const intptr_t most = (intptr_t)(MOST_COLLECTIONS * all->costs.budget + 2 * all->costs.roots);
    all->balance = all->balance + work < most ? all->balance + work : most;
}

void lull_payback_start(struct regions *all)
{
    all->balance = (intptr_t)(FIRST_COLLECTIONS * all->costs.budget + lull_pool.free / 8);
}

/* Until a collection has measured them, the last cycle knows what plain objects cost. */
static intptr_t cost_of_roots(const struct regions *all)
{
    return (intptr_t)(all->costs.roots ? all->costs.roots : lull_marker.conservative_work);
}

/* A program that asks for a collection may know that they pay again. */
void lull_payback_forgive(struct regions *all)
{
    const intptr_t least = cost_of_roots(all) + (intptr_t)(FIRST_COLLECTIONS * all->costs.budget);
    all->balance = all->balance > least ? all->balance : least;
    all->pretenures = false;
}

void lull_payback_allocated(struct regions *all, size_t granules)
{
    all->unpaid_granules += granules;
    if (all->unpaid_granules < TRIAL_SHARE * PARTS)
        return;
    earn(all, worth_of(all->unpaid_granules / TRIAL_SHARE));
    all->unpaid_granules = 0;
    if (all->balance > cost_of_roots(all) + (intptr_t)all->costs.budget)
        all->pretenures = false;
}

void lull_payback_reclaimed(struct regions *all, size_t granules)
{
    earn(all, worth_of(granules));
}

bool lull_payback_covers_collection(const struct regions *all)
{
    return all->config.stress || all->balance + worth_of(all->eden_used) / 2 > cost_of_roots(all);
}
