/* Redirects references to the copies, and records them in the sets that the new roles call for. */
#include "collection.h"

/* Leaves the slot alone if a handler has stored into it since it was read. Keeps a tag in its low
 * bits. */
static void add_unless_changed(any_word *slot, word value, word distance)
{
    word saved = mask_local();
    word now = ACQUIRE(*slot);
    if (granule_of(now) == granule_of(value))
        replace_if_still(slot, now, now + distance);
    unmask_local(saved);
}

static struct region *follow(struct scan *scan, any_word *slot, word value, struct region *target)
{
    if (!target->forwarded || scan->ambiguous)
        return target;
    const struct bank *bank = target->zone->bank;
    granule start = granule_of(value);
    if (!block_is_object(bank, start) && !(start = object_around(bank, start)))
        return target;
    granule copy = copy_of(bank, start);
    if (!copy)
        return target;

    add_unless_changed(slot, value, (copy - start) * GRANULE_BYTES);
    scan->work += REFERENCE_WORK;
    return region_at(scan->all, copy);
}

static void update_slot(struct scan *scan, any_word *slot, word value, struct region *target)
{
    follow(scan, slot, value, target);
}

static void update_and_remember(struct scan *scan, any_word *slot, word value,
                                struct region *target)
{
    lull_remember(scan->all, slot, follow(scan, slot, value, target));
}

static void update_cards(struct collection *collection)
{
    struct scan *scan = &collection->scan;
    size_t before = scan->work;
    struct card card;
    scan->visit = update_and_remember;
    for (card_rewind(&card, scan->all); lull_card_next(&card, TO_YOUNG);) {
        if (region_in(scan->all, card.zone, card.start)->standing != COLLECTED) {
            lull_card_remove(card.zone, TO_YOUNG, card.start);
            lull_scan_card(scan, &card);
        }
        scan->work += CARD_WORK;
    }
    collection->card_work += scan->work - before;
}

/* What a young object points to need not be remembered. */
static void update_object(struct collection *collection, const struct region *home, granule start)
{
    struct scan *scan = &collection->scan;
    const struct bank *bank = home->zone->bank;
    if ((is_young(home) && !collection->copied) || block_kind(bank, start) != TYPED)
        return;
    scan->least = is_young(home) ? COLLECTED : OWNED;
    scan->visit = is_young(home) ? update_slot : update_and_remember;
    lull_scan_object(scan, bank, start);
    scan->work += HOLDER_WORK;
}

static void update_survivors(struct collection *collection, const struct region *region)
{
    const struct regions *all = collection->scan.all;
    const struct bank *bank = region->zone->bank;
    for (granule at = region->start; at < region_end(all, region); at += ROW_GRANULES) {
        for (word due = row_reached(row_of(bank, at)); due; due &= due - 1) {
            granule start = at + lowest_bit(due);
            granule copy = region->forwarded ? copy_of(bank, start) : 0;
            update_object(collection, copy ? region_at(all, copy) : region, copy ? copy : start);
        }
        collection->scan.work++;
    }
}

void lull_collection_update(struct collection *collection)
{
    ASSERT_LOCKED();
    struct scan *scan = &collection->scan;
    if (!collection->copied && !collection->promoted && !collection->old_regions)
        return;
    scan->least = COLLECTED;
    if (collection->copied) {
        size_t before = scan->work;
        scan->visit = update_slot;
        lull_scan_exact_roots(scan);
        lull_marks_scan(collection);
        collection->root_work += scan->work - before;
    }
    update_cards(collection);
    for (const struct region *each = collection->regions; each; each = each->next) {
        if (each->live || each->forwarded)
            update_survivors(collection, each);
    }
}
