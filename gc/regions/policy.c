/* What regions do with each of the collector's pauses. */
#include "policy.h"
#include "../collect/jobs.h"

enum {
    /* Mixed collections take regions that have fewer eighths than this live, */
    CANDIDATE_EIGHTHS = 5,
    /* and only if that would free this fraction of the pool. */
    WORTHWHILE_FRACTION = 64,
    LEAST_EDEN_WHEN_STARVED = 64
};

void lull_regions_charge(struct regions *all, size_t work)
{
    all->counters.work += work;
    lull_core->counters.mark_work += work;
}

size_t lull_eden_limit(const struct regions *all)
{
    size_t size = all->candidates ? all->eden_size / 2 : all->eden_size; /* they need their time */
    return min_of(size, (lull_core->free + all->eden_used) / 4 + 1);
}

/* A cycle is due when less than this is free, eden aside: the pool is fuller than the threshold,
 * and a third of what the last cycle left has gone, so a large stable heap is left alone. */
static size_t marking_level(const struct regions *all)
{
    const struct core *core = lull_core;
    size_t headroom = core->pacing.headroom;
    if (core->config.start_after)
        return headroom - core->pacing.worthwhile;
    size_t percent = (core->capacity >> 7) + (core->capacity >> 9) + (core->capacity >> 12);
    return min_of(headroom - headroom / 4 - headroom / 16,
                  percent * (100 - all->config.mark_threshold));
}

/* Clearing may look at any dead object. */
static bool may_collect(void)
{
    return !lull_core->inhibitions && lull_core->phase != LULL_CLEARING;
}

static struct region *emptiest(const struct regions *all, bool movable, size_t below)
{
    for (size_t eighths = 0; eighths < below; eighths++) {
        for (struct region *each = all->old[movable][eighths]; each; each = each->next) {
            if (!each->stuck)
                return each;
        }
    }
    return NULL;
}

/* A region of fixed objects cannot be emptied, but it can be young again, for eden to fill. */
static struct region *next_candidate(const struct regions *all)
{
    if (lull_core->phase != LULL_RESTING)
        return NULL;
    struct region *region = all->starved[false] ? emptiest(all, false, EIGHTHS / 2 - 1) : NULL;
    return region || !all->candidates ? region : emptiest(all, true, CANDIDATE_EIGHTHS);
}

static bool has_changed_regions(const struct regions *all)
{
    for (const struct zone *zone = all->zones; zone; zone = zone->next) {
        if (!rowset_is_empty(&zone->changed))
            return true;
    }
    return false;
}

/* A mixed collection has to scan every dirty card. */
static bool needs_refining(const struct regions *all)
{
    return cards_in(all, DIRTY) > all->costs.cards / 8;
}

static bool is_due(const struct regions *all, bool in_idle)
{
    if (!may_collect())
        return false;
    size_t limit = lull_eden_limit(all);
    if (all->eden_used >= (in_idle ? limit - limit / 4 : limit))
        return true;
    if ((all->starved[0] || all->starved[1]) && all->eden_used >= LEAST_EDEN_WHEN_STARVED)
        return true;
    if (cards_in(all, TO_YOUNG) > all->costs.cards / 2 && all->eden_used)
        return true;
    return (in_idle || all->starved[0] || all->starved[1]) && next_candidate(all) &&
           !needs_refining(all);
}

/* Allocation refines only when a mixed collection waits for that. */
static bool has_upkeep(const struct regions *all, bool in_idle)
{
    if (lull_core->inhibitions || lull_core->phase != LULL_RESTING)
        return false;
    return all->choosing || has_changed_regions(all) ||
           (in_idle && cards_in(all, DIRTY) >= DIRTY_CARDS_FOR_IDLE) ||
           (next_candidate(all) && needs_refining(all));
}

void lull_policy_update(struct regions *all)
{
    struct core *core = lull_core;
    struct pacing *pacing = &core->pacing;
    if (all->cycles_seen != core->counters.cycles) {
        all->cycles_seen = core->counters.cycles;
        all->choosing = true;
    }
    if (core->phase == LULL_RESTING) {
        size_t level = marking_level(all);
        size_t eden = min_of(all->eden_used, level / 2);
        size_t pay_below = min_of(pacing->headroom / 2, level - level / 4);
        pacing->marking_pays = true;
        pacing->idle_below = level - eden;
        pacing->pay_below = pay_below - min_of(eden, pay_below / 2);
    }
    all->seam.has_work = is_due(all, true) || has_upkeep(all, true);
}

/* Cursors would keep their regions from being given back. And cycles are far apart, so the last one
 * says little about this one: all that has come since may be live, and full of pointers. */
void lull_policy_begin_cycle(struct extension *self)
{
    (void)self;
    struct regions *all = the_regions();
    struct pacing *pacing = &lull_core->pacing;
    lull_allocation_stop(all);
    lull_cursor_move(all, &all->promoting, NULL, false);
    all->candidates = 0;
    size_t growth = pacing->headroom - min_of(lull_core->free, pacing->headroom);
    pacing->expected_work += min_of(growth, SIZE_MAX / 32) * 4;
}

/* Collections keep giving memory back, so pacing alone might leave a cycle unfinished for good. */
void lull_policy_count(struct regions *all, size_t granules)
{
    struct core *core = lull_core;
    if (all->allocation_pays && core->phase != LULL_RESTING && core->free >= core->pacing.pay_below)
        core->pacing.debt += (intptr_t)granules;
    lull_policy_update(all);
}

bool lull_policy_needs_tending(struct regions *all)
{
    lull_zones_adopt(all);
    return (all->config.stress && may_collect()) || is_due(all, false) || has_upkeep(all, false);
}

static void count_candidates(struct regions *all)
{
    size_t count = 0;
    size_t garbage = 0;
    for (size_t eighths = 0; eighths < CANDIDATE_EIGHTHS; eighths++) {
        for (struct region *each = all->old[false][eighths]; each; each = each->next)
            each->stuck = false;
        for (struct region *each = all->old[true][eighths]; each; each = each->next) {
            each->stuck = false;
            count++;
            garbage += region_granules(all) - each->live;
        }
    }
    bool worthwhile = garbage >= lull_core->capacity / WORTHWHILE_FRACTION && count > 1;
    all->candidates = worthwhile ? count : 0;
    all->share =
        lull_divide(count + all->config.mixed_collections - 1, all->config.mixed_collections);
    all->choosing = false;
    lull_regions_charge(all, count);
}

static void do_upkeep(struct regions *all, size_t budget)
{
    size_t work = 0;
    while (work < budget && lull_region_settle_next(all))
        work += REGION_WORK + region_granules(all) / 16;
    if (!work && all->choosing)
        count_candidates(all);
    else if (!work)
        work = lull_refine(all, budget);
    lull_regions_charge(all, work);
}

/* Emptiest first. One that would not fit even alone is given up until the next cycle. */
static void add_candidates(struct collection *collection, struct regions *all)
{
    size_t spare = spare_budget(collection->budget, all->costs.roots);
    size_t eden_eighths = min_of(lull_divide(all->eden_used * 4, all->eden_size), 6);
    size_t room = spare / 8 * (6 - eden_eighths);
    size_t share = all->candidates ? all->share : 1;
    for (struct region *region; share && (region = next_candidate(all)); share--) {
        size_t cost = lull_costs_of(all, region);
        bool hopeless = cost > spare / 2;
        if (!hopeless && collection->old_work + cost > room)
            break;
        all->candidates -= region->movable;
        if (hopeless)
            lull_region_move(region, &all->old[region->movable][FULL]);
        else if (lull_collection_add(collection, region))
            collection->old_work += cost;
    }
    if (!emptiest(all, true, CANDIDATE_EIGHTHS))
        all->candidates = 0;
}

static void add_all_movable(struct collection *collection, struct regions *all)
{
    lull_cursor_move(all, &all->promoting, NULL, false);
    for (size_t eighths = 0; eighths < EIGHTHS; eighths++) {
        for (struct region *next, *each = all->old[true][eighths]; each; each = next) {
            next = each->next;
            lull_collection_add(collection, each);
        }
    }
    all->candidates = 0;
}

static lull_status collect_regions(struct core *core, struct regions *all)
{
    uint64_t began = lull_port_clock();
    size_t eden_used = all->eden_used;
    struct collection collection;
    lull_collection_begin(&collection, all, all->config.stress ? NO_LIMIT : all->costs.budget);
    if (all->config.stress && core->phase == LULL_RESTING)
        add_all_movable(&collection, all);
    if (!needs_refining(all))
        add_candidates(&collection, all);

    lull_status status = LULL_OK;
    bool finished = lull_collection_finish(&collection, &status);
    uint64_t time = lull_port_clock() - began;
    if (!all->config.stress)
        lull_costs_learn(&collection, eden_used, time, finished);
    lull_regions_charge(all, collection.scan.work);
    all->counters.abandoned += !finished;
    ++*(collection.old_regions ? &all->counters.mixed_collections
                               : &all->counters.young_collections);
    if (time > all->counters.longest_pause)
        all->counters.longest_pause = time;
    announce(core, collection.old_regions ? LULL_MIXED_COLLECTED : LULL_YOUNG_COLLECTED, 0);

    all->starved[0] = all->starved[1] = false;
    all->allocation_pays = all->idle_work == core->counters.idle_work;
    all->idle_work = core->counters.idle_work;
    if (core->phase == LULL_RESTING && core->free < marking_level(all) && !all->config.stress)
        lull_cycle_begin();
    return status;
}

/* False if there was nothing to do. */
static bool tend(struct core *core, struct regions *all, bool in_idle)
{
    uint64_t before = all->counters.work;
    if (is_due(all, in_idle) || (!in_idle && all->config.stress && may_collect()))
        collect_regions(core, all);
    else if (has_upkeep(all, in_idle))
        do_upkeep(all, in_idle ? core->config.slice_work : all->costs.budget / 4);
    else
        return false;
    if (in_idle) {
        core->counters.idle_work += all->counters.work - before;
        all->idle_work += all->counters.work - before;
    }
    return true;
}

static bool collect_on_request(struct core *core, struct regions *all, struct run *run)
{
    if (core->inhibitions) {
        run->status = LULL_INHIBITED;
        return false;
    }
    if (core->phase == LULL_CLEARING) {
        lull_cycle_slice();
        return true;
    }
    if (core->phase == LULL_RESTING && (all->choosing || has_changed_regions(all))) {
        do_upkeep(all, all->costs.budget / 4);
        return true;
    }
    /* Other threads may dirty cards as fast as this cleans them, so it counts its turns. */
    if (next_candidate(all) && needs_refining(all) && run->ends_at++ < cards_in(all, DIRTY) * 64) {
        do_upkeep(all, all->costs.budget / 4);
        return true;
    }
    run->status = collect_regions(core, all);
    return false;
}

static bool do_own_job(struct core *core, struct regions *all, struct run *run)
{
    if (run->job == COLLECT_YOUNG)
        return collect_on_request(core, all, run);
    if (run->job == COMPACT)
        lull_compact(all);
    else
        tend(core, all, false);
    return false;
}

bool lull_regions_do_job(struct core *core, struct run *run)
{
    struct regions *all = the_regions();
    bool own = run->job >= TEND_REGIONS && run->job <= COMPACT;
    bool more;
    if (run->job >= IDLE)
        lull_policy_update(all);

    if (own && !run->scanning_self) {
        more = do_own_job(core, all, run);
    } else if (run->job >= IDLE && !run->scanning_self && !core->chores && tend(core, all, true)) {
        more = true;
    } else {
        more = (!own || core->phase == LULL_MARKING) && lull_do_job(core, run);
        lull_policy_update(all);
        return more || (run->job >= IDLE && all->seam.has_work);
    }
    lull_policy_update(all);
    return own ? more : lull_has_work(core);
}

lull_status lull_collect_young(void)
{
    lull_status status = lull_regions_check();
    return status == LULL_OK ? lull_report(lull_run(COLLECT_YOUNG)) : status;
}
