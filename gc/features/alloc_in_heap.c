/* Allocation with a choice of heap and alignment. */
#include "../api/alignment.h"
#include "../api/new.h"
#include "named_heap.h"

static bool aim_request(struct request *request, struct lull_heap *heap, size_t alignment)
{
    if (!is_power_of_two(alignment)) {
        lull_report(LULL_BAD_ALIGNMENT);
        return false;
    }
    request_direct(request, (struct space *)heap);
    if (alignment > GRANULE_BYTES) {
        request->alignment = granule_of(alignment);
        request->buffer = NULL;
        lull_note_alignment(request->alignment);
    }
    return true;
}

static void alloc_in_heap(void *words, const void *sp, enum kind kind)
{
    const size_t size = argument(words, 1);
    struct request request;
    request_init(&request, granules_for(size), kind);
    request.sp = sp;
    void *object = NULL;
    if (aim_request(&request, (struct lull_heap *)argument(words, 0), argument(words, 2))) {
        if (request.granules && lull_goes_tight(&request, size))
            request.granules = granule_of(size);
        else
            count_spare_byte(size);
        object = FENCED(lull_allocate_untyped(&request), size);
    }
    leave_with_block(words, &request, object);
}

static void alloc_plain_in_heap(void *words, const void *sp)
{
    alloc_in_heap(words, sp, CONSERVATIVE);
}

static void alloc_data_in_heap(void *words, const void *sp)
{
    alloc_in_heap(words, sp, POINTER_FREE);
}

DOORWAY void *lull_heap_alloc(struct lull_heap *heap, size_t size, size_t alignment)
{
    PAD(3);
    return ENTER(alloc_plain_in_heap, heap, size, alignment);
}

DOORWAY void *lull_heap_alloc_data(struct lull_heap *heap, size_t size, size_t alignment)
{
    PAD(3);
    return ENTER(alloc_data_in_heap, heap, size, alignment);
}

/* There is no fourth word, so the last two arguments come in an array. */
static void new_in_heap(void *words, const void *sp)
{
    const size_t *count_and_alignment = (const size_t *)argument(words, 2);
    const struct lull_type *type = (const struct lull_type *)argument(words, 1);
    struct request request;
    request_init(&request, 0, POINTER_FREE);
    request.sp = sp;
    bool aimed =
        aim_request(&request, (struct lull_heap *)argument(words, 0), count_and_alignment[1]);
    leave_with_block(words, &request,
                     aimed ? lull_allocate_typed(&request, type, count_and_alignment[0]) : NULL);
}

DOORWAY void *lull_heap_new(struct lull_heap *heap, const struct lull_type *type, size_t count,
                            size_t alignment)
{
    const size_t count_and_alignment[] = {count, alignment};
    return ENTER(new_in_heap, heap, type, count_and_alignment);
}
