/* Cards and remembered sets: where the pointers into a region may lie.
 *
 * The invariant between collections, for a slot of a typed object that points into an owned region
 * other than its own: either the slot is in a young region; or the target is young, and the slot's
 * card is in TO_YOUNG; or the target is old, and the card is in DIRTY or in the target's remembered
 * set. The exception is a store whose barrier has yet to run. Its value is in a register, which
 * keeps the target alive and pinned. */
#ifndef LULL_PLAN_GENERATIONAL_CARDS_H
#define LULL_PLAN_GENERATIONAL_CARDS_H

#include "state.h"

/* Fewer are not worth asking for idle time. */
enum {
    DIRTY_CARDS_FOR_IDLE = 16
};

/* These bitsets start out as zeros and are never cleared, so a leaf can be read on its own. */
static inline word *set_leaf(const struct bitset *set, size_t number)
{
    return &set->tree[set->first_leaf + number / WORD_BITS];
}

static inline bool set_has(const struct bitset *set, size_t number)
{
    return ACQUIRE(*set_leaf(set, number)) >> number % WORD_BITS & 1;
}

static inline void set_add(struct bitset *set, size_t number)
{
    word *leaf = set_leaf(set, number);
    if (*leaf)
        RELEASE(*leaf, *leaf | (word)1 << number % WORD_BITS);
    else
        lull_bitset_add(set, number);
}

static inline size_t card_number(const struct zone *zone, granule at)
{
    return (at - zone->first) / CARD_GRANULES;
}

static inline granule card_start(const struct zone *zone, size_t number)
{
    return zone->first + number * CARD_GRANULES;
}

static inline bool card_is(const struct zone *zone, enum card_set set, granule at)
{
    return set_has(&zone->cards[set], card_number(zone, at));
}

/* Needs the mask. The barrier calls it, in handlers too. */
static inline void card_put(struct regions *all, struct zone *zone, enum card_set set, granule at)
{
    if (!card_is(zone, set, at)) {
        set_add(&zone->cards[set], card_number(zone, at));
        RELEASE(all->cards[set], all->cards[set] + 1);
    }
}

/* These mask for one card, or one word of cards, at a time. */
void lull_card_add(struct zone *zone, enum card_set set, granule at);
void lull_card_remove(struct zone *zone, enum card_set set, granule at);
void lull_cards_add(struct zone *zone, enum card_set set, granule from, granule to);

/* Adds the cards of one set to another. With `empties`, takes them out of the first. */
void lull_cards_copy(enum card_set from, enum card_set to, bool empties);

/* A place in a pass through a set, in all zones. */
struct card {
    struct zone *zone;
    granule start; /* 0 before the first */
};

static inline void card_rewind(struct card *card, const struct regions *all)
{
    card->zone = all->zones;
    card->start = 0;
}

bool lull_card_next(struct card *card, enum card_set set);

/* Records that a slot outside the young regions points into an owned region. */
void lull_remember(struct regions *all, const any_word *slot, struct region *target);

/* Refines dirty cards for about this much work, and returns how much it did. */
size_t lull_refine(struct regions *all, size_t budget);

/* HOOK_STORED and HOOK_BARRIER_LOST. */
bool lull_regions_stored(struct extension *self, void *event);
bool lull_regions_barrier_lost(struct extension *self, void *address);

/* Remembered sets, in remembered.c. */

static inline uint32_t *entries_of(const struct regions *all, const struct region *region)
{
    return region->zone->remembered + region_number(all, region) * all->capacity;
}

void lull_remembered_add(struct regions *all, struct region *region, size_t card);

/* About how many cards the set stands for. */
size_t lull_remembered_cards(const struct regions *all, const struct region *region);

/* Empties the remembered set into a set of cards. */
void lull_remembered_spill(struct regions *all, struct region *region, enum card_set set);

#endif
