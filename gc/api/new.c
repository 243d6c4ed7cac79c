/* Typed objects. */
#include "new.h"
#include "../trace/layout.h"
#include "../trace/object.h"
#include "../trace/typed.h"
#include "alignment.h"

/* How an object is born if this CPU runs no slice until it has its type word. Another CPU's marker
 * could still see it, so there it has to start as pointer-free. */
#define UNSEEN_TYPED (SEVERAL_CPUS ? POINTER_FREE : TYPED)

bool lull_types_prepare(void)
{
    if (ACQUIRE(lull_types.last))
        return true;
    size_t count = (size_t)2 << highest_bit((ACQUIRE(lull_cycle.config.max_types) - 1) | 1);
    struct type_slot *slots = lull_allocate_record(
        count * sizeof *slots + (LULL_MAX_NESTING - 1) * sizeof(struct progress));
    if (!slots)
        return false;
    lull_lock();
    if (lull_types.slots) /* another thread was quicker */
        lull_free_record(slots);
    else
        lull_types_start(slots, count);
    lull_unlock();
    return true;
}

const struct type_slot *lull_type_enter(const struct lull_type *type)
{
    if (!is_started())
        return fail(LULL_NOT_STARTED);
    if (!type)
        return fail(LULL_BAD_LAYOUT);
    if (!lull_types_prepare())
        return NULL;
    lull_status why;
    const struct type_slot *slot = lull_type_intern(type, &why);
    return slot ? slot : fail(why);
}

/* A type that has been seen is usually in its first-choice slot. */
static inline const struct type_slot *slot_of(const struct lull_type *type)
{
    if (UNLIKELY(!ACQUIRE(lull_types.last) || !type))
        return lull_type_enter(type);
    compiler_fence(); /* the slots are read after the size, and a slot's facts after its type */
    const struct type_slot *slot = &lull_types.slots[type_home(&lull_types, type)];
    bool at_home = ACQUIRE(slot->type) == type;
    compiler_fence();
    return LIKELY(at_home) ? slot : lull_type_enter(type);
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

static bool enrol_finalizer(void *object, const struct lull_ending *finalizer)
{
    return !finalizer->run || finalizer->enrol(object, finalizer->run) == LULL_OK;
}

/* Tells the features that will have work to do for this object. If the finalizer is refused, the
 * pre-finalizer is withdrawn: neither may run on an object that its user never had. */
static bool enrol(void *object, const struct type_slot *slot)
{
    const struct lull_type *type = slot->type;
    if (slot->shape & HAS_WEAK_FIELDS && !(*lull_types.watch)(object))
        return false;
    if (!enrol_finalizer(object, &type->prefinalizer))
        return false;
    if (enrol_finalizer(object, &type->finalizer))
        return true;
    if (type->prefinalizer.run)
        type->prefinalizer.enrol(object, NULL);
    return false;
}

/* Apart, to keep its event off the deepest path. */
NOINLINE static void let_extensions_place(struct request *request, const struct type_slot *slot)
{
    struct typed_request typed;
    typed.slot = slot;
    typed.request = request;
    inline_call_hooks(HOOK_PLACE_TYPED, &typed);
}

static inline void *allocate_of_type(struct request *request, const struct type_slot *slot,
                                     size_t count)
{
    const struct lull_type *type = slot->type;
    size_t bytes = typed_bytes(type, count);
    if (bytes == SIZE_MAX)
        return fail(LULL_TOO_LARGE);
    if (slot->shape & HAS_FINALIZER && count != 1 && !trailing_field(type))
        return fail(LULL_BAD_SIZE);

    bool tight = request->alignment >= TYPE_ASIDE_GRANULES &&
                 bytes % (TYPE_ASIDE_GRANULES * GRANULE_BYTES) == 0 &&
                 lull_goes_tight(request, bytes);
    request->granules = tight ? granule_of(bytes) : granules_for_typed(bytes);
    request->kind =
        lull_port_in_handler() ? UNSEEN_TYPED : POINTER_FREE; /* no slice interrupts one */
    if (UNLIKELY(is_hooked(HOOK_PLACE_TYPED)))
        let_extensions_place(request, slot);
    void *object = lull_allocate(request);
    if (!object)
        return NULL;
    granule start = granule_of((word)object);
    zero_pairs(object, request->granules * GRANULE_BYTES);
    if (request->granules < TYPE_ASIDE_GRANULES)
        *type_word_of(start + request->granules) =
            type_word_seal(start, type_word_half(index_of_slot(slot), bytes));
    else
        lull_type_write(start, start + request->granules, index_of_slot(slot), bytes);
    if (request->kind == POINTER_FREE)
        lull_become(object, TYPED);
    (void)FENCED(object, bytes);
    bool ready = !(slot->shape & (HAS_WEAK_FIELDS | HAS_FINALIZER)) || enrol(object, slot);
    return ready ? request->block : NULL; /* read only now, so that it keeps the object alive */
}

void *lull_allocate_typed(struct request *request, const struct lull_type *type, size_t count)
{
    const struct type_slot *slot = slot_of(type);
    return slot ? allocate_of_type(request, slot, count) : NULL;
}

void *lull_new_array(const struct lull_type *type, size_t count)
{
    const struct type_slot *slot = slot_of(type);
    if (!slot)
        return NULL;
    struct request request;
    request_init(&request, 0, POINTER_FREE);
    return allocate_of_type(&request, slot, count);
}

NOINLINE static void *new_slowly(const struct type_slot *slot)
{
    const struct lull_type *type = slot->type;
    void *object = NULL;
    size_t granules = ACQUIRE(slot->made_granules); /* once, as lull_types_divert may clear it */
    if (granules && lock_to_take_quickly()) {
        if ((object = take_quickly(granules, UNSEEN_TYPED))) {
            init_typed(granule_of((word)object), granules, slot->lone);
            if (UNSEEN_TYPED != TYPED)
                lull_become(object, TYPED);
        }
        object = as_address(object);
        lull_unlock();
        object = FENCED(object, type->size);
    }
    if (object)
        return object;
    struct request request;
    request_init(&request, 0, POINTER_FREE);
    return allocate_of_type(&request, slot, !trailing_field(type));
}

NOINLINE static void *new_by_extension(const struct type_slot *slot)
{
    struct typed_request typed;
    typed.slot = slot;
    return inline_call_hooks(HOOK_NEW, &typed) && typed.object ? typed.object
                                                               : new_slowly(typed.slot);
}

void *lull_new(const struct lull_type *type)
{
    const struct type_slot *slot = slot_of(type);
    if (UNLIKELY(!slot))
        return NULL;
    size_t granules = ACQUIRE(slot->made_granules);
    if (UNLIKELY(!granules))
        return FAVOUR_SPEED ? new_by_extension(slot) : new_slowly(slot);
    void *object = LIKELY(buffer_may_serve(&lull_buffer, granules))
                       ? try_buffer_typed(&lull_buffer, slot, granules)
                       : NULL;
    return LIKELY(object) ? object : new_slowly(slot);
}
