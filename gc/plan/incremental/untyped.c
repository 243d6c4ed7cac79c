/* The way to a conservative or pointer-free object: the cache, the buffer, a listed block, and then
 * the general path. Each step is a function of its own, so that none pays for the next one's frame.
 */
#include "../../heap/cache.h"
#include "../plan.h"
#include "allocate.h"

NOINLINE static void *allocate_slowly(size_t size, enum kind kind)
{
    struct request request;
    request_init(&request, granules_for(size), kind);
    return FENCED(lull_allocate_untyped(&request), size);
}

__attribute__((always_inline)) static inline void *allocate_short(size_t size, enum kind kind)
{
    size_t granules = granule_of(size + lull_gate.rounding);
    void *object = try_buffer(&lull_buffer, granules, kind, false);
    if (!object && lock_to_take_quickly()) {
        object = take_quickly(granules, kind);
        lull_unlock();
    }
    if (object && kind == CONSERVATIVE)
        zero_pairs(object, granules * GRANULE_BYTES);
    return FENCED(as_address(object), size);
}

static inline bool is_short(size_t size)
{
    return size - 1 < (size_t)(TILE_GRANULES - 2) * GRANULE_BYTES;
}

NOINLINE static void *allocate_short_of_any_kind(size_t size, enum kind kind)
{
    return is_short(size) ? allocate_short(size, kind) : NULL;
}

NOINLINE static void *allocate_short_data(size_t size)
{
    return allocate_short(size, POINTER_FREE);
}

NOINLINE_FOR_SPEED static void *allocate_uncached(size_t size, enum kind kind)
{
    count_spare_byte(size);
    void *object = FAVOUR_SPEED && kind == POINTER_FREE && is_short(size)
                       ? allocate_short_data(size)
                       : allocate_short_of_any_kind(size, kind);
    return object ? object : allocate_slowly(size, kind);
}

void *lull_plan_allocate(size_t size, enum kind kind)
{
    if (FAVOUR_SPEED && any_has_trait(TRAIT_CACHE_IS_OPEN) &&
        size - 1 < MOST_CACHED_GRANULES * GRANULE_BYTES - 1) {
        void *object = cache_take_if(0, size, granule_of(size + lull_gate.rounding), kind, false);
        if (object)
            return object;
    }
    return allocate_uncached(size, kind);
}
