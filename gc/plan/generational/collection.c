/* The course of a collection. */
#include "collection.h"
#include "../incremental/termination.h"
#include "../incremental/world.h"

static bool has_immortals(const struct regions *all, const struct region *region)
{
    struct immortals found;
    for (granule at = region_end(all, region); is_hooked(HOOK_IMMORTALS) && at != region->start;) {
        at -= ROW_GRANULES;
        if (find_immortals(&found, region->zone->bank, at, false) && found.starts)
            return true;
    }
    return false;
}

/* Promotes in place. Nothing is known of what the region points to, so all its cards become
 * dirty. */
static void make_old(struct regions *all, struct region *region)
{
    region->role = LULL_ROLE_OLD;
    lull_cards_add(region->zone, DIRTY, region->start, region_end(all, region));
    lull_region_move(region, &all->old[region->movable][FULL]);
}

bool lull_collection_add(struct collection *collection, struct region *region)
{
    ASSERT_LOCKED();
    struct regions *all = collection->scan.all;
    if (has_immortals(all, region)) {
        if (is_young(region)) {
            make_old(all, region);
            lull_cards_add(region->zone, TO_YOUNG, region->start, region_end(all, region));
        }
        lull_region_move(region, &all->old[region->movable][FULL]);
        region->stuck = true;
        return false;
    }
    if (!is_young(region)) {
        if (!collection->old_regions++)
            lull_cards_copy(DIRTY, TO_YOUNG, false);
        lull_remembered_spill(all, region, TO_YOUNG);
        collection->scan.work += REGION_WORK + all->capacity / 2;
    }
    lull_region_move(region, &collection->regions);
    region->standing = COLLECTED;
    region->busy = true;
    region->live = region->entries = 0;

    size_t rows = region_granules(all) / ROW_GRANULES;
    collection->reclaim_work += REGION_WORK + REGION_ROW_WORK * rows;
    collection->scan.work += STEP_WORK;
    if (lull_cycle.phase != LULL_RESTING) {
        for (granule at = region->start; at < region_end(all, region); at += ROW_GRANULES)
            lull_marks_borrow(collection, region->zone->bank, at);
        collection->scan.work += REGION_ROW_WORK * rows;
    }
    return true;
}

void lull_collection_begin(struct collection *collection, struct regions *all, size_t budget)
{
    ASSERT_LOCKED();
    all->moving = true; /* each CPU has seen this by the time that it has stopped */
    compiler_fence();
    lull_world_stop();
    if (!is_promised(LULL_HANDLERS_HIDE_NO_POINTERS))
        lull_masked_round_begin();
    scan_init(&collection->scan, all, COLLECTED, NULL);
    collection->scan.work = 3 * REGION_WORK;
    collection->regions = NULL;
    collection->budget = budget;
    collection->compacts = collection->in_vain = collection->near_limit = false;
    collection->saw_white = collection->short_of_room = collection->short_of_time = false;
    collection->old_regions = collection->old_work = collection->reclaim_work = 0;
    compiler_fence(); /* or these become a call to memset */
    collection->root_work = collection->cards = collection->card_work = 0;
    compiler_fence();
    collection->reached = collection->copied = collection->promoted = 0;

    collection->last[0] = all->allocating[0].region;
    collection->last[1] = all->allocating[1].region;
    lull_allocation_stop(all);
    for (struct region *region;
         (region = all->young ? all->young : all->spare[!all->spare[0]]) != NULL;)
        lull_collection_add(collection, region);
}

static void end_collection(struct collection *collection)
{
    struct regions *all = collection->scan.all;
    lull_marks_end(collection);
    compiler_fence(); /* the roles are final before the barrier trusts them again */
    all->moving = false;
    all->eden_used = 0;
    all->counters.copied += collection->copied * GRANULE_BYTES;
    all->counters.promoted += collection->promoted * GRANULE_BYTES;
    all->counters.short_of_room += collection->short_of_room;
    if (lull_termination.masked)
        lull_masked_round_end();
    lull_world_resume();
}

void lull_collection_abandon(struct collection *collection)
{
    ASSERT_LOCKED();
    struct regions *all = collection->scan.all;
    for (struct region *region; (region = collection->regions);) {
        struct bank *bank = region->zone->bank;
        for (granule at = region->start; region->live && at < region_end(all, region);
             at += ROW_GRANULES) {
            if (row_reached(row_of(bank, at)))
                lull_marks_return(bank, at, 0, 0);
        }
        make_old(all, region);
        set_add(&region->zone->changed, region_number(all, region));
        region->standing = OWNED;
        region->busy = false;
        region->entries = 0;
    }
    lull_cards_copy(TO_YOUNG, DIRTY, true);
    collection->scan.work += collection->reclaim_work / 2;
    collection->promoted = all->eden_used;
    /* Allocation goes on in the regions that it was in, or each abandoned collection would waste
     * their free blocks. */
    for (size_t movable = 0; movable < 2; movable++) {
        struct region *last = collection->last[movable];
        if (last && last->standing == OWNED)
            lull_cursor_move(all, &all->allocating[movable], last, false);
    }
    end_collection(collection);
}

/* Adds up what was reached. One pin is enough to break the run of regions that a compaction
 * needs. */
static void tally_trace(struct collection *collection)
{
    for (struct region *each = collection->regions; each; each = each->next) {
        collection->reached += each->live;
        if (collection->compacts && each->entries) {
            each->stuck = true;
            collection->in_vain = true;
        }
    }
}

static void list_again(struct regions *all, struct region *region)
{
    if (is_young(region)) {
        lull_region_move(region,
                         is_sparse(all, region) ? &all->spare[region->movable] : &all->young);
    } else {
        size_t eighths = (size_t)region->live * EIGHTHS >> all->shift;
        lull_region_move(region, &all->old[region->movable][eighths]);
    }
}

bool lull_collection_finish(struct collection *collection, lull_status *why)
{
    ASSERT_LOCKED();
    if (!lull_collection_trace(collection, why)) {
        lull_collection_abandon(collection);
        return false;
    }
    DEBUG_HOOK(lull_debug_check_cards());
    tally_trace(collection);
    lull_collection_evacuate(collection);
    lull_collection_update(collection);
    for (struct region *region; (region = collection->regions);) {
        list_again(collection->scan.all, region);
        lull_collection_reclaim(collection, region);
    }
    end_collection(collection);
    return true;
}
