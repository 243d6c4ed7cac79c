/* When to collect regions and which, and the *upkeep* in between: relisting regions, counting the
 * candidates for mixed collections, and refining cards. */
#include "policy.h"
#include "../../sync/context.h"
#include "../incremental/accounts.h"

enum {
    /* Mixed collections take regions that have fewer eighths than this live, */
    CANDIDATE_EIGHTHS = 5,
    /* and only if that would free this fraction of the pool. */
    WORTHWHILE_FRACTION = 64,
    LEAST_EDEN_WHEN_STARVED = 64
};

void lull_regions_charge(struct regions *all, size_t work)
{
    ASSERT_LOCKED();
    all->counters.work += work;
    all->balance -= all->config.stress ? 0 : (intptr_t)work;
    lull_counters()->mark_work += work;
}

size_t lull_eden_limit(const struct regions *all)
{
    size_t size = all->candidates ? all->eden_size / 2 : all->eden_size; /* leave time for them */
    return min_of(size, (lull_pool.free + all->eden_used) / 4 + 1);
}

/* A cycle is due when less than this is free, eden aside: the pool is fuller than the threshold,
 * and a third of what the last cycle left has gone, so a large stable heap is left alone. */
static size_t marking_level(const struct regions *all)
{
    size_t headroom = lull_pacer.headroom;
    if (lull_cycle.config.start_after)
        return headroom - lull_pacer.worthwhile;
    size_t percent =
        (lull_pool.capacity >> 7) + (lull_pool.capacity >> 9) + (lull_pool.capacity >> 12);
    return min_of(headroom - headroom / 4 - headroom / 16,
                  percent * (100 - all->config.mark_threshold));
}

/* Not during clearing, whose hooks may read any dead object. */
static bool may_collect(void)
{
    return !lull_cycle.inhibitions && lull_cycle.phase != LULL_CLEARING;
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
    if (lull_cycle.phase != LULL_RESTING ||
        (all->pretenures && !all->starved[0] && !all->starved[1]))
        return NULL;
    struct region *region = all->starved[false] ? emptiest(all, false, EIGHTHS / 2 - 1) : NULL;
    return region || !all->candidates ? region : emptiest(all, true, CANDIDATE_EIGHTHS);
}

static bool has_changed_regions(const struct regions *all)
{
    for (const struct zone *zone = all->zones; zone; zone = zone->next) {
        if (!bitset_is_empty(&zone->changed))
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
    if (lull_cycle.inhibitions || lull_cycle.phase != LULL_RESTING)
        return false;
    return all->choosing || has_changed_regions(all) ||
           (in_idle && !all->pretenures && cards_in(all, DIRTY) >= DIRTY_CARDS_FOR_IDLE) ||
           (next_candidate(all) && needs_refining(all));
}

static void update_triggers(struct regions *all)
{
    if (all->cycles_seen != lull_cycle.counters.cycles) {
        all->cycles_seen = lull_cycle.counters.cycles;
        all->choosing = true;
    }
    /* Without an eden, cycles are best paced as if there were no regions. */
    if (lull_cycle.phase == LULL_RESTING && !all->pretenures) {
        size_t level = marking_level(all);
        size_t eden = min_of(all->eden_used, level / 2);
        size_t assist_below = min_of(lull_pacer.headroom / 2, level - level / 4);
        pacer_override(level - eden, assist_below - min_of(eden, assist_below / 2));
    }
}

void lull_policy_update(struct regions *all)
{
    ASSERT_LOCKED();
    update_triggers(all);
    if (is_due(all, true) || has_upkeep(all, true))
        want_idle_time();
}

/* Releases the cursors, which would keep the sweep from giving their regions back. Also warns the
 * pacer: cycles are far apart, so all that was allocated since the last may be live, and full of
 * pointers. */
bool lull_regions_cycle_begins(struct extension *self, void *event)
{
    (void)event;
    struct regions *all = (struct regions *)self;
    size_t headroom = lull_pacer.headroom;
    lull_allocation_stop(all);
    lull_cursor_move(all, &all->promoting, NULL, false);
    all->candidates = 0;
    size_t growth = headroom - min_of(lull_pool.free, headroom);
    pacer_expect_more(min_of(growth, SIZE_MAX / 32) * 4);
    return false;
}

/* Young collections keep freeing memory, so the pacer alone might never ask for the mark assists
 * that finish a cycle. */
void lull_policy_count(struct regions *all, size_t granules)
{
    ASSERT_LOCKED();
    if (all->allocation_assists && lull_cycle.phase != LULL_RESTING &&
        lull_pool.free >= lull_pacer.assist_below)
        pacer_add_debt(granules);
    lull_payback_allocated(all, granules);
    lull_policy_update(all);
}

bool lull_policy_has_work(struct regions *all)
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
    bool worthwhile = garbage >= lull_pool.capacity / WORTHWHILE_FRACTION && count > 1;
    all->candidates = worthwhile ? count : 0;
    all->share =
        lull_divide(count + all->config.mixed_collections - 1, all->config.mixed_collections);
    all->choosing = false;
    lull_regions_charge(all, count);
}

static void do_upkeep(struct regions *all, size_t budget)
{
    size_t work = 0;
    while (work < budget && lull_region_relist_next(all))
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

static lull_status collect_regions(struct regions *all)
{
    uint64_t began = lull_port_clock();
    size_t eden_used = all->eden_used;
    struct collection collection;
    lull_collection_begin(&collection, all, all->config.stress ? NO_LIMIT : all->costs.budget);
    if (all->config.stress && lull_cycle.phase == LULL_RESTING)
        add_all_movable(&collection, all);
    if (!needs_refining(all))
        add_candidates(&collection, all);

    lull_status status = LULL_OK;
    bool finished = lull_collection_finish(&collection, &status);
    uint64_t time = lull_port_clock() - began;
    if (!all->config.stress)
        lull_costs_learn(&collection, eden_used, time, finished);
    lull_regions_charge(all, collection.scan.work);
    if (finished)
        lull_payback_reclaimed(all, eden_used - min_of(collection.promoted, eden_used));
    all->counters.abandoned += !finished;
    ++*(collection.old_regions ? &all->counters.mixed_collections
                               : &all->counters.young_collections);
    if (time > all->counters.longest_pause)
        all->counters.longest_pause = time;
    announce(collection.old_regions ? LULL_MIXED_COLLECTED : LULL_YOUNG_COLLECTED);

    all->starved[0] = all->starved[1] = false;
    all->allocation_assists = all->idle_work == lull_counters()->idle_work;
    all->idle_work = lull_counters()->idle_work;
    if (lull_cycle.phase == LULL_RESTING && lull_pool.free < marking_level(all) &&
        !all->config.stress && lull_payback_covers_collection(all))
        lull_cycle_begin();
    return status;
}

static void start_pretenuring(struct regions *all)
{
    struct collection collection;
    lull_collection_begin(&collection, all, NO_LIMIT);
    lull_collection_abandon(&collection);
    lull_regions_charge(all, collection.scan.work);
    all->pretenures = true;
}

/* False if there was nothing to do. */
static bool collect_or_do_upkeep(struct regions *all, bool in_idle)
{
    ASSERT_LOCKED();
    uint64_t before = all->counters.work;
    const bool due = is_due(all, in_idle) || (!in_idle && all->config.stress && may_collect());
    if (due && all->eden_used && !lull_payback_covers_collection(all))
        start_pretenuring(all);
    else if (due)
        collect_regions(all);
    else if (has_upkeep(all, in_idle))
        do_upkeep(all, in_idle ? lull_cycle.config.slice_work : all->costs.budget / 4);
    else
        return false;
    if (in_idle) {
        lull_counters()->idle_work += all->counters.work - before;
        all->idle_work += all->counters.work - before;
    }
    return true;
}

static bool collect_on_request(struct run *run)
{
    struct regions *all = the_regions();
    lull_payback_forgive(all);
    if (lull_cycle.phase == LULL_CLEARING) {
        lull_cycle_slice();
        return true;
    }
    if (lull_cycle.phase == LULL_RESTING && (all->choosing || has_changed_regions(all))) {
        do_upkeep(all, all->costs.budget / 4);
        return true;
    }
    /* Other mutators may dirty cards as fast as this refines them, so the number of pauses is
     * bounded. */
    if (next_candidate(all) && needs_refining(all) && run->goal++ < cards_in(all, DIRTY) * 64) {
        do_upkeep(all, all->costs.budget / 4);
        return true;
    }
    run->status = collect_regions(all);
    return false;
}

bool lull_job_regions(struct run *run)
{
    (void)run;
    collect_or_do_upkeep(the_regions(), false);
    return false;
}

bool lull_regions_idle(struct extension *self, void *event)
{
    (void)event;
    update_triggers((struct regions *)self);
    return collect_or_do_upkeep((struct regions *)self, true);
}

bool lull_regions_pause_ends(struct extension *self, void *event)
{
    (void)event;
    lull_policy_update((struct regions *)self);
    return false;
}

lull_status lull_collect_young(void)
{
    lull_status status = lull_regions_check(lull_check_thread());
    return status == LULL_OK ? lull_report(lull_run_job(collect_on_request, LULL_BY_COLLECT, false))
                             : status;
}
