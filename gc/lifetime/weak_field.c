/* Weak fields.
 *
 * They cost their holders nothing: each bank has a set of the rows in which a holder was made. The
 * clearing phase looks at the live objects of those rows, and forgets a row that has none left. */
#include "../object/layout.h"
#include "../object/object.h"
#include "weak.h"
#include <lull/weak.h>

enum {
    FIELDS_IN_A_STEP = 8,
    WEAK_FIELD_WORK = 12
};

/* Where the clearing has got to. As in the marker's visit, the objects that wait are only hints. */
struct weak_fields {
    struct feature feature;
    struct bank *bank;
    size_t next_row;
    granule row;
    word waiting;
    granule holder;
    struct progress at[LULL_MAX_NESTING];
};

static void watch_row(struct bank *bank, granule at)
{
    word saved = mask();
    lull_rowset_add(&bank->weak_rows, row_number(bank, at));
    unmask(saved);
}

static void clear_if_doomed(struct lull_tracer *tracer, any_word *slot, word value)
{
    if (!field_is_weak(tracer->field) || !lull_is_doomed(value))
        return;
    word saved = mask_here(); /* it may have been set since it was read */
    clear_if_still(slot, value);
    unmask_here(saved);
}

static void clear_some_fields(struct weak_fields *weak)
{
    struct object holder = {weak->bank, weak->holder};
    struct contents contents = lull_object_contents(&holder);
    struct lull_tracer tracer;
    tracer_init(&tracer, NULL, FIELDS_IN_A_STEP);
    tracer.found = clear_if_doomed;

    if (!(contents.shape & HAS_WEAK_FIELDS)) {
        weak->holder = 0;
        return;
    }
    watch_row(weak->bank, weak->holder);
    if (lull_layout_trace(&tracer, address_of(weak->holder), &contents, weak->at, weak->at + 1))
        weak->holder = 0;
    lull_core->marker.work += WEAK_FIELD_WORK * (size_t)(FIELDS_IN_A_STEP - tracer.allowance);
}

/* The row leaves the set in the step that lists its objects, so a newcomer puts it back. */
static void take_weak_row(struct weak_fields *weak)
{
    struct bank *bank = weak->bank;
    size_t number = lull_rowset_next(&bank->weak_rows, weak->next_row);
    weak->next_row = number + 1;
    if (number == ROWSET_NONE) {
        weak->bank = bank->next;
        wait_for_weak_readers();
        return;
    }
    weak->row = numbered_row(bank, number);
    const struct row *row = row_of(bank, weak->row);

    word saved = mask();
    lull_rowset_remove(&bank->weak_rows, number);
    tile_lock(weak->row);
    weak->waiting = row->exact & row->scan & row_marks(row);
    tile_unlock(weak->row);
    unmask(saved);
}

static bool clear_weak_fields(struct extension *self, struct round *round)
{
    struct weak_fields *weak = (struct weak_fields *)self;
    if (!round->part++)
        weak->bank = lull_core->banks;
    if (!weak->holder && weak->waiting) {
        weak->holder = weak->row + lowest_bit(weak->waiting);
        weak->waiting &= weak->waiting - 1;
        weak->at->offset = weak->at->field = weak->at->item = 0;
    }
    if (weak->holder)
        clear_some_fields(weak);
    else
        take_weak_row(weak);
    return !weak->bank;
}

static void forget_holder(struct extension *self, struct bank *bank, granule start)
{
    (void)bank;
    struct weak_fields *weak = (struct weak_fields *)self;
    if (weak->holder == start)
        weak->holder = 0;
    if (weak->row == row_start(start))
        weak->waiting &= ~bit_of(start);
}

static const struct feature_model weak_fields_model = {
    .hooks = {.rank = RANK_WEAK, .clear = clear_weak_fields, .forget = forget_holder},
    .size = sizeof(struct weak_fields),
    .most_tree_bits = 1,
};

static bool watch_holder(const void *object)
{
    if (!lull_feature_start(&weak_fields_model))
        return false;
    granule start = granule_of((word)object);
    watch_row(lull_bank_of(start), start);
    return true;
}

static bool trace_weak(struct lull_tracer *tracer, const char *holder, size_t *cursor)
{
    (void)cursor;
    any_word *slot = field_slot(tracer->field, holder);
    if (!tracer->marker)
        lull_tracer_take(tracer, slot, ACQUIRE(*slot));
    return true;
}

const struct lull_field_kind lull_weak_kind = {.trace = trace_weak, .watch = watch_holder};

void *lull_weak_field_get(const volatile void *slot)
{
    if (!lull_core)
        return fail(LULL_NOT_STARTED);
    /* No clearing has seen a dead holder's fields. Those of a pre-finalizer's are still whole. */
    if (!in_callback() && is_dying((word)slot))
        return NULL;
    word saved = mask();
    void *target = strengthen(ACQUIRE(*(const volatile any_word *)slot));
    unmask(saved);
    return target;
}

void lull_weak_field_set(volatile void *slot, const void *target)
{
    if (!lull_core) {
        lull_report(LULL_NOT_STARTED);
        return;
    }
    bool resurrects = !in_callback() && is_dying((word)target);
    RELEASE(*(volatile any_word *)slot, resurrects ? 0 : (word)target);
    if (resurrects)
        lull_report(LULL_RESURRECTED);
    else if (lull_core->regions)
        lull_core->regions->stored(slot, (word)target);
}
