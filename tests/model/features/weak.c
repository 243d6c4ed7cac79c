/* Weak handles and weak fields. */
#include "../model.h"
#include <lull/roots.h>
#include <lull/weak.h>

enum {
    REFERENCES = 16
};

struct holder {
    void *next;
    LULL_WEAK_PTR(void) weak;
};

static const struct lull_field holder_fields[] = {
    LULL_REF(struct holder, next),
    LULL_WEAK(struct holder, weak),
};
static struct lull_type holder_type = {LULL_LAYOUT(struct holder, holder_fields)};
static const struct shape holder_shape = {&holder_type, 2, 1, .special = true};

/* It has a handle, a holder, or neither. */
static struct reference {
    struct lull_weak *handle;
    struct shadow *holder;
    struct shadow *target; /* NULL: it must read as NULL */
} references[REFERENCES];

static void *holders_memory[REFERENCES];
static struct shadow *holders; /* a root, so that any code may read them; NULL if not in use */

static void make_handle(struct reference *reference, struct shadow *target)
{
    struct lull_weak *handle;
    INTERRUPTIBLY(handle = lull_weak_create(target->address));
    if (handle)
        *reference = (struct reference){handle, NULL, target};
    else
        check_failure(SIZE_MAX, SIZE_MAX);
}

static void set_field(struct reference *reference, struct shadow *target)
{
    target->noted = true;
    reference->target = target;
    LULL_WEAK_SET(((struct holder *)reference->holder->address)->weak, target->address);
}

static void make_field(struct reference *reference, struct shadow *target)
{
    struct shadow *holder = allocate_special(&holder_shape);
    if (holder) {
        holder->weak_tail = true;
        store((struct place){holders, (size_t)(reference - references)}, holder);
        reference->holder = holder;
        set_field(reference, target);
    }
}

static void release(struct reference *reference)
{
    lull_weak_release(reference->handle);
    store((struct place){holders, (size_t)(reference - references)}, NULL);
    *reference = (struct reference){0};
}

/* Half of the time this takes the strong pointer away, which may have been the last. */
OPERATION(make_a_weak_reference, IN_THREAD, 15)
{
    struct place source = pick_place();
    struct shadow *target = target_of(source);
    if (!holders || !target)
        return;
    struct reference *reference = &references[choose(REFERENCES)];
    hold(target);
    if (one_in(2))
        store(source, NULL);
    release(reference);
    target->noted = true;
    (one_in(2) ? make_handle : make_field)(reference, target);
    let_go();
}

OPERATION(set_a_weak_field, IN_THREAD | IN_HANDLER, 5)
{
    struct reference *reference = &references[choose(REFERENCES)];
    struct shadow *target = pick_object();
    if (reference->holder && target && !is_off_limits(reference->holder))
        set_field(reference, target);
}

OPERATION(copy_a_weak_field, IN_THREAD | IN_HANDLER, 20)
{
    struct reference *to = &references[choose(REFERENCES)];
    const struct reference *from = &references[choose(REFERENCES)];
    if (!to->holder || !from->holder || has_promised(LULL_FIELDS_USE_THE_BARRIER) ||
        (sim.in_handler && has_promised(LULL_HANDLERS_HIDE_NO_POINTERS)) ||
        (from->target && from->target->resizing) || model.freeing)
        return;
    ((struct holder *)to->holder->address)->weak = ((struct holder *)from->holder->address)->weak;
    to->target = from->target;
}

static bool is_being_freed(const void *address)
{
    const struct freeing *freeing = model.freeing;
    while (freeing && freeing->address != address)
        freeing = freeing->outer;
    return freeing;
}

/* An object that is unreachable, and that no trace has yet buried, comes back to life here. */
OPERATION(read_a_weak_reference, IN_THREAD | IN_HANDLER, 30)
{
    const struct reference *reference = &references[choose(REFERENCES)];
    struct shadow *target = reference->target;
    if (is_off_limits(target) || is_off_limits(reference->holder) || (target && target->resizing))
        return;
    void *read = reference->holder
                     ? LULL_WEAK_GET(((struct holder *)reference->holder->address)->weak)
                     : lull_weak_get(reference->handle);
    if (!read) {
        if (target && !target->lost)
            trace_shadows();
        CHECK(!target || target->lost);
    } else if (target ? read != target->address : !is_being_freed(read)) {
        FAIL("a weak reference gives %p, which is gone", read);
    } else if (!target || target->dead) {
        revive_garbage(); /* the read has shaded it, and so perhaps what it held */
    } else {
        /* No barrier sees a store to the stack, so there the read alone must keep it. */
        store(sim.in_handler || one_in(4) ? pick_place() : place_in(model.stack), target);
    }
}

static void forget(struct shadow *noted)
{
    for (size_t i = 0; i < REFERENCES; i++) {
        if (references[i].target == noted)
            references[i].target = NULL;
    }
}

static void resized(struct shadow *noted, struct shadow *copy)
{
    for (size_t i = 0; i < REFERENCES; i++) {
        if (references[i].target == noted)
            references[i].target = copy;
    }
}

/* The first holder allocates twice. */
static void start(void)
{
    holders = NULL;
    holder_type.movable = model.regions && one_in(2);
    if (model.bare || one_in(2))
        return;
    inhibit();
    lull_free(lull_new(&holder_type));
    allow();
    CHECK_OK(lull_add_root_slots(holders_memory, REFERENCES));
    holders = shadow_add(holders_memory, sizeof holders_memory, ROOT_SLOTS);
}

static void finish(void)
{
    if (!holders)
        return;
    for (size_t i = 0; i < REFERENCES; i++)
        release(&references[i]);
    shadow_forget(holders);
}

FEATURE(.start = start, .forget = forget, .resized = resized, .finish = finish)
