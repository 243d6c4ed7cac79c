/* Statistics: the sizes, and the count of cycles. */
#include "heap.h"
#include <lull/stats.h>

static size_t longest_free_run(const struct small_heap *heap)
{
    size_t longest = 0;
    size_t run = 0;
    for (granule at = heap->first; at < heap->end; at++) {
        run = row_free(&row_at(heap, at)->bits) & bit_of(at) ? run + 1 : 0;
        longest = max_of(longest, run);
    }
    return longest;
}

lull_status lull_get_stats(struct lull_stats *stats)
{
    if (!stats)
        return lull_report(LULL_BAD_ARGUMENT);
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    for (size_t i = 0; i < sizeof stats->counters; i++)
        ((volatile char *)&stats->counters)[i] = 0; /* volatile, or this becomes memset */

    lull_lock();
    const struct small_heap *heap = lull_small_heap;
    size_t capacity = (heap->end - heap->first) * GRANULE_BYTES;
    stats->phase = LULL_RESTING;
    stats->total = heap->size;
    stats->overhead = heap->size - capacity;
    stats->free = heap->free * GRANULE_BYTES;
    stats->used = capacity - stats->free;
    size_t longest = longest_free_run(heap);
    stats->largest_free = longest ? longest * GRANULE_BYTES - !heap->no_spare_byte : 0;
    stats->least_free = min_of(~heap->most_taken, heap->free) * GRANULE_BYTES;
    stats->peak_used = capacity - stats->least_free;
    stats->spare = 0;
    stats->counters.cycles = heap->cycles;
    lull_unlock();
    return LULL_OK;
}
