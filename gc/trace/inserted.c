/* The barrier as the plugin inserts it. Unlike LULL_STORE, it meets words of every kind. */
#include "inserted.h"

/* A value that is marked already still matters to the permanent set and to the cards. */
NOINLINE void lull_barrier_for_word(const volatile void *slot, word value)
{
    const void *volatile in_sight = (const void *)value;
    if (bank_of(granule_of(value)))
        lull_barrier(slot, in_sight);
    if (any_has_trait(TRAIT_BIASED_POINTERS)) {
        granule next = granule_of((word)in_sight) + 1;
        const struct bank *bank = bank_of(next);
        if (bank && (is_hooked(HOOK_STORED) || block_is_object(bank, next)))
            lull_barrier(slot, address_of(next));
    }
    (void)in_sight;
}

void lull_stored(const volatile void *slot, uintptr_t value)
{
    compiler_fence(); /* the caller's store comes first, even if this is inlined */
    if (LULL_BARRIER_ON())
        filter_store(slot, value);
}

void lull_stored_pair(const volatile void *slot, uintptr_t first, uintptr_t second)
{
    filter_store(slot, first);
    filter_store((const volatile word *)slot + 1, second);
}

void lull_stored_words(const volatile void *slot, const void *copy, size_t size)
{
    for (size_t i = 0; i < size / sizeof(word); i++)
        filter_store((const volatile word *)slot + i, ((const any_word *)copy)[i]);
}

/* The first and the last word may reach beyond the caller's object, but not beyond its page. */
READS_ANYTHING void lull_stored_bytes(const volatile void *to, size_t size,
                                      const volatile void *source)
{
    const volatile void *volatile in_sight[] = {to, source};
    compiler_fence();
    if (!size || !LULL_BARRIER_ON())
        return;
    const any_word *at = (const any_word *)round_down((word)to, sizeof(word));
    for (const word end = (word)to + size; (word)at < end; at++)
        filter_store(at, read_conservatively(at));
    (void)in_sight[0];
}
