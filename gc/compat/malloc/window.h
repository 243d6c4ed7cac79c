/* malloc's quickest way. */
#ifndef LULL_COMPAT_MALLOC_WINDOW_H
#define LULL_COMPAT_MALLOC_WINDOW_H

#include "../../heap/cache.h"

/* A block that was freed a moment ago, or NULL. */
static ALWAYS_INLINE void *take_from_window(size_t size)
{
    if (UNLIKELY(size > MOST_CACHED_BYTES) || _Alignof(max_align_t) > GRANULE_BYTES)
        return NULL;
    return cache_take(granule_of(size) + 1, CONSERVATIVE, MALLOC_USER, size % GRANULE_BYTES == 0);
}

#endif
