/* The bank for an address. */
#include "pool.h"

struct bank *lull_bank_above(word address)
{
    struct bank *first = lull_pool.banks;
    if (first && address >= first->base) {
        if (LIKELY(address - first->base < ACQUIRE(first->size)))
            return first;
        first = NULL;
    }
    const struct more_banks *more = lull_pool.more;
    return more ? more->above(address, first) : first;
}

struct bank *lull_bank_of(granule at)
{
    struct bank *first = lull_pool.banks;
    if (first && bank_has(first, at))
        return first;
    const struct more_banks *more = lull_pool.more;
    return more ? more->of(at) : NULL;
}

struct bank *lull_bank_around(const void *address)
{
    struct bank *bank = lull_bank_above((word)address);
    return bank && bank->base <= (word)address ? bank : NULL;
}

NOINLINE void lull_blacklist(word address)
{
    struct bank *bank = lull_bank_above(address);
    granule at = granule_of(address);
    if (!bank || at - bank->floor >= bank_capacity(bank))
        return;
    struct bitset *rows = &bank->blacklists[!lull_pool.blacklist];
    if (SEVERAL_CPUS && lull_bitset_add_nearby(rows, row_number(bank, at)))
        return;
    word saved = exclude_other_cpus();
    lull_bitset_add(rows, row_number(bank, at));
    admit_other_cpus(saved);
}
