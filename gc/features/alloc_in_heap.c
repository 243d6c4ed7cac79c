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

static void *alloc_in_heap(struct lull_heap *heap, size_t size, size_t alignment, enum kind kind)
{
    struct request request;
    request_init(&request, granules_for(size), kind);
    if (!aim_request(&request, heap, alignment))
        return NULL;
    if (request.granules && lull_goes_tight(&request, size))
        request.granules = granule_of(size);
    else
        count_spare_byte(size);
    return FENCED(lull_allocate_untyped(&request), size);
}

void *lull_heap_alloc(struct lull_heap *heap, size_t size, size_t alignment)
{
    return alloc_in_heap(heap, size, alignment, CONSERVATIVE);
}

void *lull_heap_alloc_data(struct lull_heap *heap, size_t size, size_t alignment)
{
    return alloc_in_heap(heap, size, alignment, POINTER_FREE);
}

void *lull_heap_new(struct lull_heap *heap, const struct lull_type *type, size_t count,
                    size_t alignment)
{
    struct request request;
    request_init(&request, 0, POINTER_FREE);
    return aim_request(&request, heap, alignment) ? lull_allocate_typed(&request, type, count)
                                                  : NULL;
}
