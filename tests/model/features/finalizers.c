/* Finalizers and pre-finalizers: each runs once, for garbage alone, before its memory is reused. */
#include "../model.h"
#include <lull/finalize.h>

static bool in_use;

static struct shadow *check_is_garbage(const void *object)
{
    struct shadow *shadow = shadow_at(object);
    CHECK(shadow && shadow->address == object);
    if (!shadow->dead)
        trace_shadows();
    if (!shadow->dead)
        FAIL("the reachable object at %p was finalized", object);
    return shadow;
}

static void prefinalize(void *object)
{
    struct shadow *shadow = check_is_garbage(object);
    CHECK(shadow->prefinalizer && sim.held[LULL_HOLD_THREADS]);
    CHECK(shadow->weak_tail || memcmp(object, shadow->copy, shadow->size) == 0);
    shadow->prefinalizer = false;
}

/* The debug build spoils its pointers, so only data is compared. */
static void finalize(void *object)
{
    bool interruptible = model.interruptible;
    model.interruptible = false;
    struct shadow *shadow = check_is_garbage(object);
    CHECK(shadow->finalizer && !shadow->prefinalizer);
    sim_check_at_rest();
    if (!model.finishing && one_in(4)) {
        insert(allocate());
        preempt();
    }
    CHECK(shadow->form != DATA || memcmp(object, shadow->copy, shadow->size) == 0);
    shadow->finalizer = false;
    shadow_forget(shadow);
    model.interruptible = interruptible;
}

OPERATION(set_a_finalizer, IN_THREAD, 10)
{
    struct shadow *object = in_use ? pick_object() : NULL;
    if (!object)
        return;
    bool pre = one_in(2);
    bool wanted = !one_in(8);
    lull_status status;
    hold(object);
    INTERRUPTIBLY(status = pre ? lull_set_prefinalizer(object->address, wanted ? prefinalize : NULL)
                               : lull_set_finalizer(object->address, wanted ? finalize : NULL));
    object->noted = true;
    if (status == LULL_OK)
        *(pre ? &object->prefinalizer : &object->finalizer) = wanted;
    else
        check_refusal(status);
    let_go();
}

OPERATION(run_finalizers, IN_THREAD, 10)
{
    const struct heap *heap = pick_heap();
    size_t most = choose(8);
    bool due = lull_finalizers_due(heap ? heap->lull : NULL);
    size_t count;
    INTERRUPTIBLY(count = lull_run_finalizers(heap ? heap->lull : NULL, most));
    CHECK(count <= most && !count == !(due && most));
}

static void forget(struct shadow *noted)
{
    bool excused = !noted->dead || (model.sealed && model.finishing);
    if (!excused && (noted->finalizer || noted->prefinalizer))
        FAIL("the object at %p went without its finalizer", (void *)noted->address);
}

static void start(void)
{
    in_use = one_in(2);
}

static void tidy(void)
{
    lull_run_finalizers(NULL, SIZE_MAX);
    for (size_t i = 0; numbered_heap(i); i++)
        lull_run_finalizers(numbered_heap(i)->lull, SIZE_MAX);
}

FEATURE(.start = start, .forget = forget, .tidy = tidy)
