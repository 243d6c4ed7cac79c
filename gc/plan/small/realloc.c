/* Resizing. */
#include "heap.h"

static void zero_from(granule start, size_t from, size_t granules)
{
    volatile char *bytes = address_of(start);
    for (size_t i = from; i < granules * GRANULE_BYTES; i++)
        bytes[i] = 0;
}

/* Takes the granules from `end` on into the block, if they are free. */
static bool extend_block(struct small_heap *heap, granule start, granule end, size_t granules)
{
    if (granules > heap->end - start)
        return false;
    for (granule at = end; at < start + granules; at++) {
        if (!(row_free(&row_at(heap, at)->bits) & bit_of(at)))
            return false;
    }
    heap->allocated += start + granules - end;
    occupy_granules(heap, start, end, start + granules - end);
    return true;
}

static lull_status resize_locked(struct small_heap *heap, void *address, size_t size)
{
    lull_status status = check_object(heap, address);
    if (status != LULL_OK)
        return status;
    const granule start = granule_of((word)address);
    const granule end = lull_small_block_end(heap, start);
    const size_t kept = min_of(size, usable_bytes(heap, start));
    const size_t granules = granules_to_hold(heap, size);
    if (granules > end - start && !extend_block(heap, start, end, granules))
        return LULL_IN_USE;
    if (granules < end - start)
        lull_small_release(heap, start + granules);
    if (row_kind(&row_at(heap, start)->bits, bit_of(start)) == CONSERVATIVE)
        zero_from(start, kept, granules); /* a later growth must find zeros too */
    return LULL_OK;
}

static lull_status resize_in_place(void *address, size_t size)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    lull_lock();
    status = resize_locked(lull_small_heap, address, size);
    lull_unlock();
    return status;
}

lull_status lull_resize(void *address, size_t size)
{
    return lull_report(resize_in_place(address, size));
}

void *lull_realloc(void *address, size_t size)
{
    if (!address)
        return lull_plan_allocate(size, CONSERVATIVE);
    /* Volatile, as this may be the last pointer to it, and the rest works in granules. */
    void *volatile old = address;
    lull_status status = resize_in_place(address, size);
    if (status != LULL_IN_USE)
        return status == LULL_OK ? old : fail(status);

    const struct small_heap *heap = lull_small_heap;
    const granule start = granule_of((word)address);
    lull_lock();
    enum kind kind = row_kind(&row_at(heap, start)->bits, bit_of(start));
    size_t old_size = usable_bytes(heap, start);
    lull_unlock();
    void *volatile moved = lull_plan_allocate(size, kind);
    if (moved) {
        copy_bytes(moved, old, old_size);
        lull_lock();
        lull_plan_free(old);
        lull_unlock();
    }
    return moved;
}
