/* The table of types. */
#include "layout.h"
#include "typed.h"

static const struct lull_field ref_fields[] = {LULL_ENTRY("ref", 0, 1, 0, NULL, NULL)};
const struct lull_type lull_ref_type = {
    .name = "ref", .size = sizeof(void *), .fields = ref_fields, .field_count = 1};

void lull_types_start(struct type_slot *slots, size_t count)
{
    ASSERT_LOCKED();
    lull_marker.nested = (struct progress *)(slots + count);
    lull_types.wipe_stack = lull_wipe_after_types;
    lull_types.trace = lull_trace_typed;
    lull_types.slots = slots;
    compiler_fence(); /* whoever sees a size sees the slots */
    RELEASE(lull_types.last, count - 1);
}

/* Does nothing if another thread has filled the slot since it was seen empty. */
static void fill_slot(struct type_slot *slot, size_t index, const struct lull_type *type,
                      uint32_t shape)
{
    size_t granules = granules_for_typed(type->size);
    bool quick = is_made_in_one_step(type, shape);
    word saved = mask();
    if (!slot->type) {
        slot->shape = shape;
        slot->lone = type_word_half(index, type->size);
        slot->made_granules = quick && !is_hooked(HOOK_NEW) ? (uint8_t)granules : 0;
        slot->traced_granules = shape & MAPPED && granules < min_of(TYPE_ASIDE_GRANULES, UINT8_MAX)
                                    ? (uint8_t)granules
                                    : 0;
        RELEASE(slot->type, type);
    }
    unmask(saved);
}

const struct type_slot *lull_type_intern(const struct lull_type *type, lull_status *why)
{
    size_t index = type_home(&lull_types, type);
    *why = LULL_BAD_LAYOUT;
    for (size_t tries = 0; tries <= lull_types.last; tries++) {
        struct type_slot *slot = &lull_types.slots[index];
        if (!ACQUIRE(slot->type)) {
            uint32_t shape;
            if (!lull_layout_check(type, &shape))
                return NULL;
            fill_slot(slot, index, type, shape);
        }
        if (ACQUIRE(slot->type) == type)
            return slot;
        index = (index + 1) & lull_types.last;
    }
    *why = LULL_TOO_MANY_TYPES;
    return NULL;
}

uint32_t lull_types_divert(void)
{
    ASSERT_LOCKED();
    uint32_t shapes = 0;
    for (size_t i = 0; lull_types.last && i <= lull_types.last; i++) {
        struct type_slot *slot = &lull_types.slots[i];
        RELEASE(slot->made_granules, 0);
        shapes |= ACQUIRE(slot->type) ? slot->shape : 0;
    }
    return shapes;
}

/* Masked, as the tables move when the bank is extended. */
void lull_type_write(granule start, granule end, size_t index, size_t bytes)
{
    word saved = mask_local();
    uint8_t *aside = type_aside(start, end);
    if (aside) {
        aside[0] = index % (1 << TYPE_ASIDE_BITS);
        aside[1] = (uint8_t)(index >> TYPE_ASIDE_BITS);
        aside[2] = (uint8_t)((end - start) * GRANULE_BYTES - bytes);
    } else {
        *type_word_of(end) = type_word_seal(start, type_word_half(index, bytes));
    }
    unmask_local(saved);
}

struct contents lull_type_read_aside(granule start, granule end)
{
    const uint8_t *aside = type_aside(start, end);
    const struct type_slot *slot =
        &lull_types.slots[(aside[0] | (size_t)aside[1] << TYPE_ASIDE_BITS) & lull_types.last];
    return (struct contents){slot->type, (end - start) * GRANULE_BYTES - aside[2], slot->shape};
}
