/* Boehm's topologically ordered finalizers. Unlike Lull's own they may follow pointers and
 * resurrect what they find. So all that they can reach is marked too, in the pause that ends
 * marking. */
#include "../../inspect/walk.h"
#include "../../trace/roots.h"
#include "boehm.h"

enum {
    REVIVING_BUDGET = 1 << 16,
    CYCLES_BEFORE_NESTING = 2
};

static struct records finalizers;
static struct record *SHARED queue;
static SHARED bool on_demand;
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
    struct marker *marker = &lull_marker;
    size_t work = marker->work;
    struct revival revival;
    revival_begin(&revival);
    marker_push(marker, address);
    do
        lull_marker_begin_slice(marker, REVIVING_BUDGET);
    while (!lull_revival_step(&revival));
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

/* Marks what a dead object points to, so that those are finalized in a later cycle. With
 * ORDER_BY_ALL that includes the object itself. False drops the record of an object that has been
 * freed. */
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

static void process_unreachable(void)
{
    ASSERT_LOCKED();
    const struct record *earlier = queue;
    lull_gc_break_short_links();
    lull_gc_filter(&finalizers, hold_back_targets);
    lull_gc_filter(&finalizers, survives_or_queue);
    for (const struct record *record = queue; record != earlier; record = record->next)
        revive((word)record->ready);
    lull_gc_break_long_links();
    lull_gc.deferred_work = lull_gc.deferred_work | (queue != NULL);
}

int GC_should_invoke_finalizers(void)
{
    return queue != NULL;
}

static bool invoke_one(void)
{
    gc_lock();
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

/* The call that is running finalizers by itself, or that one of them has left by longjmp. */
static struct {
    const struct lull_thread *thread;
    const volatile word *token; /* in its frame; or NULL */
    GC_word since;              /* by GC_get_gc_no */
    unsigned depth;             /* of the calls that may lie above it */
} invoker;

/* A frame is gone if its thread is, or is now above it, or has written over it. */
READS_ANYTHING static bool invoker_has_left(const volatile word *here)
{
    bool own = invoker.thread == current_mutator();
    if (!invoker.token || (own ? (word)here >= (word)invoker.token
                               : invoker.thread && invoker.thread->stack_high &&
                                     !lull_mutator_is_attached(invoker.thread)))
        return true;
    return read_conservatively((const any_word *)invoker.token) != ~(word)invoker.token;
}

/* A finalizer that allocates must not start the next, or a long queue would overflow the stack. But
 * a frame that was left can look whole for ever. So a call may nest after some cycles, twice as
 * many at each depth. */
static bool may_invoke(const volatile word *here)
{
    if (invoker_has_left(here)) {
        invoker.depth = 0;
        return true;
    }
    GC_word waited = GC_get_gc_no() - invoker.since;
    return invoker.thread == current_mutator() && waited >> invoker.depth >= CYCLES_BEFORE_NESTING;
}

/* These two need the lock, and release it around the program's code. */
static void invoke_all(volatile word *token)
{
    ASSERT_LOCKED();
    *token = ~(word)token;
    invoker.depth++;
    do { /* again if another mutator has left some to this one */
        invoker.thread = current_mutator();
        invoker.token = token;
        invoker.since = GC_get_gc_no();
        lull_unlock();
        invoke_one();
        gc_lock();
    } while (queue);
    invoker.token = NULL;
}

static void notify(GC_finalizer_notifier_proc function)
{
    ASSERT_LOCKED();
    notified_in = GC_get_gc_no();
    lull_unlock();
    function();
    gc_lock();
}

static void invoke_or_notify(void)
{
    if (!queue)
        return;
    gc_lock();
    GC_finalizer_notifier_proc function = notifier;
    volatile word token;
    bool may = may_invoke(&token);
    if (may && !on_demand)
        invoke_all(&token);
    else if (may && function && notified_in != GC_get_gc_no())
        notify(function);
    lull_unlock();
}

static void move_finalizer(const void *object, const void *copy)
{
    gc_lock();
    struct record *record = lull_gc_take(&finalizers, object);
    if (record && copy) {
        record->key = GC_HIDE_POINTER(copy);
        lull_gc_insert(&finalizers, record);
    }
    lull_unlock();
}

void lull_gc_enable_finalization(void)
{
    GC_init();
    lull_gc.process_unreachable = process_unreachable;
    lull_gc.finalize = invoke_or_notify;
    lull_gc.move_finalizer = move_finalizer;
}

/* If memory is short, nothing changes and the old values are not given. */
static void register_finalizer(enum ordering ordering, void *object, GC_finalization_proc function,
                               void *data, GC_finalization_proc *old_function, void **old_data)
{
    lull_gc_enable_finalization();
    struct record *record = function ? lull_gc_prepare(&finalizers, object) : NULL;
    if (function && !record)
        return;

    gc_lock();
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
