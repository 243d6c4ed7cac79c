/* Objects with side records: rooted or pinned, or with a weak handle, a finalizer or an entry in a
 * weak table. A collection keeps them all, and only a full cycle finds them dead. */
#include "../../trace/extension.h"
#include "collection.h"

enum {
    LOOK_UP_WORK = 4
};

bool lull_regions_record_added(struct extension *self, void *event)
{
    granule object = ((const struct record_event *)event)->object;
    const struct region *region = region_at((const struct regions *)self, object);
    if (region && region->standing != UNOWNED)
        lull_card_add(region->zone, RECORDED, object);
    return false;
}

static bool keep_if_recorded(struct collection *collection, struct region *region, granule start)
{
    struct record_event query;
    query.object = start;
    query.asked = 0;
    query.found = query.pins = false;
    lull_call_hooks(HOOK_FIND_RECORDS, &query);
    collection->scan.work += query.asked * LOOK_UP_WORK;
    if (query.found)
        lull_reach(collection, region, start, query.pins);
    return query.found;
}

static void keep_card(struct collection *collection, struct region *region, granule start)
{
    bool any = false;
    for (granule at = start; at < start + CARD_GRANULES; at++) {
        if (block_is_object(region->zone->bank, at))
            any |= keep_if_recorded(collection, region, at);
    }
    if (!any)
        lull_card_remove(region->zone, RECORDED, start);
    collection->scan.work += CARD_GRANULES;
}

void lull_records_keep(struct collection *collection, struct region *region)
{
    ASSERT_LOCKED();
    const struct regions *all = collection->scan.all;
    const struct zone *zone = region->zone;
    size_t end = card_number(zone, region_end(all, region));
    for (size_t number = card_number(zone, region->start);
         cards_in(all, RECORDED) &&
         (number = lull_bitset_next(&zone->cards[RECORDED], number)) < end;
         number++)
        keep_card(collection, region, card_start(zone, number));
}

void lull_records_move(struct regions *all, struct zone *zone, granule start, granule copy)
{
    ASSERT_LOCKED();
    if (!card_is(zone, RECORDED, start))
        return;
    struct record_event move;
    move.object = start;
    move.copy = copy;
    move.found = move.resized = false;
    lull_call_hooks(HOOK_OBJECT_MOVED, &move);
    if (move.found)
        lull_card_add(zone_at(all, copy), RECORDED, copy);
}
