/* Finalizers and pre-finalizers: their records, and the queues of those that are due. */
#include "../plan/plan.h"
#include "../sync/context.h"
#include "../trace/layout.h"
#include "finalizer_record.h"
#include "named_heap.h"
#include <lull/finalize.h>

enum {
    MOST_NESTING = 2
};

static void note_queue(struct finalizers *all, const struct record_list *list)
{
    size_t owner = ((word)list - (word)all->queues) / sizeof *list;
    if (list && owner <= LULL_MAX_HEAPS)
        all->due = (all->due & ~((uint32_t)1 << owner)) | (uint32_t)(list->first != NULL) << owner;
}

void lull_finalizer_move(struct finalizers *all, struct finalizer_record *record,
                         struct record_list *list)
{
    const struct record_list *old = record->record.list;
    if (list)
        lull_record_move(&record->record, list);
    else
        lull_record_drop(&all->feature, &record->record);
    note_queue(all, old);
    note_queue(all, list);
}

static struct finalizer_record *finalizer_of(struct finalizers *all, granule object)
{
    return (struct finalizer_record *)lull_record_find(&all->feature, NULL, object);
}

static void cancel_finalizers(struct finalizers *all, granule object)
{
    struct finalizer_record *record = finalizer_of(all, object);
    if (record)
        lull_finalizer_move(all, record, NULL);
}

static bool cancel_when_freed(struct extension *self, void *event)
{
    cancel_finalizers((struct finalizers *)self, freed_object(event));
    return false;
}

/* A resized object keeps what it had, and not what its type has just given the copy. */
static bool follow_finalizers(struct extension *self, void *event)
{
    const struct record_event *move = event;
    if (move->resized)
        cancel_finalizers((struct finalizers *)self, move->copy);
    return lull_records_follow(self, event);
}

/* Nothing joins a queue during marking, so each cycle scans them once. */
static bool begin_queues(struct extension *self, void *event)
{
    (void)event;
    struct finalizers *all = (struct finalizers *)self;
    for (word due = all->unscanned = all->due; due; due &= due - 1) {
        struct record_list *queue = &all->queues[lowest_bit(due)];
        queue->cursor = queue->first;
    }
    return false;
}

static bool scan_queues(struct extension *self, void *scan)
{
    (void)scan;
    struct finalizers *all = (struct finalizers *)self;
    if (!all->unscanned)
        return true;
    note_new_work();
    const struct side_record *record = records_next(&all->queues[lowest_bit(all->unscanned)]);
    if (record)
        marker_push(&lull_marker, (word)address_of(record->object));
    else
        all->unscanned &= all->unscanned - 1;
    return false;
}

static void list_queues(struct extension *self, struct lull_tracer *tracer)
{
    const struct finalizers *all = (const struct finalizers *)self;
    for (word due = all->due; due; due &= due - 1) {
        for (const struct side_record *each = all->queues[lowest_bit(due)].first; each;
             each = each->next)
            tracer->found(tracer, NULL, (word)address_of(each->object));
    }
}

static const struct root_listing due_listing = {.roots = list_queues};

static const struct feature_model finalizers_model = {
    .ops = {.name = "due for a finalizer",
            .rank = RANK_FINALIZERS,
            .traits = TRAIT_REVIVES,
            .listing = &due_listing,
            .on = {[HOOK_CYCLE_BEGINS] = begin_queues,
                   [HOOK_SCAN_ROOTS] = scan_queues,
                   [HOOK_CLEAR] = lull_finalizers_clear,
                   [HOOK_PAUSE_ENDS] = lull_finalizers_watch,
                   [HOOK_ALLOCATE] = lull_finalizers_look_in_time,
                   [HOOK_FREE] = cancel_when_freed,
                   [HOOK_FIND_RECORDS] = lull_records_find,
                   [HOOK_OBJECT_MOVED] = follow_finalizers}},
    .size = sizeof(struct finalizers),
    .most_tree_bits = 12,
};

static lull_status set_ending(void *object, void (*run)(void *object), bool pre)
{
    void *volatile keep_alive = object;
    struct finalizers *all =
        lull_check_thread() == LULL_OK ? lull_feature_start(&finalizers_model) : NULL;
    if (!all)
        return reported_error();

    granule start;
    lull_lock();
    lull_status status = lull_record_subject(keep_alive, &start);
    struct finalizer_record *record = status == LULL_OK ? finalizer_of(all, start) : NULL;
    if (status == LULL_OK && !record && run &&
        !(record = (struct finalizer_record *)lull_record_make(&all->feature, &all->waiting, start,
                                                               sizeof *record)))
        status = reported_error();
    if (record) {
        *(pre ? &record->prefinalizer : &record->finalizer) = run;
        lull_shade((word)keep_alive); /* it may leave its queue before that is scanned */
        if (!record->finalizer && record->record.list != &all->dying)
            lull_finalizer_move(all, record, record->prefinalizer ? &all->waiting : NULL);
        lull_finalizers_watch(&all->feature.extension, NULL);
    }
    lull_unlock();
    return lull_report(status);
}

lull_status lull_set_prefinalizer(void *object, void (*run)(void *object))
{
    return set_ending(object, run, true);
}

lull_status lull_set_finalizer(void *object, void (*run)(void *object))
{
    return set_ending(object, run, false);
}

static unsigned queue_number(const struct lull_heap *heap)
{
    return heap ? heap->owner : POOL_OWNER;
}

bool lull_finalizers_due(const struct lull_heap *heap)
{
    const struct finalizers *all = lull_feature_find(&finalizers_model);
    return all && all->due >> queue_number(heap) & 1;
}

/* Its finalizer may have freed it already, and then its record has gone too. */
static void free_strict_object(struct finalizers *all, void *object)
{
    lull_lock();
    const struct finalizer_record *record = finalizer_of(all, granule_of((word)object));
    bool frees = record && !record->finalizer && record->prefinalizer == lull_finalizer_is_strict;
    if (frees && lull_plan_free(object) == LULL_ROOTED)
        lull_port_panic("a finalizer has rooted its object, whose type has LULL_STRICT_FINALIZERS");
    lull_unlock();
}

/* Nothing is left to undo during the call, so the finalizer need not return. */
static bool run_finalizer(struct finalizers *all, const struct record_list *queue)
{
    lull_lock();
    struct finalizer_record *record = (struct finalizer_record *)queue->first;
    if (!record) {
        lull_unlock();
        return false;
    }
    void (*run)(void *) = record->finalizer;
    bool strict = record->prefinalizer == lull_finalizer_is_strict;
    void *volatile object = address_of(record->record.object);
    lull_shade((word)object); /* it may leave its queue before that is scanned */
    record->finalizer = NULL;
    lull_finalizer_move(all, record, record->prefinalizer ? &all->waiting : NULL);
    lull_unlock();

    run(object);
    if (strict)
        free_strict_object(all, object);
    object = NULL; /* or this frame could keep it through the next cycle */
    return true;
}

/* Listed mutators share one record, which has no stack. */
static void describe_stack_at(const volatile word *frame, struct lull_thread *description)
{
    struct mutator_query query;
    query.thread = description;
    lull_lock();
    for (query.index = 0; lull_call_hooks(HOOK_LISTED_MUTATOR, &query) &&
                          !on_stack_of(description, (const void *)frame);)
        query.index++;
    lull_unlock();
}

/* How many calls of lull_run_finalizers the one at `frame` lies inside. A finalizer may have left
 * by longjmp, so the last that the thread knows of counts only while its frame looks alive. One on
 * a coroutine's stack cannot be read, as that may be gone. */
READS_ANYTHING NOINLINE static unsigned nesting_at(const struct lull_thread *self,
                                                   const volatile word *frame)
{
    const volatile word *outer = self->lull_private.finalizing;
    if ((word)outer <= (word)frame)
        return 0;
    struct lull_thread listed;
    const struct lull_thread *stack = self;
    if (!self->stack_high && is_hooked(HOOK_LISTED_MUTATOR)) {
        describe_stack_at(frame, &listed);
        stack = &listed;
    }
    const bool is_alive = on_stack_of(stack, (const void *)outer)
                              ? *outer == ~(word)outer
                              : !on_stack_of(stack, (const void *)frame);
    return is_alive ? self->lull_private.finalizers_nested : 0;
}

/* An out-of-memory handler that calls this is called again if a finalizer allocates. */
size_t lull_run_finalizers(struct lull_heap *heap, size_t most)
{
    if (lull_check_thread() != LULL_OK ||
        (!is_plainly_a_mutator() && lull_check_mutator() != LULL_OK))
        return 0;
    struct finalizers *all = lull_feature_find(&finalizers_model);
    struct lull_thread *self = current_mutator();
    volatile word frame = ~(word)&frame;
    const unsigned nesting = nesting_at(self, &frame);
    const volatile word *outer = nesting ? self->lull_private.finalizing : NULL;
    size_t count = 0;
    for (; all && count < most && nesting < MOST_NESTING; count++) {
        self->lull_private.finalizing = &frame;
        self->lull_private.finalizers_nested = (unsigned char)(nesting + 1);
        if (!run_finalizer(all, &all->queues[queue_number(heap)]))
            break;
    }
    self->lull_private.finalizing = outer;
    self->lull_private.finalizers_nested = (unsigned char)nesting;
    return count;
}
