/* Finding what is alive in the collected regions, and what must stay where it is. */
#include "../incremental/termination.h"
#include "../incremental/world.h"
#include "collection.h"

enum {
    MOST_RESCANS = 8
};

static void add_pin(const struct regions *all, struct region *region, granule start)
{
    if (!region->movable || is_pinned(all, region, start))
        return;
    if (region->entries < all->capacity)
        entries_of(all, region)[region->entries] = (uint32_t)(start - region->start);
    region->entries++;
}

static inline void reach(struct collection *collection, struct region *region, granule start,
                         bool pins)
{
    struct regions *all = collection->scan.all;
    const struct bank *bank = region->zone->bank;
    if (!block_is_object(bank, start) && !(start = object_around(bank, start)))
        return;
    collection->hits++;
    struct row *row = row_of(bank, start);
    if (!(row->black & bit_of(start))) {
        if (awaits_sweep(bank, start))
            return;
        plane_set(&row->black, bit_of(start));
        region->live += (uint32_t)(block_end(bank, start) - start);
        collection->scan.work += REFERENCE_WORK;
        if (collection->top != all->stack + all->stack_entries)
            *collection->top++ = start;
        else
            lull_card_add(region->zone, PENDING, start);
    }
    if (pins)
        add_pin(all, region, start);
}

void lull_reach(struct collection *collection, struct region *region, granule at, bool pins)
{
    ASSERT_LOCKED();
    reach(collection, region, at, pins);
}

static void reach_value(struct scan *scan, any_word *slot, word value, struct region *target)
{
    reach((struct collection *)scan, target, granule_of(value), scan->ambiguous || !slot);
}

/* An object that is still pointer-free is being initialised, and has nothing to scan. */
static void scan_reached(struct collection *collection, const struct bank *bank, granule start)
{
    if (block_kind(bank, start) == TYPED)
        lull_scan_object(&collection->scan, bank, start);
}

static bool take_card(struct collection *collection, struct card *card, enum card_set set)
{
    card_rewind(card, collection->scan.all);
    if (!cards_in(collection->scan.all, set) || !lull_card_next(card, set))
        return false;
    lull_card_remove(card->zone, set, card->start);
    collection->scan.work += CARD_WORK + CARD_GRANULES;
    return true;
}

static void scan_pending(struct collection *collection, const struct card *card)
{
    const struct bank *bank = card->zone->bank;
    for (granule at = card->start; at < card->start + CARD_GRANULES; at++) {
        if (row_reached(row_of(bank, at)) & bit_of(at))
            scan_reached(collection, bank, at);
    }
}

/* The barrier records only the card, so every object in it is kept. */
static void reach_wanted(struct collection *collection, const struct card *card)
{
    struct region *region = region_at(collection->scan.all, card->start);
    for (granule at = card->start; at < card->start + CARD_GRANULES; at++) {
        if (block_is_object(card->zone->bank, at))
            lull_reach(collection, region, at, false);
    }
}

/* False if time is up. */
static bool drain(struct collection *collection)
{
    const struct regions *all = collection->scan.all;
    while (collection->scan.work <= collection->limit) {
        struct card card;
        if (collection->top != all->stack) {
            granule start = *--collection->top;
            scan_reached(collection, zone_at(all, start)->bank, start);
        } else if (take_card(collection, &card, PENDING)) {
            scan_pending(collection, &card);
        } else if (take_card(collection, &card, WANTED)) {
            reach_wanted(collection, &card);
        } else {
            return true;
        }
    }
    return false;
}

/* Leaves in the set only the cards that the update will need. */
static bool trace_cards(struct collection *collection)
{
    struct scan *scan = &collection->scan;
    struct card card;
    for (card_rewind(&card, scan->all); lull_card_next(&card, TO_YOUNG);) {
        size_t before = scan->work;
        collection->hits = 0;
        lull_card_remove(card.zone, TO_YOUNG, card.start);
        if (region_in(scan->all, card.zone, card.start)->standing != COLLECTED)
            lull_scan_card(scan, &card);
        if (collection->hits)
            lull_card_add(card.zone, TO_YOUNG, card.start);
        scan->work += CARD_WORK;
        collection->cards++;
        collection->card_work += scan->work - before;
        if (!drain(collection))
            return false;
    }
    return true;
}

/* Roots cost the same however little is collected, so they do not count towards abandoning it. */
static bool trace_ambiguous_roots(struct collection *collection, lull_status *why)
{
    size_t before = collection->scan.work;
    bool sound = lull_scan_ambiguous_roots(&collection->scan, why);
    collection->root_work += collection->scan.work - before;
    return sound;
}

/* The test and the change are one masked step, or a handler could store a pointer between them. The
 * handshake lets a handler on another CPU that has moved a pointer reach its barrier first. */
static bool try_to_end_trace(struct regions *all)
{
    lull_world_synchronize();
    word saved = mask();
    all->tracing = cards_in(all, WANTED) || lull_changes.by_handler;
    unmask(saved);
    return !all->tracing;
}

/* Handlers that have no barrier are held off only after one has run, as in a forced root rescan. */
static bool trace_to_the_end(struct collection *collection, lull_status *why)
{
    unsigned rescans = 0;
    bool ended = false;
    while (rescans <= MOST_RESCANS && drain(collection) &&
           !(ended = try_to_end_trace(collection->scan.all))) {
        if (!lull_changes.by_handler)
            continue;
        if (!rescans++ && !masks_by_hold())
            lull_world_hold_handlers();
        lull_changes.by_handler = false;
        collection->limit -= collection->root_work;
        trace_ambiguous_roots(collection, why);
        collection->limit += collection->root_work;
    }
    if (rescans && !masks_by_hold())
        lull_world_release_handlers();
    return ended;
}

/* The trace gets 3/8 of what is left, as the update will cost a little more than it does. */
static size_t trace_limit(const struct collection *collection)
{
    size_t budget = spare_budget(collection->budget, collection->root_work);
    return collection->scan.work + (budget - min_of(collection->reclaim_work, budget / 2)) * 3 / 8;
}

bool lull_collection_trace(struct collection *collection, lull_status *why)
{
    ASSERT_LOCKED();
    struct scan *scan = &collection->scan;

    scan->visit = reach_value;
    scan->least = COLLECTED;
    collection->top = scan->all->stack;
    lull_changes.by_handler = false;
    scan->all->tracing = true;
    compiler_fence(); /* `tracing` is set before the scan loads anything */
    cpu_fence();

    bool ended = trace_ambiguous_roots(collection, why);
    if (ended) {
        size_t before = scan->work;
        lull_scan_exact_roots(scan);
        lull_marks_scan(collection);
        collection->root_work += scan->work - before;
        collection->limit = trace_limit(collection);
        /* Wide, as a trace varies, and one that is abandoned promotes all of a large eden. */
        size_t margin = (collection->limit - scan->work) / 4;
        for (struct region *each = collection->regions; each; each = each->next) {
            if (scan->work <= collection->limit)
                lull_records_keep(collection, each);
        }
        ended = trace_cards(collection) && trace_to_the_end(collection, why);
        collection->near_limit = scan->work + margin > collection->limit;
    }

    scan->all->tracing = false;
    for (struct card card;
         take_card(collection, &card, PENDING) || take_card(collection, &card, WANTED);)
        continue;

    return ended;
}
