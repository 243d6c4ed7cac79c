/* The banks after the first: finding one among hundreds, and choosing one for a request. All of it
 * needs the lock. */
#ifndef LULL_HEAP_BANKS_H
#define LULL_HEAP_BANKS_H

#include "pool.h"

/* A bank's `named`. Either keeps it from being joined, as its place matters to the program. */
enum {
    NAMED_ONCE = 1,
    NAMED_BY_A_HEAP = 2 /* which keeps a pointer to it */
};

/* Makes and links a bank, in a range whose first `taken` bytes are in use; and forgets an empty
 * one, which a handler may go on reading until the plan has synchronized. */
lull_status lull_pool_add(word base, size_t size, size_t taken, enum lull_bank_use use);
void lull_pool_remove(struct bank *bank);

/* Call it after a change to any bank's extent or use. */
void lull_pool_survey(void);

/* Whether its free memory counts towards the pacer's, or is aside. */
void lull_bank_count(struct bank *bank, bool counts);

static inline bool bank_counts(const struct bank *bank)
{
    return bank->tally == &lull_pool.free;
}

static inline bool bank_is_empty(const struct bank *bank)
{
    return length_of(bank->wild) == bank_capacity(bank);
}

static inline word bank_limit(const struct bank *bank)
{
    return bank->base + bank->size;
}

/* The bank around `address`, which is noted as named in that way; or NULL. */
static inline struct bank *name_bank_at(const void *address, uint8_t how)
{
    struct bank *bank = lull_bank_around(address);
    if (bank)
        bank->named |= how;
    return bank;
}

/* The bank that could be extended by a piece at `base` for that use; or NULL. */
struct bank *lull_bank_before(word base, enum lull_bank_use use);

/* In bank_resize.c. Moves a bank's limit, and its tables if it must. The world is stopped, and is
 * not marking. The first says whether the second may be called. */
lull_status lull_bank_check_resize(struct bank *bank, size_t size);
void lull_bank_resize(struct bank *bank, size_t size, void (*hold_handlers)(bool held));

#endif
