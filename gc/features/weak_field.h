/* What the files for weak fields share. All of it needs the lock, unless it says otherwise.
 *
 * Weak fields cost their holders nothing. Each bank has a set of the rows in which a holder was
 * allocated, and one of the granules that a field has been pointed at. An object among those that
 * is freed by hand becomes a *tombstone*: a reserved block, which a read takes for NULL. It is
 * released once a pass has cleared the fields that point to it. */
#ifndef LULL_FEATURES_WEAK_FIELD_H
#define LULL_FEATURES_WEAK_FIELD_H

#include "../trace/layout.h"
#include "weak.h"

/* A bank's two sets, which change with the mask held. */
struct weak_sets {
    struct weak_sets *SHARED next;
    struct bank *bank;
    struct bitset holders;
    struct bitset targets;
    word trees[];
};

enum weak_stage {
    WEAK_FIELDS,
    WEAK_TARGETS /* and then the tombstones */
};

struct weak_fields {
    struct feature feature;
    struct weak_sets *SHARED first; /* only ever appended to; handlers read it */
    SHARED bool covered;            /* every bank has one */
    granule tombstones;             /* linked through their first words */

    /* The clearing's position. As in the marker's visit, `waiting` is only a hint. */
    size_t begun_in; /* the scan's `cycle` */
    enum weak_stage stage;
    granule released;     /* the tombstones that are older than this pass */
    bool left_to_revival; /* some fields were, so those wait for the next pass */
    struct weak_sets *clearing;
    size_t next; /* member of the set that the stage goes through */
    granule row;
    word waiting;
    granule holder;
    struct progress at[LULL_MAX_NESTING];
};

/* In weak_field.c. NULL if the bank has none yet. Anywhere. */
struct weak_sets *lull_weak_sets_of(struct weak_fields *weak, const struct bank *bank);

static inline void watch_row(struct weak_sets *sets, granule at)
{
    word saved = mask();
    lull_bitset_add(&sets->holders, row_number(sets->bank, at));
    unmask(saved);
}

/* A moving collection must update weak pointers too, so it alone hears of the store. Anywhere. */
static inline void report_weak_store(volatile void *slot, const void *target)
{
    if (!any_has_trait(TRAIT_MOVES_OBJECTS))
        return;
    struct extension *mover = lull_extension_with(TRAIT_MOVES_OBJECTS);
    struct store store;
    store.slot = slot;
    store.value = (void *)target;
    mover->ops->on[HOOK_STORED](mover, &store);
}

/* Whether `address` lies in a tombstone. Anywhere. */
static inline bool is_in_tombstone(word address)
{
    const struct bank *bank = lull_bank_of(granule_of(address));
    granule start = bank ? block_around(bank, granule_of(address)) : 0;
    return start && !block_is_object(bank, start) && !is_raw(owner_of(bank, start));
}

/* The rest is in weak_clear.c. A tracer's `found`, which clears a weak field if its target is
 * doomed or freed. */
void lull_weak_clear_field(struct lull_tracer *tracer, any_word *slot, word value);

bool lull_weak_clear_some(struct extension *self, void *scan);   /* HOOK_CLEAR */
bool lull_weak_clear_all(struct extension *self, void *event);   /* HOOK_CLEAR_AT_ONCE */
bool lull_weak_bury(struct extension *self, void *event);        /* HOOK_FREED */
bool lull_weak_follow(struct extension *self, void *event);      /* HOOK_OBJECT_MOVED */
bool lull_weak_make_room(struct extension *self, void *request); /* HOOK_EXHAUSTED */

#endif
