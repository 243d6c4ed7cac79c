/* Foreign heaps, which mark side by side with Lull. */
#include "../object/layout.h"
#include "notes.h"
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

/* Such a heap cannot lock its own data against Lull: its lock's holder may be waiting for Lull's.
 */
static void enter_foreign(void)
{
    lull_stop_others();
    lull_callback_begin();
}

static void leave_foreign(void)
{
    lull_callback_end();
    lull_resume_others();
}

static void tell(struct lull_foreign_heap *heap, bool marking)
{
    heap->lull_private.marking = marking;
    enter_foreign();
    (marking ? heap->begin : heap->end)(heap->arg);
    leave_foreign();
}

static void begin_foreign(struct extension *self)
{
    (void)self;
    for (struct lull_foreign_heap *heap = foreign.first; heap; heap = heap->lull_private.next)
        tell(heap, true);
}

/* Lull cannot see what threads do inside another heap, so only a quiet round can end marking. */
static bool settle_foreign(struct extension *self, struct round *round)
{
    (void)self;
    if (!round->part++)
        mark_from(foreign.first);
    struct lull_foreign_heap *heap = foreign.marking;
    if (!heap)
        return true;
    round->unclean = true;

    struct lull_tracer tracer;
    tracer_begin_piece(&tracer, &lull_core->marker);
    enter_foreign();
    bool done = heap->mark(heap->arg, &foreign.cursor, &tracer);
    leave_foreign();
    tracer_end_piece(&tracer);
    if (done)
        mark_from(heap->lull_private.next);
    return false;
}

/* This cannot wait for a slice of the clearing: what a thread made meanwhile would be unmarked. */
static void end_foreign(struct extension *self)
{
    (void)self;
    for (struct lull_foreign_heap *heap = foreign.first; heap; heap = heap->lull_private.next)
        tell(heap, false);
}

static void shade_foreign(const struct lull_foreign_heap *heap, void *object)
{
    if (object && heap->lull_private.marking && lull_marking) {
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

/* Asking one would disturb its own marks. */
static const struct listing foreign_listing = {.name = "foreign heaps"};

/* The link that leads to it, or else the last. Needs the lock. */
static struct lull_foreign_heap **link_to_foreign(const struct lull_foreign_heap *heap)
{
    if (!lull_is_extended_by(&foreign.extension)) {
        foreign.first = foreign.marking = NULL;
        foreign.extension.rank = RANK_WEAK;
        foreign.extension.listing = &foreign_listing;
        foreign.extension.begin = begin_foreign;
        foreign.extension.settle = settle_foreign;
        foreign.extension.marked = end_foreign;
        lull_extend(&foreign.extension);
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
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    lull_lock();
    struct lull_foreign_heap **link = link_to_foreign(heap);
    if (!*link) {
        heap->lull_private.next = NULL;
        heap->lull_private.marking = false;
        *link = heap;
        if (SEVERAL_CPUS)
            lull_core->marks_alone = true;
        if (lull_marking)
            tell(heap, true);
        round_invalidate(&lull_core->round);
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
        if (SEVERAL_CPUS)
            lull_core->marks_alone = foreign.first != NULL;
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
        round_invalidate(&lull_core->round);
    } else {
        status = LULL_NOT_REGISTERED;
    }
    lull_unlock();
    return lull_report(status);
}
