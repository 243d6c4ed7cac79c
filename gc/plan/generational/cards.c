/* The sets of cards, the barrier that fills them, and the refinement of dirty ones. */
#include "../incremental/pacer.h"
#include "collection.h"

void lull_card_add(struct zone *zone, enum card_set set, granule at)
{
    word saved = mask();
    card_put(the_regions(), zone, set, at);
    unmask(saved);
}

void lull_card_remove(struct zone *zone, enum card_set set, granule at)
{
    word saved = mask();
    if (card_is(zone, set, at)) {
        lull_bitset_remove(&zone->cards[set], card_number(zone, at));
        RELEASE(the_regions()->cards[set], the_regions()->cards[set] - 1);
    }
    unmask(saved);
}

/* Some CPUs have no instruction for this, and there is no libgcc. */
static size_t count_bits(word bits)
{
    bits -= bits >> 1 & UINTPTR_MAX / 3;
    bits = (bits & UINTPTR_MAX / 5) + (bits >> 2 & UINTPTR_MAX / 5);
    return ((bits + (bits >> 4)) & UINTPTR_MAX / 17) * (UINTPTR_MAX / 255) >> (WORD_BITS - 8);
}

/* `bits` are those of the leaf that has card `number`, and are not 0. */
static void add_bits(struct zone *zone, enum card_set set, size_t number, word bits)
{
    word *leaf = set_leaf(&zone->cards[set], number);
    word saved = mask();
    RELEASE(the_regions()->cards[set], the_regions()->cards[set] + count_bits(bits & ~*leaf));
    set_add(&zone->cards[set], round_down(number, WORD_BITS) + lowest_bit(bits));
    RELEASE(*leaf, *leaf | bits);
    unmask(saved);
}

void lull_cards_add(struct zone *zone, enum card_set set, granule from, granule to)
{
    size_t end = card_number(zone, to + CARD_GRANULES - 1);
    for (size_t number = card_number(zone, from); number < end;) {
        size_t count = min_of(end - number, WORD_BITS - number % WORD_BITS);
        add_bits(zone, set, number, UINTPTR_MAX >> (WORD_BITS - count) << number % WORD_BITS);
        number += count;
    }
}

static void remove_bits(struct zone *zone, enum card_set set, size_t member, word bits)
{
    word saved = mask();
    RELEASE(the_regions()->cards[set], the_regions()->cards[set] - count_bits(bits));
    word *leaf = set_leaf(&zone->cards[set], member);
    RELEASE(*leaf, *leaf & (~bits | (word)1 << member % WORD_BITS));
    lull_bitset_remove(&zone->cards[set], member);
    unmask(saved);
}

void lull_cards_copy(enum card_set from, enum card_set to, bool empties)
{
    ASSERT_LOCKED();
    for (struct zone *zone = the_regions()->zones; zone; zone = zone->next) {
        const struct bitset *set = &zone->cards[from];
        for (size_t number = 0; (number = lull_bitset_next(set, number)) != BITSET_NONE;
             number = round_up(number + 1, WORD_BITS)) {
            word bits = ACQUIRE(*set_leaf(set, number));
            add_bits(zone, to, number, bits);
            if (empties)
                remove_bits(zone, from, number, bits);
        }
    }
}

bool lull_card_next(struct card *card, enum card_set set)
{
    for (; card->zone; card->zone = card->zone->next, card->start = 0) {
        size_t from = card->start ? card_number(card->zone, card->start) + 1 : 0;
        size_t number = lull_bitset_next(&card->zone->cards[set], from);
        if (number != BITSET_NONE) {
            /* A zone may start at address 0, but no bank does. */
            card->start = max_of(card_start(card->zone, number), 1);
            return true;
        }
    }
    return false;
}

/* The insertion barrier for a collection's trace: a handler has stored a pointer to an object, and
 * may erase the one through which the trace would have found it. */
static void store_in_collection(struct regions *all, const struct region *region, granule at)
{
    /* Orders the store before the loads below: either this sees `tracing`, or the trace sees the
     * store. It precedes awaits_sweep too, as an object can look dead for a moment while its mark
     * is being borrowed, which happens before the trace. */
    cpu_fence();
    struct bank *bank = region->zone->bank;
    granule start = object_around(bank, at);
    if (!start || RACED(!bank_has(bank, start)) || awaits_sweep(bank, start))
        return;
    lull_marks_shade(bank, start);
    word saved = mask();
    if (all->tracing && region->standing == COLLECTED &&
        !(row_reached(row_of(bank, start)) & bit_of(start)))
        card_put(all, region->zone, WANTED, start);
    unmask(saved);
}

/* The target's role is read in the masked step that acts on it, as a collection may change it. A
 * handler that runs during one cannot know what the roles will be, and marks the card in both
 * sets. */
NOINLINE static void mark_card(const volatile void *slot, word value)
{
    DEBUG_HOOK(lull_debug_check_store(slot, value));
    struct regions *all = the_regions();
    const struct region *target = region_at(all, granule_of(value));
    if (!target || target->standing == UNOWNED)
        return;
    granule at = granule_of((word)slot);
    struct zone *zone = zone_at(all, at);
    const struct region *holder = zone ? region_in(all, zone, at) : target;
    if (UNLIKELY(all->moving))
        store_in_collection(all, target, granule_of(value));
    else if (is_young(holder))
        return;
    if (holder == target)
        return;

    word saved = mask();
    bool unsure = all->moving;
    if (unsure || is_young(target))
        card_put(all, zone, TO_YOUNG, at);
    if (unsure || !is_young(target))
        card_put(all, zone, DIRTY, at);
    if (cards_in(all, DIRTY) >= DIRTY_CARDS_FOR_IDLE && !lull_pacer.idle_work)
        want_idle_time();
    unmask(saved);
}

/* The barrier's filter: most pointers stay within their region, or are NULL. Until the card is
 * marked, the event on the stack pins the value, and lets a detach find the slot. */
bool lull_regions_stored(struct extension *self, void *event)
{
    const struct regions *all = (const struct regions *)self;
    const struct store *store = event;
    word value = (word)store->value;
    const volatile void *slot = store->slot;
    if (DEBUG_BUILD || (value && (granule_of((word)slot ^ value) >> all->shift || all->moving)))
        mark_card(slot, value);
    return false;
}

bool lull_regions_barrier_lost(struct extension *self, void *address)
{
    granule at = granule_of((word)address);
    struct zone *zone = zone_at((struct regions *)self, at);
    if (!zone)
        return false;
    bool took = lock_unless_held();
    granule start = bank_has(zone->bank, at) ? object_around(zone->bank, at) : 0;
    if (start && block_kind(zone->bank, start) == TYPED) {
        lull_cards_add(zone, TO_YOUNG, start, block_end(zone->bank, start));
        lull_cards_add(zone, DIRTY, start, block_end(zone->bank, start));
    }
    unlock_if(took);
    return false;
}

void lull_remember(struct regions *all, const any_word *slot, struct region *target)
{
    ASSERT_LOCKED();
    granule at = granule_of((word)slot);
    if (at - target->start < region_granules(all))
        return;
    struct zone *zone = zone_at(all, at);
    if (!is_young(target))
        lull_remembered_add(all, target, zone->first_card + card_number(zone, at));
    else if (!card_is(zone, TO_YOUNG, at))
        lull_card_add(zone, TO_YOUNG, at);
}

static void refine_slot(struct scan *scan, any_word *slot, word value, struct region *target)
{
    (void)value;
    lull_remember(scan->all, slot, target);
}

/* A card is clean before it is scanned, so a store that the scan misses dirties it again. */
size_t lull_refine(struct regions *all, size_t budget)
{
    ASSERT_LOCKED();
    struct scan scan;
    scan_init(&scan, all, OWNED, refine_slot);
    struct card card;
    card_rewind(&card, all);
    while (scan.work < budget && lull_card_next(&card, DIRTY)) {
        lull_card_remove(card.zone, DIRTY, card.start);
        scan.work += CARD_WORK;
        if (!is_young(region_in(all, card.zone, card.start)))
            lull_scan_card(&scan, &card);
        all->counters.refined_cards++;
    }
    return scan.work;
}
