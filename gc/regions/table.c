/* Regions on their way from the pool and back, and the lists that they are in meanwhile. */
#include "collection.h"

void lull_region_move(struct region *region, struct region **list)
{
    if (region->link && (*region->link = region->next))
        region->next->link = region->link;
    if ((region->link = list)) {
        if ((region->next = *list))
            region->next->link = &region->next;
        *list = region;
    }
}

/* Only holes of less than two regions can fail to hold one, so looking at them all is rare. */
static granule take_aligned(const struct regions *all, struct bank *bank)
{
    struct request request;
    request_init(&request, region_granules(all), HOLE);
    request.alignment = request.granules;
    request.owner = REGION_OWNER;
    request.only = bank;
    for (;;) {
        granule start = lull_take_from_pool(&request);
        if (start || (request.why != LULL_OK && request.thorough))
            return start;
        request.thorough |= request.why != LULL_OK;
    }
}

struct region *lull_region_take(struct regions *all, enum lull_role role, bool movable)
{
    struct zone *zone = all->zones;
    granule start = 0;
    while (zone && !(start = take_aligned(all, zone->bank)))
        zone = zone->next;
    if (!zone)
        return NULL;

    struct region *region = region_at(all, start);
    region->zone = zone;
    region->start = start;
    region->live = region->entries = 0;
    region->role = (uint8_t)role;
    region->age = 0;
    region->movable = movable;
    region->coarse = region->forwarded = region->stuck = false;
    region->busy = true;
    region->standing = OWNED;
    lull_rowset_remove(&zone->unowned, region_number(all, region));
    lull_region_move(region, is_young(region) ? &all->young : &all->old[movable][FULL]);
    lull_chunk_split(zone->bank, start, start + 1, region_end(all, region));
    return region;
}

/* Its one hole is in no list. */
static void give_back(struct regions *all, struct region *region)
{
    struct bank *bank = region->zone->bank;
    granule start = region->start;
    lull_region_move(region, NULL);
    lull_rowset_add(&region->zone->unowned, region_number(all, region));

    region->standing = UNOWNED;
    region->role = LULL_ROLE_FREE;
    lull_marks_return(bank, start, bit_of(start + 1), 0);
    *owner_of(bank, start) = POOL_OWNER;
    chunk_note(bank, start, region_end(all, region));
    lull_release(bank, start);
}

void lull_region_recycle(struct bank *bank, granule start, granule end)
{
    struct regions *all = the_regions();
    struct region *region = region_at(all, start);
    if (!region->busy && end - start == region_granules(all) - 1) {
        give_back(all, region);
        return;
    }
    lull_list(bank, &all->seam.holes, start, end);
    if (!region->busy && region->role == LULL_ROLE_OLD)
        set_add(&region->zone->changed, region_number(all, region));
}

static bool is_free(const struct bank *bank, granule start)
{
    return chunk_is_listed(bank, start) || is_region_buffer(lull_core->regions, start);
}

/* The hole that covers `from` may start too far back for a search, which finds every object. */
size_t lull_granules_in_use(const struct bank *bank, granule from, granule to)
{
    from = max_of(from, bank->low);
    to = min_of(to, bank->end);
    if (from >= to)
        return 0;
    granule first = lull_chunk_around(bank, from);
    for (granule at = from; !first; first = lull_chunk_around(bank, at))
        at = max_of(at - TILE_GRANULES, bank->low);

    size_t used = to - from;
    if (first < from && is_free(bank, first))
        used -= min_of(chunk_end(bank, first), to) - from;
    for (granule at = row_start(from); at < to; at += ROW_GRANULES) {
        for (word holes = row_holes(row_of(bank, at)); holes; holes &= holes - 1) {
            granule hole = at + lowest_bit(holes);
            if (hole >= from && hole < to && is_free(bank, hole))
                used -= min_of(chunk_end(bank, hole), to) - hole;
        }
    }
    return used;
}

void lull_region_settle(struct regions *all, struct region *region, bool spent)
{
    const struct bank *bank = region->zone->bank;
    granule first = region->start + 1;
    granule end = region_end(all, region);
    region->busy = false;
    if (chunk_is_listed(bank, first) && chunk_end(bank, first) == end) {
        lull_holes_remove(&all->seam.holes, first, end);
        give_back(all, region);
    } else if (region->role == LULL_ROLE_OLD) {
        region->live = spent ? region->live : (uint32_t)lull_granules_in_use(bank, first, end);
        size_t eighths = spent ? FULL : (size_t)region->live * EIGHTHS >> all->shift;
        lull_region_move(region, &all->old[region->movable][eighths]);
    }
}

bool lull_region_settle_next(struct regions *all)
{
    struct zone *zone = all->zones;
    while (zone && rowset_is_empty(&zone->changed))
        zone = zone->next;
    if (!zone)
        return false;
    size_t number = lull_rowset_next(&zone->changed, 0);
    lull_rowset_remove(&zone->changed, number);
    struct region *region = &zone->regions[number];
    if (region->role == LULL_ROLE_OLD && !region->busy)
        lull_region_settle(all, region, false);
    return true;
}
