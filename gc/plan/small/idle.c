/* lull_collect, and when idle time is worth one. */
#include "heap.h"

/* Once `start_after` bytes have been allocated, or half of what was free. This reads without the
 * lock: a stale answer only makes one collection early or late. */
static bool collection_is_due(const struct small_heap *heap)
{
    return heap->allocated > heap->free ||
           (heap->start_after && heap->allocated * GRANULE_BYTES >= heap->start_after);
}

void lull_plan_give_time(void *words, const void *sp)
{
    bool (*work_pending)(void *) = (bool (*)(void *))argument(words, 0);
    void *arg = (void *)argument(words, 1);
    leave_with(words, false, USED_NO_STACK);
    if (lull_check_thread() != LULL_OK ||
        (argument(words, 2) == LULL_BY_IDLE && !collection_is_due(lull_small_heap)))
        return;
    if (work_pending && work_pending(arg)) {
        leave_with(words, true, USED_NO_STACK);
        return;
    }
    lull_lock();
    lull_status status = lull_small_collect(sp);
    lull_unlock();
    lull_report(status);
    leave_with(words, false, USED_BY_SMALL_PLAN);
}
