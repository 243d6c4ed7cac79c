/* What the calls that add, join, remove and assign banks share. All of it needs the lock. */
#ifndef LULL_API_BANKS_H
#define LULL_API_BANKS_H

#include "../heap/banks.h"
#include "../plan/incremental/pacer.h"
#include "../trace/roots.h"

/* Valid from lull_banks_begin_change on. */
struct bank_changes {
    struct extension extension;
    size_t shortages;      /* the count of `out_of_memory` when the last piece came */
    size_t first_entries;  /* of the first bank's mark stack */
    bool types_follow;     /* `max_types` is the default, and their table is yet to be made */
    void (*changed)(void); /* or NULL */
};

extern struct bank_changes lull_bank_changes;

/* In memory.c. The first returns the free granules, which the second wants back. */
size_t lull_banks_begin_change(void);
void lull_banks_end_change(size_t free);

/* Each of these has tables of its own for each bank, which are read without the lock. */
static inline bool banks_are_fixed(void)
{
    return is_hooked(HOOK_BANK_ADDED) || is_hooked(HOOK_IMMORTALS) ||
           any_has_trait(TRAIT_MOVES_OBJECTS);
}

static inline bool may_resize_banks(void)
{
    return !banks_are_fixed() &&
           (lull_cycle.phase == LULL_RESTING || lull_cycle.phase == LULL_SWEEPING);
}

/* In join_banks.c. Each stops the world. A bank that is dropped is empty, and no cycle runs. */
lull_status lull_resize_bank(struct bank *bank, size_t size);
void lull_drop_bank(struct bank *bank);

/* For HOOK_EXHAUSTED, which comes without the lock. */
bool lull_join_for_request(struct extension *self, void *event);

#endif
