/* Statistics, from counters that the allocator keeps anyway. */
#include "../base/core.h"
#include "../memory/heap.h"

size_t lull_long_hole(const struct holes *holes)
{
    for (size_t i = LULL_COUNT(holes->in_use); i--;) {
        if (holes->in_use[i]) {
            granule hole = holes->first[i * WORD_BITS + highest_bit(holes->in_use[i])];
            return chunk_end(lull_bank_of(hole), hole) - hole;
        }
    }
    return 0;
}

static size_t buffered(void)
{
    word saved = exclude_others(); /* or one that a CPU is just leaving could count twice */
    size_t granules = buffered_granules();
    admit_others(saved);
    const struct lull_heap *heap;
    for (unsigned owner = 1; (heap = lull_heap_numbered(owner)); owner++)
        granules += ACQUIRE(heap->buffer.room);
    const struct region_seam *regions = lull_core->regions;
    for (size_t i = 0; regions && i < LULL_COUNT(regions->buffers); i++)
        granules += ACQUIRE(regions->buffers[i].room);
    return granules;
}

lull_status lull_get_stats(struct lull_stats *stats)
{
    if (!stats)
        return lull_report(LULL_BAD_ARGUMENT);
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    const struct core *core = lull_core;

    lull_lock();
    size_t longest = ACQUIRE(own_buffer()->room);
    stats->total = 0;
    for (const struct bank *bank = core->banks; bank; bank = bank->next) {
        stats->total += bank->size;
        longest = max_of(longest, max_of(lull_long_hole(&bank->holes), lull_bank_growth(bank)));
    }
    size_t in_buffers = buffered();
    stats->phase = core->phase;
    stats->overhead = stats->total - core->capacity * GRANULE_BYTES;
    stats->free = (core->free + in_buffers) * GRANULE_BYTES;
    stats->used = core->capacity * GRANULE_BYTES - stats->free;
    stats->largest_free = longest * GRANULE_BYTES;
    copy_bytes(&stats->counters, &core->counters, sizeof stats->counters);
    stats->counters.allocated -= in_buffers * GRANULE_BYTES;
    lull_unlock();
    return LULL_OK;
}

lull_status lull_get_heap_stats(const struct lull_heap *heap, struct lull_heap_stats *stats)
{
    if (!heap || !stats)
        return lull_report(LULL_BAD_ARGUMENT);
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    lull_lock();
    stats->name = heap->name;
    stats->quota = heap->quota == SIZE_MAX ? 0 : heap->quota * GRANULE_BYTES;
    stats->held = heap->held * GRANULE_BYTES;
    stats->used = (heap->held - heap->holes.granules - ACQUIRE(heap->buffer.room)) * GRANULE_BYTES;
    lull_unlock();
    return LULL_OK;
}
