/* Laying the heap out in the pool. */
#include "heap.h"

enum {
    LEAST_GRANULES = 8 /* so that some are left after rounding */
};

/* Always empty, so that inline allocation calls the library. */
struct lull_buffer lull_buffer;

lull_status lull_plan_start(void *base, size_t size)
{
    struct small_heap *heap = base;
    size_t rows = size / ROW_BYTES + 2; /* the pool may begin and end inside one */
    size_t overhead = round_up(sizeof *heap + rows * sizeof(struct linked_row), GRANULE_BYTES);
    if (size < overhead + LEAST_GRANULES * GRANULE_BYTES)
        return LULL_BANK_TOO_SMALL;

    zero_pairs(heap, overhead);
    heap->first = heap->rover = granule_of((word)base + overhead + GRANULE_BYTES - 1);
    heap->end = granule_of((word)base + size);
    heap->row_bias = (word)(heap + 1) - heap->first / ROW_GRANULES * sizeof(struct linked_row);
    heap->size = round_down(size, sizeof(word));
    row_at(heap, heap->end)->bits.grey = bit_of(heap->end);
    lull_small_release(heap, heap->first);

    lull_small_heap = heap;
    compiler_fence(); /* a handler that finds Lull started finds the heap too */
    lull_cpu.joined = true;
    return LULL_OK;
}

/* Nothing here has a page, a mark stack or a type, so their sizes do not matter. */
lull_status lull_plan_start_with(void *base, size_t size, const struct lull_config *config)
{
    lull_status status = lull_plan_start(base, size);
    if (status != LULL_OK)
        return status;
    struct small_heap *heap = base;
    heap->no_spare_byte = config->no_spare_byte;
    heap->marks_unmasked = config->promises & LULL_HANDLERS_HIDE_NO_POINTERS;
    heap->start_after = config->start_after;
    heap->out_of_memory = config->out_of_memory;
    heap->out_of_memory_arg = config->out_of_memory_arg;
    bool wants_short_pauses = config->strict | config->slice_work | config->slice_time |
                              config->cpu_share | config->cpu_window;
    return wants_short_pauses ? LULL_BAD_CONFIG : LULL_OK;
}

/* Its settings are only read. */
void lull_plan_apply_settings(void)
{
}

void lull_plan_stop(void)
{
    word saved = mask();
    cpus_stop();
    unmask(saved);
}
