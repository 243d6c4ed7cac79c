/* Objects that are rooted or pinned, or have a weak handle, a finalizer or an entry in a weak
 * table. A collection keeps them all, and leaves it to a cycle to find them dead. */
#include "../lifetime/notes.h"
#include "collection.h"

void lull_regions_noted(struct feature *feature, granule object)
{
    struct regions *all = the_regions();
    struct region *region = region_at(all, object);
    if (!region || region->standing == UNOWNED)
        return;
    struct feature **known = all->features;
    while (*known && *known != feature)
        known++;
    *known = feature;
    lull_card_add(region->zone, NOTED, object);
}

static bool keep_if_noted(struct collection *collection, struct region *region, granule start)
{
    bool noted = false;
    for (struct feature **each = collection->scan.all->features; *each; each++) {
        collection->scan.work += SEARCH_WORK / 2;
        if (lull_note_find(*each, NULL, start)) {
            lull_reach(collection, region, start, (*each)->extension.holds);
            noted = true;
        }
    }
    return noted;
}

static void keep_card(struct collection *collection, struct region *region, granule start)
{
    bool noted = false;
    for (granule at = start; at < start + CARD_GRANULES; at++) {
        if (chunk_is_object(region->zone->bank, at))
            noted |= keep_if_noted(collection, region, at);
    }
    if (!noted)
        lull_card_remove(region->zone, NOTED, start);
    collection->scan.work += CARD_GRANULES;
}

void lull_notes_keep(struct collection *collection, struct region *region)
{
    const struct regions *all = collection->scan.all;
    const struct zone *zone = region->zone;
    size_t end = card_number(zone, region_end(all, region));
    for (size_t number = card_number(zone, region->start);
         cards_in(all, NOTED) && (number = lull_rowset_next(&zone->cards[NOTED], number)) < end;
         number++)
        keep_card(collection, region, card_start(zone, number));
}

static void index_under(struct feature *feature, struct note *note, granule object)
{
    struct search search;
    lull_search_begin(&search, feature, object);
    while (lull_search_next(&search))
        continue;
    note->children[0] = note->children[1] = NULL;
    note->object = object;
    *search.link = note;
}

void lull_notes_follow(struct regions *all, struct zone *zone, granule start, granule copy)
{
    if (!card_is(zone, NOTED, start))
        return;
    for (struct feature **each = all->features; *each; each++) {
        for (struct note *note; (note = lull_note_find(*each, NULL, start));) {
            lull_note_unindex(*each, note);
            index_under(*each, note, copy);
            lull_card_add(zone_at(all, copy), NOTED, copy);
        }
    }
}
