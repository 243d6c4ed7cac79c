/* The barrier for what the C library writes into its caller's memory, where that cannot be left to
 * the last pause. */
#include "../base/word.h"
#include <lull.h>
#include <lull/internal/library.h>
#include <lull/plugin.h>

static void *const volatile no_slot;

void lull_library_kept(const void *pointer)
{
    if (LULL_BARRIER_ON())
        lull_stored((void *)&no_slot, (word)pointer);
}

void lull_library_filled(const void *start, ptrdiff_t count, size_t size)
{
    if (count > 0 && LULL_BARRIER_ON())
        lull_stored_bytes((void *)start, (size_t)count * size, NULL);
}

/* The start of each element of insque's lists. */
struct links {
    struct links *next;
    struct links *previous;
} __attribute__((may_alias));

void lull_insque(void *element, void *previous)
{
    struct links *links = element;
    struct links *before = previous;
    struct links *after = before ? before->next : NULL;
    LULL_STORE(links->next, after);
    LULL_STORE(links->previous, before);
    if (before)
        LULL_STORE(before->next, links);
    if (after)
        LULL_STORE(after->previous, links);
}

void lull_remque(void *element)
{
    const struct links *links = element;
    if (links->next)
        LULL_STORE(links->next->previous, links->previous);
    if (links->previous)
        LULL_STORE(links->previous->next, links->next);
}

void *lull_lsearch(const void *key, void *base, size_t *count, size_t size, lull_order *order)
{
    char *item = base;
    for (size_t left = *count; left--; item += size) {
        if (!order(key, item))
            return item;
    }
    for (size_t i = 0; i < size; i++)
        ((volatile char *)item)[i] = ((const char *)key)[i];
    if (LULL_BARRIER_ON())
        lull_stored_bytes(item, size, key);
    ++*count;
    return item;
}
