/* Resizing. */
#include "realloc.h"
#include "../trace/layout.h"
#include "../trace/object.h"
#include "new.h"
#include <lull/store.h>

static void shrink(const struct object *object, size_t size, granule end)
{
    granule new_end = object->start + granules_for(size);
    if (block_kind(object->bank, object->start) ==
        CONSERVATIVE) { /* a later growth must find zeros */
        volatile char *bytes = address_of(object->start);
        for (size_t i = size; i < (new_end - object->start) * GRANULE_BYTES; i++)
            bytes[i] = 0;
    }
    if (new_end < end) {
        lull_lock();
        /* Another thread may have made it immortal meanwhile, and the sweep would skip a free block
         * there. */
        if (!(immortals_in_row(object->bank, object->start) & bit_of(object->start)))
            lull_block_split(object->bank, object->start, new_end, end);
        lull_unlock();
    }
}

/* The `count` that makes a typed object of this size; or why there is none. */
static lull_status count_for(const struct contents *contents, size_t size, size_t *count)
{
    if (!contents->type)
        return LULL_CORRUPT;
    if (contents->shape & HAS_WEAK_FIELDS) /* a copy could escape being cleared */
        return LULL_BAD_LAYOUT;
    const struct lull_field *trailing = trailing_field(contents->type);
    size_t head = trailing ? contents->type->size : 0;
    size_t stride = trailing ? field_stride(trailing) : contents->type->size;
    *count = size < head ? 0 : lull_divide(size - head, stride);
    return head + *count * stride == size ? LULL_OK : LULL_BAD_SIZE;
}

static void *allocate_like(struct request *request, const struct contents *contents, size_t size)
{
    if (request->kind != TYPED)
        return FENCED(lull_allocate_untyped(request), size);
    size_t count;
    lull_status status = count_for(contents, size, &count);
    return status == LULL_OK ? lull_allocate_typed(request, contents->type, count) : fail(status);
}

lull_status lull_check_resize(const void *object)
{
    struct release release;
    lull_lock();
    lull_status status = find_to_release(object, &release, HOOK_MAY_FREE);
    lull_unlock();
    return status;
}

void lull_hand_attachments_on(const void *object, const void *copy)
{
    if (!is_hooked(HOOK_OBJECT_MOVED))
        return;
    const void *volatile old = object; /* or either could move before the lock is taken */
    const void *volatile moved = copy;
    struct record_event move;
    lull_lock();
    move.object = granule_of((word)old);
    move.copy = granule_of((word)moved);
    move.resized = true;
    move.found = false;
    lull_call_hooks(HOOK_OBJECT_MOVED, &move);
    move.object = move.copy;
    if (move.found)
        lull_call_hooks(HOOK_RECORD_ADDED, &move);
    lull_unlock();
}

void *lull_realloc(void *address, size_t size)
{
    if (!address)
        return lull_alloc(size);
    if (lull_check_thread() != LULL_OK)
        return NULL;
    /* Volatile, as this may be the last pointer to it, and the rest works in granules. */
    void *volatile old = address;
    struct release release;
    const struct object *object = &release.object;
    lull_lock();
    lull_status status = find_to_release(address, &release, HOOK_MAY_FREE);
    if (status != LULL_OK) {
        lull_unlock();
        return fail(status);
    }
    struct contents contents = lull_object_contents(object);
    granule end = block_end(object->bank, object->start);
    struct request request;
    request_init(&request, granules_for(size), block_kind(object->bank, object->start));
    request_direct(&request, space_at(object->bank, object->start));
    bool fits = size <= contents.bytes && request.kind != TYPED;
    if (fits)
        DEBUG_HOOK(lull_debug_unfence(object->bank, object->start));
    lull_unlock();

    if (fits) {
        shrink(object, size, end);
        return FENCED(old, size);
    }
    void *volatile moved = allocate_like(&request, &contents, size);
    if (moved) {
        /* The copy bypasses the barrier. Until it is done the old object keeps everything alive,
         * and then the new one is scanned, even if it was born marked. */
        if (contents.type &&
            any_has_trait(TRAIT_MOVES_OBJECTS)) /* its children may move meanwhile */
            lull_copy(moved, old, min_of(size, contents.bytes));
        else
            publish_bytes(moved, old, min_of(size, contents.bytes));
        lull_scan_again(moved);
        lull_hand_attachments_on(old, moved);
        lull_free(old);
    }
    return moved;
}
