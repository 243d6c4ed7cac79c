/* Conservative and pointer-free objects. */
#include "../plan/plan.h"
#include <lull/internal/buffer.h>

/* On several CPUs the buffer is not at a fixed address. */
#define BUMPS_INLINE (FAVOUR_SPEED && !SEVERAL_CPUS)

#if OPTIMISED

/* Only a hint, which spares a miss the mask. */
static inline bool buffer_may_hold(size_t size)
{
    return granule_of(size) + 1 < lull_buffer.room;
}

/* The commonest objects take two granules, and for those all the arithmetic is constant. Long ones
 * are zeroed faster later. */
void *lull_alloc(size_t size)
{
    void *object;
    if (BUMPS_INLINE && LIKELY(size - (GRANULE_BYTES + 1) < GRANULE_BYTES - 1)) {
        if (lull_bump_white(GRANULE_BYTES + 1, LULL_ROW_CONSERVATIVE, &object))
            return object;
    } else if (BUMPS_INLINE && size < 4 * GRANULE_BYTES) {
        if (lull_bump_white(size, LULL_ROW_CONSERVATIVE, &object))
            return object;
    }
    return lull_plan_allocate(size, CONSERVATIVE);
}

void *lull_alloc_data(size_t size)
{
    void *object;
    if (BUMPS_INLINE && buffer_may_hold(size) &&
        lull_bump_white(size, LULL_ROW_POINTER_FREE, &object))
        return object;
    return lull_plan_allocate(size, POINTER_FREE);
}

#else

/* Every step on the way would have a frame. */
DOORWAY void *lull_alloc(size_t size)
{
    PAD(1);
    return ENTER(lull_plan_allocate_entered, size, CONSERVATIVE, 0);
}

DOORWAY void *lull_alloc_data(size_t size)
{
    PAD(1);
    return ENTER(lull_plan_allocate_entered, size, POINTER_FREE, 0);
}

#endif
