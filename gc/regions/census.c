/* The role and the live bytes of each region. Those of the pool's regions are worked out from the
 * side table, so the pool need not say when it takes one. */
#include "policy.h"

const char *lull_role_name(enum lull_role role)
{
    static const char *const names[LULL_ROLES] = {
        [LULL_FREE] = "free", [LULL_EDEN] = "eden",           [LULL_SURVIVOR] = "survivor",
        [LULL_OLD] = "old",   [LULL_HUMONGOUS] = "humongous", [LULL_UNMANAGED] = "unmanaged",
    };
    return (size_t)role < LULL_ROLES ? names[role] : "unknown";
}

/* An object that takes over half of a region lies across its middle. */
static enum lull_role role_in_pool(const struct regions *all, const struct bank *bank,
                                   granule start)
{
    size_t half = region_granules(all) / 2;
    granule object = bank_has(bank, start + half) ? object_around(bank, start + half) : 0;
    bool humongous =
        object && chunk_kind(bank, object) == TYPED && chunk_end(bank, object) - object > half;
    return humongous ? LULL_HUMONGOUS : LULL_UNMANAGED;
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
        out->role = live ? role_in_pool(all, zone->bank, start) : LULL_FREE;
    out->age = out->role == LULL_SURVIVOR ? region->age : 0;
    out->movable = owned && region->movable;
    out->coarse = owned && region->coarse;
}

bool lull_regions_describe(granule at, struct lull_region *region)
{
    const struct regions *all = the_regions();
    const struct zone *zone = zone_at(all, at);
    if (zone)
        describe_in(all, zone, round_down(at, region_granules(all)), region);
    return zone;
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

lull_status lull_region_at(const void *address, struct lull_region *region)
{
    lull_status status = region ? lull_regions_check() : lull_report(LULL_BAD_ARGUMENT);
    if (status != LULL_OK)
        return status;
    lull_lock();
    lull_zones_adopt(the_regions());
    bool found =
        lull_bank_around(address) && lull_regions_describe(granule_of((word)address), region);
    lull_unlock();
    return found ? LULL_OK : lull_report(LULL_FOREIGN_POINTER);
}

lull_status lull_get_region_stats(struct lull_region_stats *stats)
{
    lull_status status = stats ? lull_regions_check() : lull_report(LULL_BAD_ARGUMENT);
    if (status != LULL_OK)
        return status;
    lull_lock();
    lull_regions_count(stats);
    lull_unlock();
    return LULL_OK;
}
