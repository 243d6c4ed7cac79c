/* Cards and remembered sets: where the pointers into a region may lie.
 *
 * Between collections, a slot of a typed object that points into another region, an owned one, lies
 * in a young region, or else its card is in TO_YOUNG if the target is young, and in DIRTY or the
 * target's remembered set if it is old. The exception is a store whose barrier has yet to run. Its
 * value is in a register, which keeps the target alive and in place. */
#ifndef LULL_REGIONS_CARDS_H
#define LULL_REGIONS_CARDS_H

#include "state.h"

/* Fewer are not worth waking for. */
enum {
    DIRTY_CARDS_FOR_IDLE = 16
};

/* These rowsets start out as zeros and are never cleared, so a leaf can be read on its own. */
static inline word *set_leaf(const struct rowset *set, size_t number)
{
    return &set->tree[set->first_leaf + number / WORD_BITS];
}

static inline bool set_has(const struct rowset *set, size_t number)
{
    return ACQUIRE(*set_leaf(set, number)) >> number % WORD_BITS & 1;
}

static inline void set_add(struct rowset *set, size_t number)
{
    word *leaf = set_leaf(set, number);
    if (*leaf)
        RELEASE(*leaf, *leaf | (word)1 << number % WORD_BITS);
    else
        lull_rowset_add(set, number);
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

/* Needs the mask. */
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

/* Adds the cards of one set to another. */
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

/* The seam's barrier. */
void lull_regions_stored(const volatile void *slot, word value);
void lull_regions_rewritten(word address);

/* Remembered sets, in remembered.c. */

static inline uint32_t *entries_of(const struct regions *all, const struct region *region)
{
    return region->zone->remembered + region_number(all, region) * all->capacity;
}

void lull_remembered_add(struct regions *all, struct region *region, size_t card);
bool lull_remembered_has(const struct regions *all, const struct region *region, size_t card);

/* About how many cards it stands for. */
size_t lull_remembered_cards(const struct regions *all, const struct region *region);

/* Empties it into a set of cards. */
void lull_remembered_spill(struct regions *all, struct region *region, enum card_set set);

#endif
