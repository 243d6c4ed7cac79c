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

/* The caller's store comes first, even if this is inlined. */
static ALWAYS_INLINE bool is_barrier_on(void)
{
    compiler_fence();
    return LULL_BARRIER_ON();
}

void lull_stored_word(const volatile void *slot, uintptr_t value)
{
    filter_store(slot, value);
}

void lull_stored(const volatile void *slot, uintptr_t value)
{
    if (is_barrier_on())
        lull_stored_word(slot, value);
}

READS_ANYTHING void lull_stored_piece(const volatile void *to, const volatile void *source)
{
    const any_word *slot = (const any_word *)round_down((word)to, sizeof(word));
    word value = read_conservatively(slot);
    __asm__ volatile("" : "+r"(value) : "r"(source)); /* one of the two is always in sight */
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
    const volatile void *volatile in_sight[2];
    in_sight[0] = to;
    in_sight[1] = source;
    if (!size || !is_barrier_on())
        return;
    const any_word *at = (const any_word *)round_down((word)to, sizeof(word));
    for (const word end = (word)to + size; (word)at < end; at++)
        filter_store(at, read_conservatively(at));
    (void)in_sight[0];
}
