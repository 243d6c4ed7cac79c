/* Finalizers.
 *
 * Last in the clearing phase, each dead object that has one becomes a held hole and joins its
 * heap's queue. To the marker and the sweep it is then no object: it keeps nothing alive, and is
 * not reused until a thread has run the finalizer and released it. */
#include "../debug/hooks.h"
#include "../memory/heap.h"
#include "ending.h"
#include <lull/finalize.h>

struct finalizers {
    struct endings endings;
    struct ending *SHARED queues[LULL_MAX_HEAPS + 1]; /* by owner, linked through `note.next` */
};

/* It is a hole before it stops being an object, so that its start never disappears. */
static void hold_object(struct bank *bank, granule start)
{
    struct row *row = row_of(bank, start);
    word saved = mask_here();
    tile_lock(start);
    plane_set(&row->grey, bit_of(start));
    plane_set(&row->black, bit_of(start));
    plane_clear(&row->exact, bit_of(start));
    plane_clear(&row->scan, bit_of(start));
    tile_unlock(start);
    unmask_here(saved);
}

static bool queue_finalizer(struct extension *self, struct round *round)
{
    struct finalizers *finalizers = (struct finalizers *)self;
    struct ending *ending = lull_ending_next(&finalizers->endings, round);
    if (ending && ending->dead) {
        struct bank *bank = lull_bank_of(ending->dead);
        DEBUG_HOOK(lull_debug_isolate(bank, ending->dead));
        hold_object(bank, ending->dead);
        lull_note_move(&ending->note, NULL);
        uint8_t owner = *owner_of(bank, ending->dead);
        struct ending *SHARED *queue =
            &finalizers->queues[owner == REGION_OWNER ? POOL_OWNER : owner];
        ending->note.next = (struct note *)*queue;
        *queue = ending;
    }
    return !ending;
}

static const struct feature_model finalizers_model = {
    .hooks = {.rank = RANK_FINALIZERS, .clear = queue_finalizer, .forget = lull_ending_forget},
    .size = sizeof(struct finalizers),
    .most_tree_bits = 12,
};

lull_status lull_set_finalizer(void *object, void (*run)(void *object))
{
    return lull_ending_set(&finalizers_model, object, run);
}

static struct ending *SHARED *queue_of(struct finalizers *finalizers, const struct lull_heap *heap)
{
    return &finalizers->queues[heap ? heap->owner : POOL_OWNER];
}

bool lull_finalizers_due(const struct lull_heap *heap)
{
    struct finalizers *finalizers = lull_feature_find(&finalizers_model);
    return finalizers && *queue_of(finalizers, heap);
}

static bool run_finalizer(struct ending *SHARED *queue)
{
    lull_lock();
    struct ending *ending = *queue;
    if (!ending) {
        lull_unlock();
        return false;
    }
    *queue = (struct ending *)ending->note.next;
    void (*run)(void *) = ending->run;
    granule start = ending->dead;
    lull_ending_begin(ending);
    lull_unlock();

    run(address_of(start));

    lull_lock();
    lull_ending_end(ending);
    lull_release(lull_bank_of(start), start);
    lull_unlock();
    return true;
}

size_t lull_run_finalizers(struct lull_heap *heap, size_t most)
{
    if (lull_check_thread() != LULL_OK)
        return 0;
    if (!current_thread() || holds_lock()) {
        lull_report(LULL_WRONG_CONTEXT);
        return 0;
    }
    struct finalizers *finalizers = lull_feature_find(&finalizers_model);
    size_t count = 0;
    while (finalizers && count < most && run_finalizer(queue_of(finalizers, heap)))
        count++;
    return count;
}
