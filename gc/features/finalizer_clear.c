/* Finding what to finalize, once weak references have been cleared.
 *
 * Each dead object that has a finalizer is revived, with all that it reaches. So the finalizer
 * finds it whole and may keep it, and a later cycle frees it like any other. A type with strict
 * finalizers revives nothing: its object is kept alone, as a pointer-free one. */
#include "../plan/incremental/pacer.h"
#include "../trace/extension.h"
#include "finalizer_record.h"

void lull_finalizer_is_strict(void *object)
{
    (void)object;
}

static bool has_strict_type(granule start)
{
    struct object object = {lull_bank_of(start), start};
    const struct lull_type *type = lull_object_contents(&object).type;
    return type && type->strict_finalizers;
}

static void find_if_dead(struct finalizers *all, struct finalizer_record *each)
{
    if (!is_white(each->record.object))
        return;
    bool has_run = !each->finalizer &&
                   each->prefinalizer == lull_finalizer_is_strict; /* and left by longjmp */
    lull_finalizer_move(all, each, has_run ? NULL : &all->dying);
    lull_marker.work += has_run ? DROP_WORK : SEARCH_WORK;
}

static void revive_unless_strict(struct finalizers *all, struct finalizer_record *each)
{
    (void)all;
    if (!has_strict_type(each->record.object))
        marker_push(&lull_marker, (word)address_of(each->record.object));
    lull_marker.work += SEARCH_WORK;
}

/* A strict object that another has revived must stay whole, and so waits to die again. */
static void prefinalize(struct finalizers *all, struct finalizer_record *each)
{
    granule start = each->record.object;
    void (*run)(void *) = each->prefinalizer;
    if (!is_white(start) && has_strict_type(start)) {
        lull_finalizer_move(all, each, &all->waiting);
    } else if (run) {
        each->prefinalizer = NULL;
        lull_callback_begin();
        run(address_of(start));
        lull_callback_end();
        /* Its cost is unknown, so charge a whole slice. */
        lull_marker.work += min_of(lull_cycle.config.slice_work, DEFAULT_SLICE_WORK);
    }
}

static void keep_alone(struct bank *bank, granule start)
{
    struct release release;
    release.object.bank = bank;
    release.object.start = start;
    lull_call_hooks(HOOK_CONDEMNED, &release);
    DEBUG_HOOK(lull_debug_isolate(bank, start));
    struct row *row = row_of(bank, start);
    word saved = lock_row(start);
    row_blacken(row, bit_of(start));
    plane_clear(&row->kind_scan, bit_of(start));
    unlock_row(start, saved);
}

static void queue_finalizer(struct finalizers *all, struct finalizer_record *each)
{
    granule start = each->record.object;
    struct bank *bank = lull_bank_of(start);
    bool strict = is_white(start);
    if (!each->finalizer) {
        if (!strict)
            pacer_note_spared();
        lull_finalizer_move(all, each, each->prefinalizer ? &all->waiting : NULL);
        lull_marker.work += DROP_WORK;
        return;
    }
    if (strict) {
        keep_alone(bank, start);
        each->prefinalizer = lull_finalizer_is_strict;
    }
    uint8_t owner = owner_of(bank, start);
    lull_finalizer_move(all, each, &all->queues[owner <= LULL_MAX_HEAPS ? owner : POOL_OWNER]);
    lull_marker.work += 2 * SEARCH_WORK;
}

bool lull_finalizers_clear(struct extension *self, void *scan)
{
    static void (*const passes[])(struct finalizers *,
                                  struct finalizer_record *) = {[FINDING] = find_if_dead,
                                                                [REVIVING] = revive_unless_strict,
                                                                [PREFINALIZING] = prefinalize,
                                                                [QUEUEING] = queue_finalizer};

    struct finalizers *all = (struct finalizers *)self;
    struct marker *marker = &lull_marker;
    if (is_first_step(scan)) {
        all->pass = FINDING;
        all->waiting.cursor = all->waiting.first;
        revival_begin(&all->revival);
    }
    if (all->pass == REVIVING && !lull_marker_drain(marker, marker->work + marker->piece))
        return false;

    struct side_record *record = records_next(all->pass == FINDING ? &all->waiting : &all->dying);
    if (record) {
        passes[all->pass](all, (struct finalizer_record *)record);
        return false;
    }
    if (all->pass == REVIVING && !lull_revival_step(&all->revival))
        return false;
    all->dying.cursor = all->dying.first;
    all->pass++;
    return !all->dying.first;
}
