/* Compaction, for a request that a full collection has left without room. It looks for the run of
 * free and movable regions that is long enough and has least in it, and empties that. */
#include "../incremental/pacer.h"
#include "../plan.h"
#include "policy.h"

enum {
    MOST_RUNS_TRIED = 16
};

#define IMMOVABLE SIZE_MAX

struct run_of_regions {
    struct zone *zone;
    size_t first;
    size_t count;
    size_t live;
};

static granule numbered_region(const struct regions *all, const struct zone *zone, size_t number)
{
    return zone->first + (number << all->shift);
}

/* What would have to be copied to empty a region, or IMMOVABLE. */
static size_t cost_to_empty(const struct regions *all, const struct zone *zone, size_t number)
{
    const struct region *region = &zone->regions[number];
    if (region->standing != UNOWNED)
        return region->movable && !region->stuck ? region->live + 1 : IMMOVABLE;
    granule start = numbered_region(all, zone, number);
    granule end = start + region_granules(all);
    bool whole = start >= zone->bank->floor && end <= zone->bank->end;
    return whole && !lull_granules_in_use(zone->bank, start, end) ? 0 : IMMOVABLE;
}

static void find_run_in(const struct regions *all, struct zone *zone, struct run_of_regions *best)
{
    size_t length = 0;
    size_t live = 0;
    for (size_t number = 0; number < zone->span >> all->shift; number++) {
        size_t cost = cost_to_empty(all, zone, number);
        if (cost == IMMOVABLE) {
            length = live = 0;
            continue;
        }
        live += cost;
        if (++length > best->count)
            live -= cost_to_empty(all, zone, number - best->count);
        if (length >= best->count && live && live < best->live) {
            best->zone = zone;
            best->first = number + 1 - best->count;
            best->live = live;
        }
    }
}

/* Promotes every young region in place, and relists all. A compaction copies only into old regions,
 * so this makes all free blocks available to it. */
static void make_all_old(struct regions *all)
{
    struct collection collection;
    lull_collection_begin(&collection, all, NO_LIMIT);
    lull_collection_abandon(&collection);
    lull_allocation_stop(all);
    lull_cursor_move(all, &all->promoting, NULL, false);
    for (struct zone *zone = all->zones; zone; zone = zone->next) {
        for (size_t number = 0; number < zone->span >> all->shift; number++) {
            zone->regions[number].stuck = false;
            if (zone->regions[number].standing != UNOWNED)
                lull_region_relist(all, &zone->regions[number], false);
        }
    }
}

/* Adds the run to the collection set, with its free regions, so that no copy lands in one. Others
 * that the pool hands out meanwhile are listed as empty old regions, where promotion finds them. */
static void claim_run(struct collection *collection, const struct run_of_regions *run)
{
    struct regions *all = collection->scan.all;
    struct region *first = &run->zone->regions[run->first];
    for (size_t i = 0; i < run->count; i++) {
        struct region *region;
        while (first[i].standing == UNOWNED &&
               (region = lull_region_take(all, LULL_ROLE_OLD, true))) {
            region->busy = false;
            lull_region_move(region, &all->old[true][0]);
            set_add(&region->zone->changed, region_number(all, region));
        }
        collection->in_vain |=
            first[i].standing == UNOWNED || !lull_collection_add(collection, &first[i]);
    }
}

/* False if another run would do no better. */
static bool empty_run(struct regions *all, const struct run_of_regions *run)
{
    struct collection collection;
    lull_collection_begin(&collection, all, NO_LIMIT);
    collection.compacts = true;
    claim_run(&collection, run);
    lull_status status = LULL_OK;
    bool finished = lull_collection_finish(&collection, &status);
    lull_cursor_move(all, &all->promoting, NULL, false);
    while (lull_region_relist_next(all))
        continue;
    lull_regions_charge(all, collection.scan.work);
    if (finished && !collection.in_vain && !collection.short_of_room && !collection.copied)
        run->zone->regions[run->first].stuck = true;
    return finished && !collection.short_of_room;
}

static bool compact_for(struct regions *all, struct request *request)
{
    size_t slack = request->alignment > region_granules(all) ? request->alignment : 0;
    size_t granules = round_up(request->granules, granule_of(lull_cycle.config.page_size)) + slack;
    struct run_of_regions run;
    run.zone = NULL;
    run.first = 0;
    run.count = (granules + region_granules(all) - 1) >> all->shift;
    for (unsigned tries = 0; tries < MOST_RUNS_TRIED; tries++) {
        run.live = IMMOVABLE;
        for (struct zone *zone = all->zones; zone; zone = zone->next) {
            if (!request->only || request->only == zone->bank)
                find_run_in(all, zone, &run);
        }
        if (run.live == IMMOVABLE)
            break;
        if (!tries) {
            all->counters.compactions++;
            lull_regions_charge(all, lull_refine(all, NO_LIMIT));
        }
        bool hopeful = empty_run(all, &run);
        if (lull_take_fully(request) || !hopeful)
            return request->block;
    }
    return false;
}

static bool compact(struct run *run)
{
    struct regions *all = the_regions();
    struct request *request = run->arg;
    if (lull_cycle.phase != LULL_RESTING)
        return false;
    size_t compactions = all->counters.compactions;
    make_all_old(all);
    request->thorough = true;
    if (!lull_take_fully(request) && !compact_for(all, request)) {
        all->desperate = true;
        lull_take_fully(request);
    }
    if (all->counters.compactions != compactions)
        announce(LULL_COMPACTED);
    lull_pacer_charge();
    return false;
}

/* The lock is held throughout, so that no other thread takes the room, or starts a cycle. */
bool lull_regions_make_room(struct extension *self, void *event)
{
    (void)self;
    struct request *request = event;
    if (request->why != LULL_NO_MEMORY && request->why != LULL_FRAGMENTED)
        return false;
    lull_lock();
    if (request->granules <= lull_pool.free) {
        request->locked = true;
        if (lull_cycle.phase != LULL_RESTING)
            lull_run_for(request, lull_job_collect, LULL_BY_EXHAUSTION);
        lull_run_for(request, compact, LULL_BY_EXHAUSTION);
        request->locked = false;
        request->why = LULL_FRAGMENTED;
    }
    lull_unlock();
    return request->block;
}
