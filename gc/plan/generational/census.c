/* The role and the live bytes of each region. Those of the pool's regions are worked out from the
 * side table, so the pool need not say when it takes one. */
#include "../../sync/context.h"
#include "policy.h"

enum lull_role lull_regions_role(const struct bank *bank, granule block)
{
    const struct regions *all = the_regions();
    const struct region *region = region_at(all, block);
    if (region && region->standing != UNOWNED)
        return (enum lull_role)region->role;
    bool humongous = block_kind(bank, block) == TYPED &&
                     block_end(bank, block) - block > region_granules(all) / 2;
    return humongous ? LULL_ROLE_HUMONGOUS : LULL_ROLE_UNMANAGED;
}

/* An object that takes over half of a region lies across its middle. */
static enum lull_role role_in_pool(const struct regions *all, const struct bank *bank,
                                   granule start)
{
    size_t half = region_granules(all) / 2;
    granule object = bank_has(bank, start + half) ? object_around(bank, start + half) : 0;
    return object ? lull_regions_role(bank, object) : LULL_ROLE_UNMANAGED;
}

static void describe_in(const struct regions *all, const struct zone *zone, granule start,
                        struct lull_region *out)
{
    const struct region *region = region_in(all, zone, start);
    bool owned = region->standing != UNOWNED;
    size_t live = lull_granules_in_use(zone->bank, start + owned, start + region_granules(all));
    out->start = address_of(start);
    out->size = all->config.region_size;
    out->live = live * GRANULE_BYTES;
    if (owned)
        out->role = (enum lull_role)region->role;
    else
        out->role = live ? role_in_pool(all, zone->bank, start) : LULL_ROLE_FREE;
    out->age = out->role == LULL_ROLE_SURVIVOR ? region->age : 0;
    out->movable = owned && region->movable;
    out->coarse = owned && region->coarse;
}

void lull_regions_count(struct lull_region_stats *stats)
{
    const struct regions *all = the_regions();
    for (size_t role = 0; role < LULL_ROLES; role++) {
        stats->regions[role] = stats->live[role] = 0;
        compiler_fence(); /* or the loop becomes a call to memset */
    }
    for (const struct zone *zone = all->zones; zone; zone = zone->next) {
        for (granule at = zone->first; at - zone->first < zone->span; at += region_granules(all)) {
            struct lull_region region;
            describe_in(all, zone, at, &region);
            stats->regions[region.role]++;
            stats->live[region.role] += region.live;
        }
    }
    stats->region_size = all->config.region_size;
    stats->eden_size = lull_eden_limit(all) * GRANULE_BYTES;
    stats->card_bytes = all->card_bytes;
    stats->own_bytes = all->own_bytes;
    copy_bytes(&stats->counters, &all->counters, sizeof stats->counters);
}

lull_status lull_get_region(const void *address, struct lull_region *region)
{
    lull_status status = lull_regions_check(lull_check_reader());
    if (status != LULL_OK)
        return status;
    if (!region)
        return lull_report(LULL_BAD_ARGUMENT);
    bool took = lock_unless_held();
    lull_zones_adopt(the_regions());
    granule at = granule_of((word)address);
    const struct zone *zone = zone_at(the_regions(), at);
    if (zone)
        describe_in(the_regions(), zone, round_down(at, region_granules(the_regions())), region);
    unlock_if(took);
    return zone ? LULL_OK : lull_report(LULL_NOT_IN_HEAP);
}

lull_status lull_get_region_stats(struct lull_region_stats *stats)
{
    lull_status status = lull_regions_check(lull_check_reader());
    if (status != LULL_OK)
        return status;
    if (!stats)
        return lull_report(LULL_BAD_ARGUMENT);
    bool took = lock_unless_held();
    lull_regions_count(stats);
    unlock_if(took);
    return LULL_OK;
}
