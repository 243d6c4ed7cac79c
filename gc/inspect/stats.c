/* Statistics, from counters that the allocator keeps anyway. */
#include "stats.h"
#include "../features/named_heap.h"
#include "../heap/cache.h"
#include "../plan/incremental/accounts.h"
#include "../sync/context.h"

size_t lull_longest_free(const struct free_lists *lists)
{
    unsigned top = 0;
    for (unsigned i = 0; i < LULL_COUNT(lists->in_use); i++)
        top = lists->in_use[i] ? i * WORD_BITS + highest_bit(lists->in_use[i]) : top;
    size_t longest = 0;
    for (granule at = top ? lists->first[top] : 0; at;
         at = top == lists->last_class ? links_of(at)->next : 0)
        longest = max_of(longest, block_end(lull_bank_of(at), at) - at);
    return longest;
}

static size_t longest_in(const struct bank *bank)
{
    return max_of(length_of(bank->wild), max_of(lull_longest_free(&bank->lists[SMALL_SIDE]),
                                                lull_longest_free(&bank->lists[LARGE_SIDE])));
}

static uint64_t spare_granules(void)
{
    uint64_t granules = 0;
    word saved = mask_local();
    for (struct cpu *cpu = first_cpu(); cpu; cpu = next_cpu(cpu)) {
        granules += ACQUIRE(spare_granules_of(cpu));
        granules += any_has_trait(TRAIT_HAS_CACHE) ? wide_count_read(&cache_of(cpu)->spare) : 0;
    }
    unmask_local(saved);
    return granules;
}

static uint64_t reused_granules(void)
{
    uint64_t granules = 0;
    word saved = mask_local();
    for (struct cpu *cpu = first_cpu(); cpu && any_has_trait(TRAIT_HAS_CACHE); cpu = next_cpu(cpu))
        granules += wide_count_read(&cache_of(cpu)->reused);
    unmask_local(saved);
    return granules;
}

/* A handler on another CPU may be counting a refusal. */
static void copy_counters(struct lull_counters *counters)
{
    for (size_t i = 0; i < sizeof *counters / sizeof(word); i++)
        ((volatile any_word *)counters)[i] = ACQUIRE(((any_word *)lull_counters())[i]);
}

lull_status lull_get_stats(struct lull_stats *stats)
{
    if (!stats)
        return lull_report(LULL_BAD_ARGUMENT);
    lull_status status = lull_check_reader();
    if (status != LULL_OK)
        return status;

    bool took = lock_unless_held();
    size_t longest = 0;
    stats->total = 0;
    for (const struct bank *bank = lull_pool.banks; bank; bank = bank->next) {
        stats->total += bank->size;
        if (bank->use != LULL_BANK_CLOSED)
            longest = max_of(longest, longest_in(bank));
    }
    const size_t capacity = lull_pool.capacity * GRANULE_BYTES;
    const size_t in_buffers = lull_buffered_granules();
    stats->phase = lull_cycle.phase;
    stats->overhead = stats->total - capacity;
    stats->used = (pool_used() - in_buffers - lull_cached_granules()) * GRANULE_BYTES;
    stats->free = capacity - stats->used;
    stats->largest_free =
        largest_request(max_of(longest, max_of(ACQUIRE(own_buffer()->room), 1) - 1));
    stats->peak_used = max_of(lull_pool.peak, pool_used()) * GRANULE_BYTES;
    stats->least_free = capacity - min_of(stats->peak_used, capacity);
    stats->spare = spare_granules() * GRANULE_BYTES;
    copy_counters(&stats->counters);
    stats->counters.allocated +=
        (uint64_t)((int64_t)(lull_pool.unbilled - (intptr_t)in_buffers) * GRANULE_BYTES) +
        reused_granules() * GRANULE_BYTES;
    unlock_if(took);
    return LULL_OK;
}

lull_status lull_get_heap_stats(const struct lull_heap *heap, struct lull_heap_stats *stats)
{
    if (!heap || !stats)
        return lull_report(LULL_BAD_ARGUMENT);
    lull_status status = lull_check_reader();
    if (status != LULL_OK)
        return status;
    bool took = lock_unless_held();
    stats->name = heap->name;
    stats->quota = heap->quota == SIZE_MAX ? 0 : heap->quota * GRANULE_BYTES;
    stats->held = heap->held * GRANULE_BYTES;
    stats->used =
        (heap->held - heap->space.lists.granules - ACQUIRE(heap->buffer.room)) * GRANULE_BYTES;
    unlock_if(took);
    return LULL_OK;
}
