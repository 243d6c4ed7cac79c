/* Conservative and pointer-free objects. */
#include "../plan/plan.h"
#include <lull/internal/buffer.h>

/* On several CPUs the buffer is not at a fixed address. Long objects are zeroed faster later. */
static inline void *allocate(size_t size, enum kind kind)
{
    size_t plane = kind == POINTER_FREE ? LULL_ROW_POINTER_FREE : LULL_ROW_CONSERVATIVE;
    void *object;
    if (FAVOUR_SPEED && !SEVERAL_CPUS && (kind == POINTER_FREE || size < 8 * sizeof(word)) &&
        lull_bump_white(size, plane, &object))
        return object;
    return lull_plan_allocate(size, kind);
}

void *lull_alloc(size_t size)
{
    return allocate(size, CONSERVATIVE);
}

void *lull_alloc_data(size_t size)
{
    return allocate(size, POINTER_FREE);
}
