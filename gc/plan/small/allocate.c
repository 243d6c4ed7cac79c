/* Next fit: one lap of the side table serves all the requests that fit on the way. */
#include "allocate.h"
#include "../../trace/stack.h"
#include <lull/cpu.h>

/* Moves it on to a run of that many free granules. False if the heap ends first. */
static bool move_rover_to_fit(struct small_heap *heap, size_t granules)
{
    for (granule at = heap->rover; at - heap->rover < granules;) {
        if (at >= heap->end)
            return false;
        const struct row *bits = &row_at(heap, at)->bits;
        word free = bits->grey & ~bits->black; /* outside marking, no object is grey */
        if (!free)
            at |= ROW_GRANULES - 1; /* skips the rest of the row */
        if (!(free >> at++ % ROW_GRANULES & 1))
            heap->rover = at;
    }
    return true;
}

lull_status lull_small_take(size_t granules, enum kind kind, void **block)
{
    struct small_heap *heap = lull_small_heap;
    if (granules > heap->end - heap->first)
        return LULL_TOO_LARGE;

    /* The rest of this lap; then a whole one; then a whole one after a collection. */
    for (unsigned misses = 0; !move_rover_to_fit(heap, granules); misses++) {
        heap->rover = heap->first;
        if (misses == 2)
            return heap->free < granules ? LULL_NO_MEMORY : LULL_FRAGMENTED;
        lull_status status = misses ? lull_plan_collect(true) : LULL_OK;
        if (status != LULL_OK)
            return status;
    }
    granule start = heap->rover; /* it stays here, so that a block freed at once is used again */
    heap->allocated += granules;
    lull_small_occupy(heap, start, granules, kind);
    *block = as_address(address_of(start));
    if (kind == CONSERVATIVE)
        zero_pairs(*block, granules * GRANULE_BYTES);
    return LULL_OK;
}

/* Whether a scan would see the caller's stack. */
static void check_stack(void *status, const void *sp)
{
    const struct lull_thread *thread = lull_cpu.current;
    if (!on_stack_of(thread, sp))
        *(lull_status *)status = thread ? LULL_BAD_STACK : LULL_WRONG_CONTEXT;
}

void *lull_plan_allocate(size_t size, enum kind kind)
{
    void *object = NULL;
    lull_status status = lull_check_thread();
    if (status == LULL_OK)
        lull_cpu_spill(check_stack, &status);
    if (status != LULL_OK)
        return fail(status);
    const struct small_heap *heap = lull_small_heap;
    size_t granules = granules_to_hold(heap, size);
    size_t bytes = granules * GRANULE_BYTES; /* 0 if it overflows */
    do {
        lull_lock();
        status = lull_small_take(granules, kind, &object);
        lull_unlock();
    } while (status != LULL_OK && bytes && heap->out_of_memory &&
             heap->out_of_memory(bytes, status, heap->out_of_memory_arg));
    lull_report(status);
    return object;
}
