/* Finalizers in Boehm's order. Unlike Lull's own they may follow pointers and keep what they find,
 * so once marking has ended, all that they can reach is marked too, in the same pause. */
#include "../../inspect/walk.h"
#include "boehm.h"

enum {
    REVIVING_BUDGET = 1 << 16
};

static struct records finalizers;
static struct record *SHARED queue;
static SHARED bool on_demand;
static bool invoking;
static SHARED GC_finalizer_notifier_proc notifier;
static GC_word notified_in; /* by GC_get_gc_no */

bool lull_gc_is_dead(const void *address)
{
    struct object object;
    lull_object_find(address, &object);
    return object.start && lull_walk_is_garbage(&object);
}

static void revive(word address)
{
    struct marker *marker = &lull_core->marker;
    size_t work = marker->work;
    marker_push(marker, address);
    do
        marker_begin_slice(marker, REVIVING_BUDGET);
    while (!lull_marker_drain(marker, REVIVING_BUDGET));
    marker->work = work;
}

static void revive_target(struct walk *walk, const struct link *link)
{
    (void)walk;
    if (link->strength != LINK_WEAK)
        revive(link->value);
}

static void revive_other_target(struct walk *walk, const struct link *link)
{
    if (link->target.start != link->holder->start)
        revive_target(walk, link);
}

/* Whatever a dead object points to must wait for it, even if that is the object itself. */
static bool hold_back_targets(struct record *record)
{
    struct object object;
    if (lull_object_find(GC_REVEAL_POINTER(record->key), &object) != LULL_OK)
        return false;
    if (record->ordering != ORDER_BY_NONE && lull_walk_is_garbage(&object)) {
        struct walk walk;
        walk.root = NULL;
        walk.link = record->ordering == ORDER_BY_ALL ? revive_target : revive_other_target;
        walk.sp = NULL;
        lull_walk_references(&walk, &object);
    }
    return true;
}

static bool survives_or_queue(struct record *record)
{
    if (!lull_gc_is_dead(GC_REVEAL_POINTER(record->key)))
        return true;
    record->ready = GC_REVEAL_POINTER(record->key);
    record->next = queue;
    queue = record;
    return false;
}

static void settle_deaths(void)
{
    const struct record *earlier = queue;
    lull_gc_break_short_links();
    lull_gc_filter(&finalizers, hold_back_targets);
    lull_gc_filter(&finalizers, survives_or_queue);
    for (const struct record *record = queue; record != earlier; record = record->next)
        revive((word)record->ready);
    lull_gc_break_long_links();
    lull_gc.attention = lull_gc.attention | (queue != NULL);
}

int GC_should_invoke_finalizers(void)
{
    return queue != NULL;
}

static bool invoke_one(void)
{
    lull_lock();
    struct record *record = queue;
    if (record)
        queue = record->next;
    lull_unlock();
    if (!record)
        return false;

    GC_finalization_proc function = record->function;
    void *object = record->ready;
    void *data = record->data;
    zero_pairs(record, sizeof *record); /* a stale pointer to it must keep nothing else alive */
    function(object, data);
    return true;
}

int GC_invoke_finalizers(void)
{
    int count = 0;
    while (queue && invoke_one())
        count++;
    return count;
}

/* Each of these two is entered with lock_among_cpus, and lets go of it around the user's code. */
static void invoke_all(void)
{
    invoking = true;
    do {
        unlock_among_cpus();
        GC_invoke_finalizers();
        lock_among_cpus();
    } while (SEVERAL_CPUS && queue); /* another thread has left them to this one */
    invoking = false;
}

static void notify(GC_finalizer_notifier_proc function)
{
    notified_in = GC_get_gc_no();
    unlock_among_cpus();
    function();
    lock_among_cpus();
}

/* A finalizer that allocates must not start the next, or a long queue would overflow the stack. */
static void invoke_or_notify(void)
{
    if (!queue)
        return;
    lock_among_cpus();
    GC_finalizer_notifier_proc function = notifier;
    if (!invoking && !on_demand)
        invoke_all();
    else if (!invoking && function && notified_in != GC_get_gc_no())
        notify(function);
    unlock_among_cpus();
}

static void forget_finalizer(const void *object)
{
    lull_lock();
    lull_gc_take(&finalizers, object);
    lull_unlock();
}

void lull_gc_watch_deaths(void)
{
    GC_init();
    lull_gc.settle_deaths = settle_deaths;
    lull_gc.finalize = invoke_or_notify;
    lull_gc.forget = forget_finalizer;
}

/* If memory is short, nothing changes and the old values are not given. */
static void register_finalizer(enum ordering ordering, void *object, GC_finalization_proc function,
                               void *data, GC_finalization_proc *old_function, void **old_data)
{
    lull_gc_watch_deaths();
    struct record *record = function ? lull_gc_prepare(&finalizers, object) : NULL;
    if (function && !record)
        return;

    lull_lock();
    const struct record *old = lull_gc_take(&finalizers, object);
    if (old_function)
        *old_function = old ? old->function : NULL;
    if (old_data)
        *old_data = old ? old->data : NULL;
    if (record) {
        record->function = function;
        record->data = data;
        record->ordering = ordering;
        lull_gc_insert(&finalizers, record);
    }
    lull_unlock();
    GC_reachable_here(object);
}

void GC_register_finalizer(void *object, GC_finalization_proc function, void *data,
                           GC_finalization_proc *old_function, void **old_data)
{
    register_finalizer(ORDER_BY_ALL, object, function, data, old_function, old_data);
}

void GC_register_finalizer_ignore_self(void *object, GC_finalization_proc function, void *data,
                                       GC_finalization_proc *old_function, void **old_data)
{
    register_finalizer(ORDER_BY_OTHERS, object, function, data, old_function, old_data);
}

void GC_register_finalizer_no_order(void *object, GC_finalization_proc function, void *data,
                                    GC_finalization_proc *old_function, void **old_data)
{
    register_finalizer(ORDER_BY_NONE, object, function, data, old_function, old_data);
}

void GC_set_finalize_on_demand(int wanted)
{
    on_demand = wanted;
}

int GC_get_finalize_on_demand(void)
{
    return on_demand;
}

void GC_set_finalizer_notifier(GC_finalizer_notifier_proc function)
{
    notifier = function;
}
