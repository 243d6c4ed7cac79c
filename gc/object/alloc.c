/* Plain and data objects. */
#include "../base/core.h"
#include "allocate.h"
#include "at_once.h"

void lull_become(void *object, enum kind kind)
{
    granule start = granule_of((word)object);
    struct bank *bank = lull_bank_of(start);
    struct row *row = row_of(bank, start);

    word saved = mask_here();
    tile_lock(start);
    plane_set(&row->scan, bit_of(start));
    if (kind == PLAIN)
        plane_clear(&row->exact, bit_of(start));
    tile_unlock(start);
    if (kind == PLAIN && lull_marking)
        lull_chunk_keep_plain(bank, start);
    unmask_here(saved);
    saved = pin(); /* another lull_seal may replace the tables */
    if (UNLIKELY(permanent_in_row(bank, start) & bit_of(start))) /* it was sealed as data */
        (*lull_core->remember)(object);
    unpin(saved);
}

/* A short plain object is plain from birth: a scan that meets it before it is zeroed can at worst
 * keep a little garbage for one cycle. A long one could keep much, so it starts as data. */
void *lull_allocate_untyped(struct request *request)
{
    enum kind kind = request->kind;
    if (request->granules >= TILE_GRANULES)
        request->kind = DATA;
    /* Volatile, so that the start stays in sight while only a cursor is in the registers. */
    void *volatile object = lull_allocate(request);
    if (object && kind == PLAIN) {
        zero_pairs(object, request->granules * GRANULE_BYTES);
        if (request->kind != PLAIN)
            lull_become(object, PLAIN);
    }
    return object;
}

__attribute__((noinline)) static void *alloc_slowly(size_t size, enum kind kind)
{
    struct request request;
    request_init(&request, granules_for(size), kind);
    return FENCED(lull_allocate_untyped(&request), size);
}

/* Returns NULL before the slow path is called, so that its frame is off a small stack by then. */
__attribute__((noinline)) static void *alloc_quickly(size_t size, enum kind kind)
{
    if (size - 1 >= (size_t)(TILE_GRANULES - 2) * GRANULE_BYTES)
        return NULL;
    size_t granules = granule_of(size + lull_buffer.rounding);

    void *object = try_buffer(&lull_buffer, granules, kind);
    if (!object && lock_to_take_at_once()) {
        object = take_at_once(granules, kind);
        lull_unlock();
    }
    if (object && kind == PLAIN)
        zero_pairs(object, granules * GRANULE_BYTES);
    return FENCED(as_address(object), size);
}

static inline void *alloc_untyped(size_t size, enum kind kind)
{
    void *object;
    if (FAVOUR_SPEED && (kind == DATA || size < 8 * sizeof(word)) &&
        bump_inline(size, kind == DATA ? LULL_ROW_DATA : LULL_ROW_PLAIN, &object))
        return object;
    object = alloc_quickly(size, kind);
    return object ? object : alloc_slowly(size, kind);
}

void *lull_alloc(size_t size)
{
    return alloc_untyped(size, PLAIN);
}

void *lull_alloc_data(size_t size)
{
    return alloc_untyped(size, DATA);
}
