/* Storing and loading encoded pointers. */
#include "../sync/context.h"
#include "../trace/encoded_field.h"

/* Whatever this serves is scanned whole by regions and the permanent set, so they need no slot. */
void lull_shade_object(const void *address)
{
    compiler_fence(); /* as in LULL_STORE, the caller's store comes before the test */
    if (LULL_BARRIER_ON())
        lull_barrier(NULL, address);
}

lull_status lull_store_encoded(volatile uintptr_t *slot, const struct lull_encoding *encoding,
                               const void *pointer, uintptr_t flags)
{
    const void *volatile in_sight = pointer; /* no scan of this context would know the word */
    if (flags & encoding->mask || (pointer && flags & encoding->tag_mask & ~encoding->tag))
        return lull_report(LULL_BAD_ARGUMENT);
    word value = flags;
    if (pointer)
        value |= (((word)pointer - encoding->offset) >> encoding->shift & encoding->mask) |
                 encoding->tag;
    if (decoded(encoding, value) != (word)pointer)
        return lull_report(LULL_MISALIGNED);
    LULL_PUBLISH(slot, value);
    lull_shade_object(in_sight);
    return LULL_OK;
}

NOINLINE void *lull_load_encoded(const volatile uintptr_t *slot,
                                 const struct lull_encoding *encoding)
{
    return as_address((void *)decoded(encoding, ACQUIRE(*slot)));
}
