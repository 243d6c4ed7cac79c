/* Allocation compiled into the caller, for hot loops. It pays most when the size is a constant.
 *
 * These behave just as their namesakes in <lull.h>, and call them whenever there is more to do than
 * to move a pointer. Code that uses them must be compiled against the library that it links.
 *
 * Each of these calls may wait for Lull's lock. */
#ifndef LULL_INLINE_H
#define LULL_INLINE_H

#include <lull/internal/buffer.h>

/* The plugin would put barriers into the allocator's masked step. */
#ifdef LULL_PLUGIN
#define lull_bump_white(size, plane, object) false
#endif

static inline void *lull_alloc_inline(size_t size)
{
    void *object;
    return lull_bump_white(size, LULL_ROW_CONSERVATIVE, &object) ? object : lull_alloc(size);
}

static inline void *lull_alloc_data_inline(size_t size)
{
    void *object;
    return lull_bump_white(size, LULL_ROW_POINTER_FREE, &object) ? object : lull_alloc_data(size);
}

#endif
