/* Regions on their way from the pool and back, and the lists that they are in meanwhile. */
#include "../../heap/buffer.h"
#include "collection.h"

void lull_region_move(struct region *region, struct region **list)
{
    ASSERT_LOCKED();
    if (region->link && (*region->link = region->next))
        region->next->link = region->link;
    if ((region->link = list)) {
        if ((region->next = *list))
            region->next->link = &region->next;
        *list = region;
    }
}

/* Only a free block shorter than two regions can fail to hold an aligned one, so the thorough
 * search is rare. */
static granule take_aligned(const struct regions *all, struct bank *bank)
{
    struct request request;
    request_init(&request, region_granules(all), NO_OBJECT);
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
    ASSERT_LOCKED();
    struct zone *zone = all->zones;
    granule start = 0;
    while (zone &&
           (zone->bank->use == LULL_BANK_CLOSED || !(start = take_aligned(all, zone->bank))))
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
    lull_bitset_remove(&zone->unowned, region_number(all, region));
    lull_region_move(region, is_young(region) ? &all->young : &all->old[movable][FULL]);
    lull_block_split(zone->bank, start, start + 1, region_end(all, region));
    return region;
}

/* The region is empty, and its one free block is in no list. */
static void give_back(struct regions *all, struct region *region)
{
    struct bank *bank = region->zone->bank;
    granule start = region->start;
    lull_region_move(region, NULL);
    lull_bitset_add(&region->zone->unowned, region_number(all, region));

    region->standing = UNOWNED;
    region->role = LULL_ROLE_FREE;
    lull_marks_return(bank, start, bit_of(start + 1), 0);
    set_owner(bank, start, POOL_OWNER);
    block_index(bank, start, region_end(all, region));
    lull_release(bank, start);
}

void lull_region_recycle(struct bank *bank, granule start, granule end)
{
    ASSERT_LOCKED();
    struct regions *all = the_regions();
    struct region *region = region_at(all, start);
    if (!region->busy && end - start == region_granules(all) - 1) {
        give_back(all, region);
        return;
    }
    lull_list(bank, start, end);
    if (!region->busy && region->role == LULL_ROLE_OLD)
        set_add(&region->zone->changed, region_number(all, region));
}

/* The default heap's buffers count as used, since other CPUs may be changing them. */
static bool is_free_in_region(const struct bank *bank, granule start)
{
    return owner_of(bank, start) == REGION_OWNER ? lull_block_is_unused(bank, start)
                                                 : block_is_free(bank, start);
}

size_t lull_granules_in_use(const struct bank *bank, granule from, granule to)
{
    from = max_of(from, bank->floor);
    to = min_of(to, bank->end);
    if (from >= to)
        return 0;
    granule first = lull_block_around_any(bank, from);

    size_t used = to - from;
    if (first < from && is_free_in_region(bank, first))
        used -= min_of(block_end(bank, first), to) - from;
    for (granule at = touched_from(bank, row_start(from)); at < to; at = next_row(bank, at)) {
        for (word starts = row_non_objects(row_of(bank, at)); starts; starts &= starts - 1) {
            granule block = at + lowest_bit(starts);
            if (block >= from && block < to && is_free_in_region(bank, block))
                used -= min_of(block_end(bank, block), to) - block;
        }
    }
    return used;
}

void lull_region_relist(struct regions *all, struct region *region, bool exhausted)
{
    ASSERT_LOCKED();
    struct bank *bank = region->zone->bank;
    granule first = region->start + 1;
    granule end = region_end(all, region);
    region->busy = false;
    if (block_is_free(bank, first) && block_end(bank, first) == end) {
        lull_unlist(bank, first, end);
        give_back(all, region);
    } else if (region->role == LULL_ROLE_OLD) {
        region->live = exhausted ? region->live : (uint32_t)lull_granules_in_use(bank, first, end);
        size_t eighths = exhausted ? FULL : (size_t)region->live * EIGHTHS >> all->shift;
        lull_region_move(region, &all->old[region->movable][eighths]);
    }
}

bool lull_region_relist_next(struct regions *all)
{
    ASSERT_LOCKED();
    struct zone *zone = all->zones;
    while (zone && bitset_is_empty(&zone->changed))
        zone = zone->next;
    if (!zone)
        return false;
    size_t number = lull_bitset_next(&zone->changed, 0);
    lull_bitset_remove(&zone->changed, number);
    struct region *region = &zone->regions[number];
    if (region->role == LULL_ROLE_OLD && !region->busy)
        lull_region_relist(all, region, false);
    return true;
}
