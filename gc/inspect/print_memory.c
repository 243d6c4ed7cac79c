/* Used and free memory, in all and for each heap. */
#include "print_memory.h"
#include "../base/print.h"
#include "../features/named_heap.h"
#include "stats.h"
#include "units.h"

struct heap_row {
    const char *name;
    size_t quota;
    size_t used;
    size_t free;
    size_t largest_free;
};

/* The share of free memory that the largest request cannot have. */
static size_t fragmentation(size_t free, size_t largest)
{
    return lull_percent(free - min_of(largest, free), free);
}

static void print_heap_row(const struct lull_sink *sink, const struct heap_row *row)
{
    lull_print(sink, "%-12s %10zu %10zu %10zu %9zu%%", row->name, row->used, row->free,
               row->largest_free, fragmentation(row->free, row->largest_free));
    if (row->quota)
        lull_print(sink, " %10zu", row->quota);
    lull_print(sink, "\n");
}

/* A named heap's free memory is what lies between the objects in its own pages. */
static bool read_heap_row(unsigned owner, struct heap_row *row)
{
    const struct lull_heap *heap = heap_numbered(owner);
    struct lull_heap_stats stats;
    if (!heap)
        return false;
    lull_lock();
    lull_get_heap_stats(heap, &stats);
    row->largest_free =
        largest_request(max_of(lull_longest_free(&heap->space.lists), ACQUIRE(heap->buffer.room)));
    lull_unlock();
    row->name = stats.name;
    row->quota = stats.quota;
    row->used = stats.used;
    row->free = stats.held - stats.used;
    return true;
}

void lull_print_memory(const struct lull_sink *sink, const struct lull_stats *stats)
{
    lull_print(sink, "memory       %zu bytes: %zu used, %zu free, %zu for Lull's tables\n",
               stats->total, stats->used, stats->free, stats->overhead);
    lull_print(sink, "at the peak  %zu used, %zu free\n", stats->peak_used, stats->least_free);
    if (stats->spare)
        lull_print(sink, "spare bytes  took %zu%% of all that was allocated; see no_spare_byte\n",
                   lull_percent(stats->spare, stats->counters.allocated));
    lull_print(sink, "heap               used       free    largest fragmented      quota\n");

    struct heap_row rest = {"(default)", 0, stats->used, stats->free, stats->largest_free};
    struct heap_row row;
    for (unsigned owner = 1; read_heap_row(owner, &row); owner++) {
        print_heap_row(sink, &row);
        rest.used -= min_of(row.used, rest.used); /* threads may have run since `stats` */
        rest.free -= min_of(row.free, rest.free);
    }
    print_heap_row(sink, &rest);
}
