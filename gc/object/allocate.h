/* The slow path that every kind of allocation shares. */
#ifndef LULL_OBJECT_ALLOCATE_H
#define LULL_OBJECT_ALLOCATE_H

#include "../memory/space.h"
#include <lull/type.h>

/* Rounding any size up to this one cannot overflow. */
#define MOST_OBJECT_BYTES (SIZE_MAX - SIZE_MAX / 16)

/* Granules for a plain or data object; 0 if the size overflows. */
static inline size_t granules_for(size_t size)
{
    return size > MOST_OBJECT_BYTES ? 0 : granule_of(max_of(size, 1) + lull_buffer.rounding);
}

/* Escalates until the request is met, and returns the chunk as it lies. Reports a failure. */
void *lull_allocate(struct request *request);

/* The same for a plain or data object, ready for use. */
void *lull_allocate_untyped(struct request *request);

/* The same for typed elements; it sets the request's size and kind itself. */
void *lull_allocate_typed(struct request *request, const struct lull_type *type, size_t count);

/* Gives a data object its real kind, once there is nothing stale in it for a scan to see. */
void lull_become(void *object, enum kind kind);

/* Zeroed memory for Lull's own records. It is a held hole, so no cycle or lull_free can take it.
 * Freeing it needs the lock. */
void *lull_allocate_own(size_t size);
void lull_free_own(void *memory);

#endif
