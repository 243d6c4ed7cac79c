/* Resizing. */
#include "../base/core.h"
#include "../collect/barrier.h"
#include "../memory/heap.h"
#include "allocate.h"
#include "object.h"

static void shrink(const struct object *object, size_t size, granule end)
{
    granule new_end = object->start + granules_for(size);
    if (chunk_kind(object->bank, object->start) == PLAIN) { /* a later growth must find zeros */
        volatile char *bytes = address_of(object->start);
        for (size_t i = size; i < (new_end - object->start) * GRANULE_BYTES; i++)
            bytes[i] = 0;
    }
    if (new_end < end) {
        lull_lock();
        /* Another thread may have sealed it meanwhile, and the sweep would skip a hole there. */
        if (!(permanent_in_row(object->bank, object->start) & bit_of(object->start)))
            lull_chunk_split(object->bank, object->start, new_end, end);
        lull_unlock();
    }
}

static void *allocate_like(const struct object *object, const struct contents *contents,
                           size_t size)
{
    enum kind kind = chunk_kind(object->bank, object->start);
    struct request request;
    request_init(&request, granules_for(size), kind);
    lock_among_cpus();
    lull_heap_direct(&request, lull_heap_numbered(*owner_of(object->bank, object->start)));
    unlock_among_cpus();
    if (kind != TYPED)
        return FENCED(lull_allocate_untyped(&request), size);
    size_t count = lull_type_count(contents, size);
    return count == SIZE_MAX ? NULL : lull_allocate_typed(&request, contents->type, count);
}

void *lull_realloc(void *address, size_t size)
{
    if (!address)
        return lull_alloc(size);
    if (lull_check_thread() != LULL_OK)
        return NULL;
    /* Volatile, as this may be the last pointer to it, and the rest works in granules. */
    void *volatile old = address;
    struct object object;
    lull_lock();
    lull_status status = lull_object_find_mortal(address, &object);
    if (status != LULL_OK) {
        lull_unlock();
        return fail(status);
    }
    struct contents contents = lull_object_contents(&object);
    granule end = chunk_end(object.bank, object.start);
    bool fits = size <= contents.bytes && chunk_kind(object.bank, object.start) != TYPED;
    if (fits)
        DEBUG_HOOK(lull_debug_unfence(&object));
    lull_unlock();

    if (fits) {
        shrink(&object, size, end);
        return FENCED(old, size);
    }
    void *volatile moved = allocate_like(&object, &contents, size);
    if (moved) {
        /* The copy bypasses the barrier. Until it is done the old object keeps everything alive,
         * and then the new one is scanned, even if it was born marked. */
        if (contents.type && lull_core->regions) /* its children may move meanwhile */
            lull_core->regions->copy(moved, old, min_of(size, contents.bytes));
        else
            publish_bytes(moved, old, min_of(size, contents.bytes));
        lull_scan_again(moved);
        lull_free(old);
    }
    return moved;
}
