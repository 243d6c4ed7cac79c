/* Finding what is alive in the collected regions, and what must stay where it is. */
#include "../smp/hooks.h"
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
    if (!chunk_is_object(bank, start) && !(start = object_around(bank, start)))
        return;
    collection->hits++;
    struct row *row = row_of(bank, start);
    if (!(row->black & bit_of(start))) {
        if (awaits_sweep(bank, start))
            return;
        plane_set(&row->black, bit_of(start));
        region->live += (uint32_t)(chunk_end(bank, start) - start);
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
    reach(collection, region, at, pins);
}

static void reach_value(struct scan *scan, any_word *slot, word value, struct region *target)
{
    reach((struct collection *)scan, target, granule_of(value), scan->guessing || !slot);
}

/* One that counts as data is still being made. */
static void scan_reached(struct collection *collection, const struct bank *bank, granule start)
{
    if (chunk_kind(bank, start) == TYPED)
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

/* The card is all that a handler could say, so everything in it lives. */
static void reach_wanted(struct collection *collection, const struct card *card)
{
    struct region *region = region_at(collection->scan.all, card->start);
    for (granule at = card->start; at < card->start + CARD_GRANULES; at++) {
        if (chunk_is_object(card->zone->bank, at))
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

/* Roots cost the same however little is collected, so giving up would not help with them. */
static bool trace_guessed_roots(struct collection *collection, lull_status *why)
{
    size_t before = collection->scan.work;
    bool sound = lull_scan_guessed_roots(&collection->scan, why);
    collection->root_work += collection->scan.work - before;
    return sound;
}

/* Handlers that call lull_handler_ran spoil the round, which is how the trace hears of them. */
static bool take_spoilt(bool *ever)
{
    struct round *round = &lull_core->round;
    word saved = mask();
    bool spoilt = round->spoilt;
    if (spoilt)
        round->spoilt = false;
    unmask(saved);
    *ever |= spoilt;
    return spoilt;
}

/* The test and the change are one step, or a handler could store a pointer between them. One on
 * another CPU may have taken a pointer from behind the trace, and must first reach its barrier. */
static bool try_to_end_trace(struct regions *all)
{
    lull_smp_confirm();
    word saved = mask();
    all->tracing = cards_in(all, WANTED) || lull_core->round.spoilt;
    unmask(saved);
    return !all->tracing;
}

/* Handlers without the barrier are held off only once one has run, as in a forced round. */
static bool trace_to_the_end(struct collection *collection, bool *spoilt, lull_status *why)
{
    unsigned rescans = 0;
    bool ended = false;
    while (rescans <= MOST_RESCANS && drain(collection) &&
           !(ended = try_to_end_trace(collection->scan.all))) {
        if (!lull_core->round.spoilt)
            continue;
        if (!rescans++)
            hold_handlers();
        take_spoilt(spoilt);
        collection->limit -= collection->root_work;
        trace_guessed_roots(collection, why);
        collection->limit += collection->root_work;
    }
    if (rescans)
        release_handlers();
    return ended;
}

/* The update will cost a little more than this does. */
static size_t trace_limit(const struct collection *collection)
{
    size_t budget = spare_budget(collection->budget, collection->root_work);
    return collection->scan.work + (budget - min_of(collection->reclaim_work, budget / 2)) * 3 / 8;
}

bool lull_collection_trace(struct collection *collection, lull_status *why)
{
    struct scan *scan = &collection->scan;
    bool spoilt = false;
    scan->visit = reach_value;
    scan->least = COLLECTED;
    collection->top = scan->all->stack;
    take_spoilt(&spoilt);
    scan->all->tracing = true;
    compiler_fence(); /* a handler that moves a pointer behind the scan must see that */
    cpu_fence();

    bool ended = trace_guessed_roots(collection, why);
    if (ended) {
        size_t before = scan->work;
        lull_scan_exact_roots(scan);
        lull_marks_scan(collection);
        collection->root_work += scan->work - before;
        collection->limit = trace_limit(collection);
        for (struct region *each = collection->regions; each; each = each->next) {
            if (scan->work <= collection->limit)
                lull_notes_keep(collection, each);
        }
        ended = trace_cards(collection) && trace_to_the_end(collection, &spoilt, why);
    }

    scan->all->tracing = false;
    for (struct card card;
         take_card(collection, &card, PENDING) || take_card(collection, &card, WANTED);)
        continue;
    if (spoilt)
        lull_core->round.spoilt = true;
    return ended;
}
