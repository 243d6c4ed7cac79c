/* The table of types. */
#include "../base/core.h"
#include "../collect/trace.h"
#include "allocate.h"
#include "layout.h"

static const struct lull_field ref_fields[] = {LULL_ENTRY("ref", 0, 1, 0, NULL, NULL)};
const struct lull_type lull_ref_type = {
    .name = "ref", .size = sizeof(void *), .fields = ref_fields, .field_count = 1};

static bool make_type_table(struct type_table *table)
{
    size_t count = (size_t)2 << highest_bit((lull_core->config.max_types - 1) | 1);
    struct type_slot *slots =
        lull_allocate_own(count * sizeof *slots + (LULL_MAX_NESTING - 1) * sizeof(struct progress));
    if (!slots)
        return false;

    lull_lock();
    if (table->slots) { /* another thread was quicker */
        lull_free_own(slots);
    } else {
        lull_core->marker.trace = lull_trace;
        lull_core->marker.nested = (struct progress *)(slots + count);
        table->slots = slots;
        compiler_fence(); /* whoever sees a size sees the slots */
        RELEASE(table->last, count - 1);
    }
    lull_unlock();
    return true;
}

/* Does nothing if another thread has filled the slot since it was seen empty. */
static void fill_slot(struct type_slot *slot, size_t index, const struct lull_type *type,
                      uint32_t shape)
{
    size_t granules = granules_for_typed(type->size);
    bool quick = type->size <= MOST_BYTES_IN_ONE_STEP && !(shape & (HAS_WEAK_FIELDS | HAS_ENDING));

    word saved = mask();
    if (!slot->type) {
        slot->shape = shape;
        slot->lone = type_word_half(index, type->size);
        slot->made_granules = quick && !lull_core->regions ? (uint8_t)granules : 0;
        slot->traced_granules = shape & MAPPED && granules <= UINT8_MAX ? (uint8_t)granules : 0;
        RELEASE(slot->type, type);
    }
    unmask(saved);
}

const struct type_slot *lull_type_enter(const struct lull_type *type)
{
    if (!lull_core)
        return fail(LULL_NOT_STARTED);
    if (!type)
        return fail(LULL_BAD_LAYOUT);
    struct type_table *table = &lull_core->types;
    if (!ACQUIRE(table->last) && !make_type_table(table))
        return NULL;

    size_t index = type_home(table, type);
    for (size_t tries = 0; tries <= table->last; tries++, index = (index + 1) & table->last) {
        struct type_slot *slot = &table->slots[index];
        if (!ACQUIRE(slot->type)) {
            uint32_t shape;
            if (!lull_layout_check(type, &shape))
                return fail(LULL_BAD_LAYOUT);
            fill_slot(slot, index, type, shape);
        }
        if (ACQUIRE(slot->type) == type)
            return slot;
    }
    return fail(LULL_TOO_MANY_TYPES);
}

static size_t refuse_size(lull_status why)
{
    lull_report(why);
    return SIZE_MAX;
}

size_t lull_type_count(const struct contents *contents, size_t size)
{
    if (!contents->type)
        return refuse_size(LULL_CORRUPT);
    if (contents->shape & HAS_WEAK_FIELDS) /* a copy could escape being cleared */
        return refuse_size(LULL_BAD_LAYOUT);
    const struct lull_field *trailing = trailing_field(contents->type);
    size_t head = trailing ? contents->type->size : 0;
    size_t stride = trailing ? field_stride(trailing) : contents->type->size;
    size_t count = size < head ? 0 : lull_divide(size - head, stride);
    return head + count * stride == size ? count : refuse_size(LULL_BAD_SIZE);
}
