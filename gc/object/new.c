/* Typed objects. */
#include "../base/core.h"
#include "allocate.h"

/* Up to this size, an object is zeroed and typed in the same masked step that makes it. */
enum {
    MOST_BYTES_IN_ONE_STEP = 128
};

static size_t granules_for_typed(size_t bytes)
{
    return granule_of(bytes + sizeof(type_word) + GRANULE_BYTES - 1);
}

static inline void furnish(void *object, size_t granules, size_t index, size_t bytes)
{
    granule start = granule_of((word)object);
    zero_pairs(object, granules * GRANULE_BYTES);
    type_word_write(start, start + granules, index, bytes);
}

static bool array_overflows(size_t size, size_t count)
{
    bool both_small = !((size | count) >> (WORD_BITS / 2 - 1));
    return !both_small && count > lull_divide(MOST_OBJECT_BYTES, size);
}

void *lull_allocate_typed(struct request *request, const struct lull_type *type, size_t count)
{
    size_t index = lull_type_index(type);
    if (index == SIZE_MAX)
        return NULL;
    if (array_overflows(type->size, count))
        return fail(LULL_TOO_LARGE);

    size_t bytes = type->size * count;
    request->granules = granules_for_typed(bytes);
    request->kind = DATA;
    /* Volatile, so that the start stays in sight while only a cursor is in the registers. */
    void *volatile object = lull_allocate(request);
    if (object) {
        furnish(object, request->granules, index, bytes);
        lull_become(object, TYPED);
    }
    return FENCED(object, bytes);
}

void *lull_new_array(const struct lull_type *type, size_t count)
{
    struct request request;
    request_init(&request, 0, DATA);
    return lull_allocate_typed(&request, type, count);
}

void *lull_new(const struct lull_type *type)
{
    size_t index = lull_type_index(type);
    if (UNLIKELY(index == SIZE_MAX))
        return NULL;
    size_t bytes = type->size;
    if (UNLIKELY(bytes > MOST_BYTES_IN_ONE_STEP))
        return lull_new_array(type, 1);

    size_t granules = granules_for_typed(bytes);
    word saved = mask();
    void *object = buffer_bump(&lull_buffer, granules, TYPED);
    if (LIKELY(object)) {
        furnish(object, granules, index, bytes);
        object = as_address(object);
    }
    unmask(saved);
    return LIKELY(object) ? FENCED(object, bytes) : lull_new_array(type, 1);
}
