/* Foreign heaps: other collectors, which mark in step with Lull through callbacks. */
#include "../plan/incremental/world.h"
#include "../sync/context.h"
#include "../trace/extension.h"
#include "../trace/layout.h"
#include "../trace/roots.h"
#include <lull/foreign.h>

static struct {
    struct extension extension;
    struct lull_foreign_heap *first;
    struct lull_foreign_heap *marking;
    size_t cursor;
} foreign;

static void mark_from(struct lull_foreign_heap *heap)
{
    foreign.marking = heap;
    foreign.cursor = 0;
}

/* Callbacks run with the world stopped. A foreign heap cannot use its own lock in them, since the
 * holder of that may be waiting for Lull's. */
static void enter_foreign(void)
{
    lull_world_stop();
    lull_callback_begin();
}

static void leave_foreign(void)
{
    lull_callback_end();
    lull_world_resume();
}

static void set_foreign_marking(struct lull_foreign_heap *heap, bool marking)
{
    heap->lull_private.marking = marking;
    enter_foreign();
    (marking ? heap->begin : heap->end)(heap->arg);
    leave_foreign();
}

static bool begin_foreign(struct extension *self, void *event)
{
    (void)event;
    (void)self;
    for (struct lull_foreign_heap *heap = foreign.first; heap; heap = heap->lull_private.next)
        set_foreign_marking(heap, true);
    return false;
}

/* Lull has no barrier on what mutators do inside another heap. So each step counts as new work, and
 * only a root scan during which no mutator ran can end marking. */
static bool mark_foreign(struct extension *self, void *scan)
{
    (void)self;
    if (is_first_step(scan))
        mark_from(foreign.first);
    struct lull_foreign_heap *heap = foreign.marking;
    if (!heap)
        return true;
    note_new_work();
    if (!heap->lull_private.marking) { /* it was added after marking, and this is a revival */
        mark_from(heap->lull_private.next);
        return false;
    }

    struct lull_tracer tracer;
    tracer_begin_piece(&tracer, &lull_marker);
    enter_foreign();
    bool done = heap->mark(heap->arg, &foreign.cursor, &tracer);
    leave_foreign();
    tracer_end_piece(&tracer);
    if (done)
        mark_from(heap->lull_private.next);
    return false;
}

/* This cannot wait for the clearing phase: foreign objects that a mutator made in between would be
 * unmarked. So what finalizers revive, in either heap, must be found now too. */
static bool end_foreign(struct extension *self, void *event)
{
    (void)event;
    (void)self;
    while (foreign.first && any_has_trait(TRAIT_REVIVES) && !lull_root_scan_step())
        continue;
    for (struct lull_foreign_heap *heap = foreign.first; heap; heap = heap->lull_private.next)
        set_foreign_marking(heap, false);
    return false;
}

static void shade_foreign(const struct lull_foreign_heap *heap, void *object)
{
    if (object && heap->lull_private.marking) {
        enter_foreign();
        heap->shade(heap->arg, object);
        leave_foreign();
    }
}

static bool trace_foreign(struct lull_tracer *tracer, const char *holder, size_t *cursor)
{
    (void)cursor;
    if (tracer->marker) {
        shade_foreign(tracer->field->detail.data, (void *)field_value(tracer->field, holder));
        tracer->marker->work += STEP_WORK;
    }
    return true;
}

const struct lull_field_kind lull_foreign_kind = {.trace = trace_foreign, .outward = true};

/* Opaque: listing a foreign heap's references would disturb its marks. */
static const struct root_listing foreign_listing = {.roots = NULL};

static const struct extension_ops foreign_ops = {
    .name = "foreign heaps",
    .rank = RANK_WEAK,
    .listing = &foreign_listing,
    .on = {[HOOK_CYCLE_BEGINS] = begin_foreign,
           [HOOK_FIXPOINT] = mark_foreign,
           [HOOK_MARKING_ENDED] = end_foreign},
};

/* The link that points to `heap`, or the NULL that ends the list. Adds the extension on first use.
 * Needs the lock. */
static struct lull_foreign_heap **link_to_foreign(const struct lull_foreign_heap *heap)
{
    ASSERT_LOCKED();
    if (!is_extended_by(&foreign.extension)) {
        foreign.first = foreign.marking = NULL;
        lull_extend(&foreign.extension, &foreign_ops, 0);
    }
    struct lull_foreign_heap **link = &foreign.first;
    while (*link && *link != heap)
        link = &(*link)->lull_private.next;
    return link;
}

lull_status lull_add_foreign_heap(struct lull_foreign_heap *heap)
{
    if (!heap || !heap->begin || !heap->shade || !heap->mark || !heap->end)
        return lull_report(LULL_BAD_ARGUMENT);
    lull_status status = INSIST_ON_THREAD("lull_add_foreign_heap");
    if (status != LULL_OK)
        return status;
    lull_lock();
    struct lull_foreign_heap **link = link_to_foreign(heap);
    if (!*link) {
        heap->lull_private.next = NULL;
        heap->lull_private.marking = false;
        *link = heap;
        lull_set_trait(&foreign.extension, TRAIT_SERIAL_MARKING, true);
        if (lull_marking)
            set_foreign_marking(heap, true);
        note_untracked_change();
    }
    lull_unlock();
    return LULL_OK;
}

lull_status lull_remove_foreign_heap(struct lull_foreign_heap *heap)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    lull_lock();
    struct lull_foreign_heap **link = link_to_foreign(heap);
    if (*link) {
        *link = heap->lull_private.next;
        heap->lull_private.marking = false;
        if (foreign.marking == heap)
            mark_from(*link);
        lull_set_trait(&foreign.extension, TRAIT_SERIAL_MARKING, foreign.first);
    } else {
        status = LULL_NOT_REGISTERED;
    }
    lull_unlock();
    return lull_report(status);
}

lull_status lull_store_foreign(struct lull_foreign_heap *heap, volatile void *slot, void *object)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    lull_lock();
    if (*link_to_foreign(heap)) {
        RELEASE(*(volatile any_word *)slot, (word)object);
        shade_foreign(heap, object);
        note_untracked_change();
    } else {
        status = LULL_NOT_REGISTERED;
    }
    lull_unlock();
    return lull_report(status);
}
