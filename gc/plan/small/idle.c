/* When idle time is worth a collection. */
#include "heap.h"

/* Once `start_after` bytes have been allocated, or half of what was free. This reads without the
 * lock: a stale answer only makes one collection early or late. */
static bool collection_is_due(const struct small_heap *heap)
{
    return heap->allocated > heap->free ||
           (heap->start_after && heap->allocated * GRANULE_BYTES >= heap->start_after);
}

bool lull_plan_idle(bool (*work_pending)(void *), void *arg)
{
    if (lull_check_thread() != LULL_OK || !collection_is_due(lull_small_heap))
        return false;
    if (work_pending && work_pending(arg))
        return true;
    lull_report(lull_plan_collect(false));
    return false;
}
