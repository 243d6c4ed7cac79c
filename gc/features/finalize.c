/* Finalizers.
 *
 * Last in the clearing phase, each dead object that has one becomes a reserved block and joins its
 * heap's queue. The marker and the sweep then ignore it: it keeps nothing alive, and is not reused
 * until a mutator has run the finalizer and released the block. */
#include "../sync/context.h"
#include "finalizer_record.h"
#include "named_heap.h"
#include "resurrection.h"
#include <lull/finalize.h>

struct finalizers {
    struct finalizer_records records;
    /* By owner, linked through `record.next`. */
    struct finalizer_record *SHARED queues[LULL_MAX_HEAPS + 1];
};

/* Sets the colour bits before it clears the kind bits, so that a reader without the row's lock
 * always sees a block start here. */
static void reserve_object(struct bank *bank, granule start)
{
    struct row *row = row_of(bank, start);
    word saved = lock_row(start);
    plane_set(&row->grey, bit_of(start));
    plane_set(&row->black, bit_of(start));
    plane_clear(&row->kind_exact, bit_of(start));
    plane_clear(&row->kind_scan, bit_of(start));
    unlock_row(start, saved);
}

static bool queue_finalizer(struct extension *self, void *scan)
{
    struct finalizers *finalizers = (struct finalizers *)self;
    struct finalizer_record *finalizer = lull_finalizer_next(&finalizers->records, scan);
    if (finalizer && finalizer->dead) {
        struct bank *bank = lull_bank_of(finalizer->dead);
        DEBUG_HOOK(lull_debug_isolate(bank, finalizer->dead));
        reserve_object(bank, finalizer->dead);
        lull_record_move(&finalizer->record, NULL);
        uint8_t owner = *owner_of(bank, finalizer->dead);
        struct finalizer_record *SHARED *queue =
            &finalizers->queues[owner <= LULL_MAX_HEAPS ? owner : POOL_OWNER];
        finalizer->record.next = (struct side_record *)*queue;
        *queue = finalizer;
    }
    return !finalizer;
}

static const struct feature_model finalizers_model = {
    .ops =
        {.name = "finalizers",
         .rank = RANK_FINALIZERS,
         .on = {[HOOK_CLEAR] = queue_finalizer, [HOOK_FREE] = lull_finalizer_cancel, RECORD_HOOKS}},
    .size = sizeof(struct finalizers),
    .most_tree_bits = 12,
};

lull_status lull_set_finalizer(void *object, void (*run)(void *object))
{
    return lull_finalizer_set(&finalizers_model, object, run);
}

static struct finalizer_record *SHARED *queue_of(struct finalizers *finalizers,
                                                 const struct lull_heap *heap)
{
    return &finalizers->queues[heap ? heap->owner : POOL_OWNER];
}

bool lull_finalizers_due(const struct lull_heap *heap)
{
    struct finalizers *finalizers = lull_feature_find(&finalizers_model);
    return finalizers && *queue_of(finalizers, heap);
}

static bool run_finalizer(struct finalizer_record *SHARED *queue)
{
    lull_lock();
    struct finalizer_record *finalizer = *queue;
    if (!finalizer) {
        lull_unlock();
        return false;
    }
    *queue = (struct finalizer_record *)finalizer->record.next;
    void (*run)(void *) = finalizer->run;
    granule start = finalizer->dead;
    lull_finalizer_begin(finalizer);
    lull_unlock();

    run(address_of(start));

    lull_lock();
    lull_finalizer_end(finalizer);
    lull_release(lull_bank_of(start), start);
    lull_unlock();
    return true;
}

size_t lull_run_finalizers(struct lull_heap *heap, size_t most)
{
    if (lull_check_thread() != LULL_OK)
        return 0;
    if (!current_mutator()) {
        lull_report(LULL_WRONG_CONTEXT);
        return 0;
    }
    struct finalizers *finalizers = lull_feature_find(&finalizers_model);
    size_t count = 0;
    while (finalizers && count < most && run_finalizer(queue_of(finalizers, heap)))
        count++;
    return count;
}
