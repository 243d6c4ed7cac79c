/* Resizing, for the layers that have rules of their own. */
#ifndef LULL_API_REALLOC_H
#define LULL_API_REALLOC_H

#include "../heap/buffer.h"

/* lull_realloc, but an object that moves is left for its caller to free, or not. */
void *lull_resize_or_copy(void *address, size_t size);

/* A size that is sure to get a spare byte: see alignment.h. It takes no more memory than that. */
static inline size_t never_tight(size_t size)
{
    return size + (size && size % ROW_BYTES == 0 && spare_bytes());
}

#endif
