/* Statistics. Each is 0 before the heap exists. */
#include "../../plan/incremental/cycle.h"
#include "boehm.h"

static bool read_stats(struct lull_stats *stats)
{
    return is_started() && lull_get_stats(stats) == LULL_OK;
}

size_t GC_get_heap_size(void)
{
    struct lull_stats stats;
    return read_stats(&stats) ? stats.used + stats.free : 0;
}

size_t GC_get_free_bytes(void)
{
    struct lull_stats stats;
    return read_stats(&stats) ? stats.free : 0;
}

size_t GC_get_unmapped_bytes(void)
{
    return 0;
}

size_t GC_get_memory_use(void)
{
    struct lull_stats stats;
    return read_stats(&stats) ? stats.used : 0;
}

size_t GC_get_total_bytes(void)
{
    struct lull_stats stats;
    return read_stats(&stats) ? (size_t)stats.counters.allocated : 0;
}

size_t GC_get_bytes_since_gc(void)
{
    if (!is_started())
        return 0;
    bool took = lock_unless_held();
    size_t bytes = GC_get_total_bytes() - lull_gc.allocated_before_cycle;
    unlock_if(took);
    return bytes;
}

/* A cycle counts once its marking has ended, since the sweep is lazy. */
GC_word GC_get_gc_no(void)
{
    if (!is_started())
        return 0;
    bool took = lock_unless_held();
    GC_word number = lull_cycle.counters.cycles + (lull_cycle.phase > LULL_MARKING);
    unlock_if(took);
    return number;
}

static void give(GC_word *place, size_t figure)
{
    if (place)
        *place = figure;
}

void GC_get_heap_usage_safe(GC_word *heap_size, GC_word *free_bytes, GC_word *unmapped_bytes,
                            GC_word *bytes_since_gc, GC_word *total_bytes)
{
    give(heap_size, GC_get_heap_size());
    give(free_bytes, GC_get_free_bytes());
    give(unmapped_bytes, GC_get_unmapped_bytes());
    give(bytes_since_gc, GC_get_bytes_since_gc());
    give(total_bytes, GC_get_total_bytes());
}
