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
    if (!shadow->lost)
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

static void do_other_work(void)
{
    if (!model.finishing && one_in(4)) {
        insert(allocate());
        preempt();
    }
}

/* The object is on the real stack, which nothing scans here; a register stands for that. On a
 * border it would keep the object that ends there too. */
static void finalize_strictly(struct shadow *shadow)
{
    CHECK(shadow->dead && !shadow->prefinalizer);
    if (!model.finishing) {
        store_integer(model.registers, MOST_HELD - 1,
                      (uintptr_t)shadow->address + is_border(shadow->address));
        do_other_work();
        store_integer(model.registers, MOST_HELD - 1, 0);
    }
    shadow->finalizer = false;
    if (!lull_is_permanent(shadow->address)) /* it may have been sealed in its queue */
        shadow_forget(shadow);
}

static void finalize_and_perhaps_keep(struct shadow *shadow)
{
    check_reachable();
    shadow->finalizer = false;
    if (model.finishing)
        return;
    hold(shadow);
    do_other_work();
    if (one_in(4))
        store(pick_place(), shadow);
    let_go();
}

static void finalize(void *object)
{
    bool interruptible = model.interruptible;
    model.interruptible = false;
    struct shadow *shadow = check_is_garbage(object);
    CHECK(shadow->finalizer);
    sim_check_at_rest();
    if (!has_strict_type(shadow))
        finalize_and_perhaps_keep(shadow);
    else
        finalize_strictly(shadow);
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
    in_use = !model.bare && one_in(2);
}

static void resized(struct shadow *noted, struct shadow *copy)
{
    copy->finalizer = noted->finalizer;
    copy->prefinalizer = noted->prefinalizer;
    copy->lost = noted->lost;
}

static size_t run_all_finalizers(void)
{
    size_t count = lull_run_finalizers(NULL, SIZE_MAX);
    for (size_t i = 0; numbered_heap(i); i++)
        count += lull_run_finalizers(numbered_heap(i)->lull, SIZE_MAX);
    return count;
}

/* What one finalizer reaches may hold up another. */
static void tidy(void)
{
    do {
        run_all_finalizers();
        collect_everything();
    } while (run_all_finalizers());
    collect_everything();
}

FEATURE(.resized = resized, .start = start, .forget = forget, .tidy = tidy)
