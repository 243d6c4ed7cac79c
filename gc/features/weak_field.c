/* Weak fields.
 *
 * They cost the objects that hold them nothing: each bank has a set of the rows in which a holder
 * was allocated. The clearing phase scans the marked objects of those rows, and drops a row that
 * has no holder left. */
#include "../plan/incremental/allocate.h"
#include "../trace/layout.h"
#include "resurrection.h"
#include "weak.h"
#include <lull/weak.h>

enum {
    FIELDS_IN_A_STEP = 8,
    WEAK_FIELD_WORK = 12
};

/* The rows of a bank in which a holder was made. */
struct weak_rows {
    struct weak_rows *SHARED next;
    struct bank *bank;
    struct bitset rows;
    word tree[];
};

/* The sets, and the clearing's position. As in the marker's visit, `waiting` is only a hint. */
struct weak_fields {
    struct feature feature;
    struct weak_rows *SHARED first; /* only ever appended to; handlers read it */
    SHARED bool covered;            /* every bank has one */
    struct weak_rows *clearing;
    size_t next_row;
    granule row;
    word waiting;
    granule holder;
    struct progress at[LULL_MAX_NESTING];
};

static void watch_row(struct weak_rows *rows, granule at)
{
    word saved = mask();
    lull_bitset_add(&rows->rows, row_number(rows->bank, at));
    unmask(saved);
}

static void clear_if_doomed(struct lull_tracer *tracer, any_word *slot, word value)
{
    if (!field_is_weak(tracer->field) || !lull_is_doomed(value))
        return;
    word saved = mask_local(); /* it may have been set since it was read */
    clear_if_still(slot, value);
    unmask_local(saved);
}

static void clear_some_fields(struct weak_fields *weak)
{
    struct object holder = {weak->clearing->bank, weak->holder};
    struct contents contents = lull_object_contents(&holder);
    struct lull_tracer tracer;
    tracer_init(&tracer, NULL, FIELDS_IN_A_STEP);
    tracer.found = clear_if_doomed;

    if (!(contents.shape & HAS_WEAK_FIELDS)) {
        weak->holder = 0;
        return;
    }
    watch_row(weak->clearing, weak->holder);
    if (lull_layout_trace(&tracer, address_of(weak->holder), &contents, weak->at, weak->at + 1))
        weak->holder = 0;
    lull_marker.work += WEAK_FIELD_WORK * (size_t)(FIELDS_IN_A_STEP - tracer.allowance);
}

/* The row leaves the set in the same masked step that lists its objects, so a holder that is
 * allocated later puts it back. */
static void take_weak_row(struct weak_fields *weak)
{
    struct bank *bank = weak->clearing->bank;
    size_t number = lull_bitset_next(&weak->clearing->rows, weak->next_row);
    weak->next_row = number + 1;
    if (number == BITSET_NONE) {
        weak->clearing = weak->clearing->next;
        wait_for_weak_readers();
        return;
    }
    weak->row = numbered_row(bank, number);
    const struct row *row = row_of(bank, weak->row);

    word saved = mask();
    lull_bitset_remove(&weak->clearing->rows, number);
    tile_lock(weak->row);
    weak->waiting = row->kind_exact & row->kind_scan & row_marks(row);
    tile_unlock(weak->row);
    unmask(saved);
}

static bool clear_weak_fields(struct extension *self, void *scan)
{
    struct weak_fields *weak = (struct weak_fields *)self;
    if (is_first_step(scan))
        weak->clearing = weak->first;
    if (!weak->clearing)
        return true;
    if (!weak->holder && weak->waiting) {
        weak->holder = weak->row + lowest_bit(weak->waiting);
        weak->waiting &= weak->waiting - 1;
        weak->at->offset = weak->at->field = weak->at->item = 0;
    }
    if (weak->holder)
        clear_some_fields(weak);
    else
        take_weak_row(weak);
    return !weak->clearing;
}

static bool forget_holder(struct extension *self, void *event)
{
    granule start = freed_object(event);
    struct weak_fields *weak = (struct weak_fields *)self;
    if (weak->holder == start)
        weak->holder = 0;
    if (weak->row == row_start(start))
        weak->waiting &= ~bit_of(start);
    return false;
}

/* The link that points to a bank's set, or the NULL that ends the list. */
static struct weak_rows *SHARED *link_to_rows(struct weak_fields *weak, const struct bank *bank)
{
    struct weak_rows *SHARED *link = &weak->first;
    while (*link && (*link)->bank != bank)
        link = &(*link)->next;
    return link;
}

static size_t set_bytes(const struct bank *bank)
{
    return sizeof(struct weak_rows) +
           lull_bitset_words(row_number(bank, bank->end) + 1) * sizeof(word);
}

/* Frees `rows` if another thread was quicker. Needs the lock. */
static void add_set(struct weak_fields *weak, struct bank *bank, struct weak_rows *rows)
{
    ASSERT_LOCKED();
    struct weak_rows *SHARED *link = link_to_rows(weak, bank);
    if (*link) {
        lull_free_record(rows);
        return;
    }
    rows->next = NULL;
    rows->bank = bank;
    lull_bitset_place(&rows->rows, rows->tree, row_number(bank, bank->end) + 1);
    bitset_clear(&rows->rows);
    compiler_fence(); /* a handler that finds it finds it whole */
    *link = rows;
}

/* Makes the set at once, as a handler may allocate a holder in any bank and cannot make one. A new
 * bank has room for its own. */
static bool cover_new_bank(struct extension *self, void *bank)
{
    struct request request;
    request_init(&request, granule_of(set_bytes(bank) + GRANULE_BYTES - 1), NO_OBJECT);
    request.only = bank;
    struct weak_rows *rows = lull_take_fully(&request);
    ASSERT(rows);
    add_set((struct weak_fields *)self, bank, rows);
    return false;
}

static const struct feature_model weak_fields_model = {
    .ops = {.name = "weak fields",
            .rank = RANK_WEAK,
            .on = {[HOOK_BANK_ADDED] = cover_new_bank,
                   [HOOK_CLEAR] = clear_weak_fields,
                   [HOOK_FREE] = forget_holder}},
    .size = sizeof(struct weak_fields),
    .most_tree_bits = 1,
};

static bool cover_all_banks(struct weak_fields *weak)
{
    for (struct bank *bank = lull_pool.banks; bank && !weak->covered; bank = bank->next) {
        if (*link_to_rows(weak, bank))
            continue;
        struct weak_rows *rows =
            lull_check_thread() == LULL_OK ? lull_allocate_record(set_bytes(bank)) : NULL;
        if (!rows)
            return false;
        lull_lock();
        add_set(weak, bank, rows);
        lull_unlock();
    }
    weak->covered = true;
    return true;
}

/* Records a new holder. Once one call has succeeded it allocates nothing, and may be called from
 * anywhere. */
static bool watch_holder(const void *object)
{
    struct weak_fields *weak = lull_feature_start(&weak_fields_model);
    if (!weak || !(weak->covered || cover_all_banks(weak)))
        return false;
    granule start = granule_of((word)object);
    struct weak_rows *rows = *link_to_rows(weak, lull_bank_of(start));
    if (rows)
        watch_row(rows, start);
    return rows;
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
    if (!is_started())
        return fail(LULL_NOT_STARTED);
    /* Clearing skips dead holders, so in a finalizer their fields may dangle. In a pre-finalizer
     * all targets are still intact. */
    if (!in_callback() && lull_is_dying((word)slot))
        return NULL;
    word saved = mask();
    void *target = strengthen(ACQUIRE(*(const volatile any_word *)slot));
    unmask(saved);
    return target;
}

/* A moving collection must update weak pointers too, so it alone hears of the store. */
static void report_weak_store(volatile void *slot, const void *target)
{
    struct extension *mover = lull_extension_with(TRAIT_MOVES_OBJECTS);
    struct store store;
    store.slot = slot;
    store.value = (void *)target;
    mover->ops->on[HOOK_STORED](mover, &store);
}

void lull_weak_field_set(volatile void *slot, const void *target)
{
    if (!is_started()) {
        lull_report(LULL_NOT_STARTED);
        return;
    }
    bool resurrects = !in_callback() && lull_is_dying((word)target);
    RELEASE(*(volatile any_word *)slot, resurrects ? 0 : (word)target);
    if (resurrects)
        lull_report(LULL_RESURRECTED);
    else if (any_has_trait(TRAIT_MOVES_OBJECTS))
        report_weak_store(slot, target);
}
