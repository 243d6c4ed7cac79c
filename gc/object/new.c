/* Typed objects. */
#include "../base/core.h"
#include "allocate.h"
#include "at_once.h"
#include "layout.h"

static inline void furnish(void *object, size_t granules, uint16_t low_half)
{
    granule start = granule_of((word)object);
    zero_pairs(object, granules * GRANULE_BYTES);
    *type_word_of(start + granules) = type_word_seal(start, low_half);
}

/* SIZE_MAX if that overflows. */
static size_t typed_bytes(const struct lull_type *type, size_t count)
{
    const struct lull_field *trailing = trailing_field(type);
    size_t head = trailing ? type->size : 0;
    size_t stride = trailing ? field_stride(trailing) : type->size;
    bool all_small = !((head | stride | count) >> (WORD_BITS / 2 - 1));
    if (!all_small && count > lull_divide(MOST_OBJECT_BYTES - head, stride))
        return SIZE_MAX;
    return head + stride * count;
}

static bool enrol_ending(void *object, const struct lull_ending *ending)
{
    return !ending->run || ending->enrol(object, ending->run) == LULL_OK;
}

/* Tells the features that will have work to do for this object. If the finalizer is refused, the
 * pre-finalizer is withdrawn: neither may run on an object that its user never had. */
static bool enrol(void *object, const struct type_slot *slot)
{
    const struct lull_type *type = slot->type;
    if (slot->shape & HAS_WEAK_FIELDS && !(*lull_core->types.watch)(object))
        return false;
    if (!enrol_ending(object, &type->prefinalizer))
        return false;
    if (enrol_ending(object, &type->finalizer))
        return true;
    if (type->prefinalizer.run)
        type->prefinalizer.enrol(object, NULL);
    return false;
}

static void *allocate_of_type(struct request *request, const struct type_slot *slot, size_t count)
{
    const struct lull_type *type = slot->type;
    size_t bytes = typed_bytes(type, count);
    if (bytes == SIZE_MAX)
        return fail(LULL_TOO_LARGE);
    if (slot->shape & HAS_ENDING && count != 1 && !trailing_field(type))
        return fail(LULL_BAD_SIZE);

    request->granules = granules_for_typed(bytes);
    request->kind = lull_port_in_handler() ? UNSEEN_TYPED : DATA; /* no slice interrupts one */
    if (lull_core->regions)
        lull_core->regions->direct(request, slot);
    /* Volatile, so that the start stays in sight while only a cursor is in the registers. */
    void *volatile object = lull_allocate(request);
    if (!object)
        return NULL;
    furnish(object, request->granules, type_word_half(slot->lone % (1U << TYPE_INDEX_BITS), bytes));
    if (request->kind == DATA)
        lull_become(object, TYPED);
    object = FENCED(object, bytes);
    return !(slot->shape & (HAS_WEAK_FIELDS | HAS_ENDING)) || enrol(object, slot) ? object : NULL;
}

void *lull_allocate_typed(struct request *request, const struct lull_type *type, size_t count)
{
    const struct type_slot *slot = lull_type_enter(type);
    return slot ? allocate_of_type(request, slot, count) : NULL;
}

void *lull_new_array(const struct lull_type *type, size_t count)
{
    struct request request;
    request_init(&request, 0, DATA);
    return lull_allocate_typed(&request, type, count);
}

static inline void *new_quickly(const struct type_slot *slot)
{
    size_t granules = ACQUIRE(slot->made_granules);
    if (UNLIKELY(!granules || !buffer_may_serve(&lull_buffer, granules)))
        return NULL;
    void *object = NULL;
    word saved = mask_buffer(&lull_buffer);
    struct lull_buffer *buffer = own_buffer();
    if (LIKELY(buffer_serves(buffer, granules))) {
        granule start = buffer_cut(buffer, granules, TYPED);
        furnish(address_of(start), granules, slot->lone); /* before another CPU can scan it */
        chunk_be_born(buffer->bank, start, TYPED, false);
        object = as_address(address_of(start));
    }
    unmask_buffer(&lull_buffer, saved);
    return FENCED(object, slot->type->size);
}

__attribute__((noinline)) static void *new_slowly(const struct type_slot *slot)
{
    const struct lull_type *type = slot->type;
    void *object = NULL;
    size_t granules = ACQUIRE(slot->made_granules); /* once, as lull_regions_start takes it away */
    if (granules && lock_to_take_at_once()) {
        if ((object = take_at_once(granules, UNSEEN_TYPED))) {
            furnish(object, granules, slot->lone);
            if (UNSEEN_TYPED != TYPED)
                lull_become(object, TYPED);
        }
        object = as_address(object);
        lull_unlock();
        object = FENCED(object, type->size);
    } else if (FAVOUR_SPEED && lull_core->regions) {
        object = lull_core->regions->new_quickly(slot);
    }
    if (object)
        return object;
    struct request request;
    request_init(&request, 0, DATA);
    return allocate_of_type(&request, slot, !trailing_field(type));
}

/* A type that has been seen is usually in its first-choice slot. */
static inline const struct type_slot *slot_of(const struct lull_type *type)
{
    const struct core *core = lull_core;
    if (UNLIKELY(!core || !ACQUIRE(core->types.last) || !type))
        return lull_type_enter(type);
    compiler_fence(); /* the slots are read after the size, and a slot's facts after its type */
    const struct type_slot *slot = &core->types.slots[type_home(&core->types, type)];
    bool at_home = ACQUIRE(slot->type) == type;
    compiler_fence();
    return LIKELY(at_home) ? slot : lull_type_enter(type);
}

void *lull_new(const struct lull_type *type)
{
    const struct type_slot *slot = slot_of(type);
    if (UNLIKELY(!slot))
        return NULL;
    void *object = new_quickly(slot);
    return LIKELY(object) ? object : new_slowly(slot);
}
