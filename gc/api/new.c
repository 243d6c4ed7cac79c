/* Typed objects. */
#include "new.h"
#include "../trace/layout.h"
#include "../trace/object.h"
#include "../trace/typed.h"
#include "alignment.h"

/* How an object is born if this CPU runs no slice until it has its type word. Another CPU's marker
 * could still see it, so there it has to start as pointer-free. */
#define UNSEEN_TYPED (SEVERAL_CPUS ? POINTER_FREE : TYPED)

enum {
    MOST_MASKED_GRANULES = 10
};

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

bool lull_types_prepare_ahead(void)
{
    lull_status why;
    if (!lull_types_prepare())
        return false;
    lull_type_intern(&lull_ref_type, &why); /* or a handler would have to check its layout */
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

static ALWAYS_INLINE void *make_typed(struct request *request, const struct type_slot *slot,
                                      size_t count, bool in_handler)
{
    const struct lull_type *type = slot->type;
    size_t bytes = typed_bytes(type, count);
    if (bytes == SIZE_MAX)
        return lull_refuse(LULL_TOO_LARGE);
    if (slot->shape & HAS_FINALIZER && count != 1 && !trailing_field(type))
        return fail(LULL_BAD_SIZE);

    bool tight = request->alignment >= TYPE_ASIDE_GRANULES &&
                 bytes % (TYPE_ASIDE_GRANULES * GRANULE_BYTES) == 0 &&
                 lull_goes_tight(request, bytes);
    request->granules = tight ? granule_of(bytes) : granules_for_typed(bytes);
    request->kind = in_handler ? UNSEEN_TYPED : POINTER_FREE; /* no slice interrupts one */
    if (UNLIKELY(is_hooked(HOOK_PLACE_TYPED)))
        let_extensions_place(request, slot);
    void *object =
        FAVOUR_SPEED && in_handler ? lull_allocate_in_handler(request) : lull_allocate(request);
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

static void *allocate_of_type(struct request *request, const struct type_slot *slot, size_t count)
{
    return make_typed(request, slot, count, lull_port_in_handler());
}

/* A handler never collects, so it is spared the way in. */
#define IS_QUICK_HANDLER (OPTIMISED && FAVOUR_SPEED && UNLIKELY(lull_port_in_handler()))

NOINLINE static void *new_for_handler(const struct lull_type *type, size_t count)
{
    const struct type_slot *slot = slot_of(type);
    struct request request;
    request_init(&request, 0, POINTER_FREE);
    return slot ? make_typed(&request, slot, count, true) : NULL;
}

void *lull_allocate_typed(struct request *request, const struct lull_type *type, size_t count)
{
    const struct type_slot *slot = slot_of(type);
    return slot ? allocate_of_type(request, slot, count) : NULL;
}

static void new_array_entered(void *words, const void *sp)
{
    struct request request;
    request_init(&request, 0, POINTER_FREE);
    request.sp = sp;
    const struct type_slot *slot = slot_of((const struct lull_type *)argument(words, 0));
    leave_with_block(words, &request,
                     slot ? allocate_of_type(&request, slot, argument(words, 1)) : NULL);
}

DOORWAY void *lull_new_array(const struct lull_type *type, size_t count)
{
    return IS_QUICK_HANDLER ? new_for_handler(type, count)
                            : ENTER(new_array_entered, type, count, 0);
}

/* As for untyped objects. Only a short one is zeroed with interrupts masked too, and none while the
 * way to its block may be the long one. */
static inline void *new_masked(const struct type_slot *slot, size_t granules)
{
    if (SEVERAL_CPUS || !TAKES_LISTED || (!OPTIMISED && lull_port_in_handler()) || is_reentered() ||
        !is_on_running_stack(this_cpu()))
        return NULL;
    const bool at_once = granules <= MOST_MASKED_GRANULES && !lull_pool.refills_quickly;
    word saved = mask();
    void *object =
        may_take_masked(granules) ? take_listed(granules, at_once ? TYPED : POINTER_FREE) : NULL;
    if (object)
        pacer_charge_quickly(granules);
    if (object && at_once)
        init_typed(granule_of((word)object), granules, slot->lone);
    unmask(saved);
    if (object && !at_once) {
        init_typed(granule_of((word)object), granules, slot->lone);
        lull_become(object, TYPED);
    }
    return object;
}

NOINLINE static void *new_quickly(const struct type_slot *slot)
{
    size_t granules = ACQUIRE(slot->made_granules); /* once, as lull_types_divert may clear it */
    void *object = granules ? new_masked(slot, granules) : NULL;
    if (object || !granules || !lock_to_take_quickly())
        return object;
    if ((object = take_quickly(granules, UNSEEN_TYPED))) {
        init_typed(granule_of((word)object), granules, slot->lone);
        if (UNSEEN_TYPED != TYPED)
            lull_become(object, TYPED);
    }
    object = as_address(object);
    lull_unlock();
    return FENCED(object, slot->type->size);
}

NOINLINE static void *new_by_extension(const struct type_slot *slot)
{
    struct typed_request typed;
    typed.slot = slot;
    return inline_call_hooks(HOOK_NEW, &typed) ? typed.object : NULL;
}

static ALWAYS_INLINE void *new_from_buffer(const struct type_slot *slot)
{
    size_t granules = ACQUIRE(slot->made_granules);
    if (UNLIKELY(!granules))
        return FAVOUR_SPEED ? new_by_extension(slot) : NULL;
    return LIKELY(buffer_may_serve(&lull_buffer, granules))
               ? try_buffer_typed(&lull_buffer, slot, granules)
               : NULL;
}

/* Without an optimiser, every call comes here first. */
static void new_entered(void *words, const void *sp)
{
    struct request request;
    request_init(&request, 0, POINTER_FREE);
    request.sp = sp;
    const struct type_slot *slot = slot_of((const struct lull_type *)argument(words, 0));
    void *object = NULL;
    if (!OPTIMISED && slot && !(object = new_from_buffer(slot)))
        object = new_quickly(slot);
    if (slot && !object)
        object = allocate_of_type(&request, slot, !trailing_field(slot->type));
    leave_with_block(words, &request, object);
}

#if OPTIMISED

NOINLINE static void *new_slowly(const struct type_slot *slot)
{
    if (IS_QUICK_HANDLER)
        return new_for_handler(slot->type, !trailing_field(slot->type));
    void *object = new_quickly(slot);
    return object ? object : ENTER(new_entered, slot->type, 0, 0);
}

void *lull_new(const struct lull_type *type)
{
    const struct type_slot *slot = slot_of(type);
    if (UNLIKELY(!slot))
        return NULL;
    void *object = new_from_buffer(slot);
    return LIKELY(object) ? object : new_slowly(slot);
}

#else

DOORWAY void *lull_new(const struct lull_type *type)
{
    PAD(1);
    return ENTER(new_entered, type, 0, 0);
}

#endif
