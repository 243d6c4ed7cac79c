/* Named heaps: owners of whole pages, with holes and a buffer of their own. */
#ifndef LULL_MEMORY_HEAP_H
#define LULL_MEMORY_HEAP_H

#include "space.h"
#include <lull/heap.h>

struct lull_heap {
    struct lull_buffer buffer;
    struct holes holes;
    const char *name;
    struct bank *only;
    size_t quota; /* these three in granules */
    size_t held;
    size_t taken; /* from the pool since this heap last asked for a cycle */
    uint8_t owner;
};

/* The heap with that owner number, or NULL for the pool and for numbers not in use. */
struct lull_heap *lull_heap_numbered(unsigned owner);

/* Sets up the core's `heaps`, which regions go through too. Reports a failure. */
bool lull_make_heap_table(void);

/* Points a request at a heap, or at the default one. */
void lull_heap_direct(struct request *request, struct lull_heap *heap);

#endif
