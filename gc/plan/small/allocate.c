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

lull_status lull_small_take(size_t granules, enum kind kind, void **block, const void *sp)
{
    struct small_heap *heap = lull_small_heap;
    if (granules > heap->end - heap->first)
        return LULL_TOO_LARGE;

    /* The rest of this lap; then a whole one; then a whole one after a collection. */
    for (unsigned misses = 0; !move_rover_to_fit(heap, granules); misses++) {
        heap->rover = heap->first;
        if (misses == 2)
            return heap->free < granules ? LULL_NO_MEMORY : LULL_FRAGMENTED;
        lull_status status = misses ? lull_small_collect(sp) : LULL_OK;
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

void lull_plan_allocate_entered(void *words, const void *sp)
{
    const size_t size = argument(words, 0);
    const enum kind kind = (enum kind)argument(words, 1);
    leave_with(words, 0, USED_BY_SMALL_PLAN);
    if (lull_check_thread() != LULL_OK)
        return;
    const struct small_heap *heap = lull_small_heap;
    const struct lull_thread *thread = lull_cpu.current;
    lull_status status = thread ? LULL_BAD_STACK : LULL_WRONG_CONTEXT;
    if (on_stack_of(thread, sp)) { /* or no scan would see the object */
        size_t granules = granules_to_hold(heap, size);
        size_t bytes = granules * GRANULE_BYTES; /* 0 if it overflows */
        do {
            lull_lock();
            status = lull_small_take(granules, kind, words, sp);
            lull_unlock();
        } while (status != LULL_OK && bytes && heap->out_of_memory &&
                 heap->out_of_memory(bytes, status, heap->out_of_memory_arg));
    }
    lull_report(status);
}

void *lull_plan_allocate(size_t size, enum kind kind)
{
    return ENTER(lull_plan_allocate_entered, size, kind, 0);
}
