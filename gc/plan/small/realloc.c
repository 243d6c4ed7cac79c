/* Resizing. */
#include "heap.h"

static void shrink_in_place(struct small_heap *heap, granule start, size_t size, enum kind kind)
{
    size_t granules = granules_to_hold(heap, size);
    if (start + granules < lull_small_block_end(heap, start))
        lull_small_release(heap, start + granules);
    if (kind == CONSERVATIVE) { /* a later growth must find zeros */
        volatile char *bytes = address_of(start);
        for (size_t i = size; i < granules * GRANULE_BYTES; i++)
            bytes[i] = 0;
    }
}

void *lull_realloc(void *address, size_t size)
{
    if (!address)
        return lull_plan_allocate(size, CONSERVATIVE);
    if (lull_check_thread() != LULL_OK)
        return NULL;
    /* Volatile, as this may be the last pointer to it, and the rest works in granules. */
    void *volatile old = address;
    struct small_heap *heap = lull_small_heap;
    granule start = granule_of((word)address);

    lull_lock();
    lull_status status = check_object(heap, address);
    if (status != LULL_OK) {
        lull_unlock();
        return fail(status);
    }
    enum kind kind = row_kind(&row_at(heap, start)->bits, bit_of(start));
    size_t old_size = usable_bytes(heap, start);
    if (size <= old_size)
        shrink_in_place(heap, start, size, kind);
    lull_unlock();
    if (size <= old_size)
        return old;

    void *volatile moved = lull_plan_allocate(size, kind);
    if (moved) {
        copy_bytes(moved, old, old_size);
        lull_lock();
        lull_plan_free(old);
        lull_unlock();
    }
    return moved;
}
