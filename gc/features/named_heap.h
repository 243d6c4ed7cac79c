/* Named heaps: spaces that own whole pages, and have an allocation buffer of their own. */
#ifndef LULL_FEATURES_NAMED_HEAP_H
#define LULL_FEATURES_NAMED_HEAP_H

#include "../heap/pool.h"
#include <lull/heap.h>

struct lull_heap {
    struct space space;
    struct lull_buffer buffer;
    const char *name;
    struct bank *only; /* or NULL for any */
    size_t unit;       /* what it takes and gives back; these four are in granules */
    size_t quota;
    size_t held;  /* in its pages */
    size_t taken; /* from the pool since this heap last asked for a cycle */
    uint8_t owner;
};

/* The heap with that owner number, or NULL for any other owner. Anywhere. */
static inline struct lull_heap *heap_numbered(unsigned owner)
{
    return owner <= LULL_MAX_HEAPS ? (struct lull_heap *)lull_space_of((uint8_t)owner) : NULL;
}

/* A heap with no owner, name or quota yet. Reports a failure. */
struct lull_heap *lull_heap_make(size_t unit);

#endif
