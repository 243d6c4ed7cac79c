/* What becomes of weak fields when their target dies, is freed, or is resized. */
#include "../plan/incremental/pacer.h"
#include "../plan/incremental/termination.h"
#include "../plan/incremental/world.h"
#include "../trace/extension.h"
#include "weak_field.h"

enum {
    FIELDS_IN_A_STEP = 8,
    WEAK_FIELD_WORK = 12
};

void lull_weak_clear_field(struct lull_tracer *tracer, any_word *slot, word value)
{
    if (!field_is_weak(tracer->field) || !(lull_is_doomed(value) || is_in_tombstone(value)))
        return;
    word saved = mask_local(); /* it may have been set since it was read */
    clear_if_still(slot, value);
    unmask_local(saved);
}

/* A dead holder may yet be revived for a finalizer. What it leads out to may be gone, though, so
 * such fields are left to the revival itself. */
static void clear_some_fields(struct weak_fields *weak)
{
    struct object holder = {weak->clearing->bank, weak->holder};
    struct contents contents = lull_object_contents(&holder);
    struct lull_tracer tracer;
    tracer_init(&tracer, NULL, FIELDS_IN_A_STEP);
    tracer.found = lull_weak_clear_field;
    if (contents.shape & HAS_WEAK_FIELDS)
        watch_row(weak->clearing, weak->holder);
    bool skips = contents.shape & LEADS_OUTWARD && is_white(weak->holder);
    weak->left_to_revival |= skips;
    if (!(contents.shape & HAS_WEAK_FIELDS) || skips ||
        lull_layout_trace(&tracer, address_of(weak->holder), &contents, weak->at, weak->at + 1))
        weak->holder = 0;
    lull_marker.work += WEAK_FIELD_WORK * (size_t)(FIELDS_IN_A_STEP - tracer.allowance);
}

/* BITSET_NONE at the end of a bank's set, from which the pass then moves on. */
static size_t next_member(struct weak_fields *weak, const struct bitset *set)
{
    size_t member = lull_bitset_next(set, weak->next);
    weak->next = member + 1;
    if (member == BITSET_NONE)
        weak->clearing = weak->clearing->next;
    return member;
}

/* The row leaves the set in the same masked step that lists its objects, so a holder that is
 * allocated later puts it back. */
static void take_weak_row(struct weak_fields *weak)
{
    struct weak_sets *sets = weak->clearing;
    size_t number = next_member(weak, &sets->holders);
    if (number == BITSET_NONE)
        return;

    weak->row = numbered_row(sets->bank, number);
    const struct row *row = row_of(sets->bank, weak->row);
    word saved = mask();
    lull_bitset_remove(&sets->holders, number);
    tile_lock(weak->row);
    weak->waiting = row->kind_exact & row->kind_scan &
                    (any_has_trait(TRAIT_REVIVES) ? UINTPTR_MAX : row_marks(row));
    tile_unlock(weak->row);
    unmask(saved);
}

static void step_through_holders(struct weak_fields *weak)
{
    if (!weak->holder && weak->waiting) {
        weak->holder = weak->row + lowest_bit(weak->waiting);
        weak->waiting &= weak->waiting - 1;
        weak->at->offset = weak->at->field = weak->at->item = 0;
    }
    if (weak->holder)
        clear_some_fields(weak);
    else
        take_weak_row(weak);
}

/* One masked step, or a handler could make a new target there in between. */
static void forget_dead_target(struct weak_fields *weak)
{
    struct weak_sets *sets = weak->clearing;
    size_t number = next_member(weak, &sets->targets);
    if (number == BITSET_NONE)
        return;
    granule at = sets->bank->origin + number;
    word saved = mask();
    granule start = object_around(sets->bank, at);
    if (!start || row_white(row_of(sets->bank, start)) & bit_of(start))
        lull_bitset_remove(&sets->targets, number);
    unmask(saved);
    lull_marker.work += SEARCH_WORK;
}

static void release_tombstone(granule *list)
{
    granule start = *list;
    *list = *(const any_word *)address_of(start);
    lull_release(lull_bank_of(start), start);
}

static bool has_begun(const struct weak_fields *weak)
{
    return weak->begun_in == lull_roots.scan.cycle;
}

bool lull_weak_clear_some(struct extension *self, void *scan)
{
    (void)scan;
    struct weak_fields *weak = (struct weak_fields *)self;
    if (!has_begun(weak) && !weak->released) {
        weak->left_to_revival = false;
        weak->begun_in = lull_roots.scan.cycle;
        weak->stage = WEAK_FIELDS;
        weak->clearing = weak->first;
        weak->released = weak->tombstones;
        weak->tombstones = 0;
    }

    if (weak->clearing) {
        (weak->stage == WEAK_FIELDS ? step_through_holders : forget_dead_target)(weak);
    } else if (weak->stage == WEAK_FIELDS) {
        wait_for_weak_readers();
        weak->stage = WEAK_TARGETS;
        weak->clearing = weak->first;
    } else if (weak->released && !(has_begun(weak) && weak->left_to_revival)) {
        release_tombstone(&weak->released);
        lull_marker.work += DROP_WORK;
    } else {
        return true;
    }
    return false;
}

/* A copy with `=` could take a stale pointer to where a pass has been, even in a handler that says
 * that it ran. True if lull_masked_round_end is owed. The world must be stopped. */
static bool keep_copiers_out(void)
{
    bool masks = !is_promised(LULL_FIELDS_USE_THE_BARRIER) && !handlers_are_out();
    if (masks)
        lull_masked_round_begin();
    return masks;
}

bool lull_weak_clear_all(struct extension *self, void *event)
{
    const struct weak_fields *weak = (const struct weak_fields *)self;
    bool masked = keep_copiers_out();
    while ((!has_begun(weak) || weak->stage == WEAK_FIELDS) && !lull_weak_clear_some(self, event))
        lull_marker.work += STEP_WORK;
    if (masked)
        lull_masked_round_end();
    return false;
}

static bool is_target(struct weak_fields *weak, const struct bank *bank, granule start)
{
    const struct weak_sets *sets = lull_weak_sets_of(weak, bank);
    if (!sets || bitset_is_empty(&sets->targets))
        return false;
    size_t number = lull_bitset_next(&sets->targets, start - bank->origin);
    return number < block_end(bank, start) - bank->origin;
}

bool lull_weak_bury(struct extension *self, void *event)
{
    struct weak_fields *weak = (struct weak_fields *)self;
    const struct object *object = &((const struct release *)event)->object;
    if (weak->holder == object->start)
        weak->holder = 0;
    if (weak->row == row_start(object->start))
        weak->waiting &= ~bit_of(object->start);
    if (!is_target(weak, object->bank, object->start))
        return false;

    DEBUG_HOOK(lull_debug_release(object->bank, object->start));
    lull_block_reserve(object->bank, object->start);
    *(any_word *)address_of(object->start) = weak->tombstones;
    weak->tombstones = object->start;
    return true;
}

/* Shows a tracer every holder at once, in any phase. Garbage that awaits the sweep may dangle. */
static void walk_holders(const struct weak_fields *weak, struct lull_tracer *tracer,
                         void (*found)(struct lull_tracer *tracer, any_word *slot, word value))
{
    for (const struct weak_sets *sets = weak->first; sets; sets = sets->next) {
        struct object holder = {sets->bank, 0};
        for (size_t number = 0; (number = lull_bitset_next(&sets->holders, number)) != BITSET_NONE;
             number++) {
            granule at = numbered_row(holder.bank, number);
            const struct row *row = row_of(holder.bank, at);
            word typed = ACQUIRE(row->kind_exact) & ACQUIRE(row->kind_scan);
            if (lull_cycle.phase == LULL_SWEEPING && at >= holder.bank->swept)
                typed &= row_marks(row);
            for (; typed; typed &= typed - 1) {
                holder.start = at + lowest_bit(typed);
                struct contents contents = lull_object_contents(&holder);
                if (contents.shape & HAS_WEAK_FIELDS)
                    lull_layout_walk(tracer, found, address_of(holder.start), &contents);
            }
        }
    }
}

/* The row that the clearing is in has left the set, and is put back first. */
static void walk_all_holders(struct weak_fields *weak, struct lull_tracer *tracer,
                             void (*found)(struct lull_tracer *tracer, any_word *slot, word value))
{
    if (weak->holder || weak->waiting)
        watch_row(weak->clearing, weak->row);
    lull_world_stop();
    bool masked = keep_copiers_out();
    walk_holders(weak, tracer, found);
    if (masked)
        lull_masked_round_end();
    lull_world_resume();
}

struct redirection {
    struct lull_tracer tracer;
    word from;
    word to;
    size_t bytes;
};

static void redirect_field(struct lull_tracer *tracer, any_word *slot, word value)
{
    const struct redirection *move = (const struct redirection *)tracer;
    if (!field_is_weak(tracer->field) || value - move->from >= move->bytes)
        return;
    word saved = mask_local();
    replace_if_still(slot, value, value - move->from + move->to);
    unmask_local(saved);
    report_weak_store(slot, (const void *)move->to);
}

/* A moving collection updates the fields itself. */
bool lull_weak_follow(struct extension *self, void *event)
{
    struct weak_fields *weak = (struct weak_fields *)self;
    const struct record_event *move = event;
    const struct bank *bank = lull_bank_of(move->object);
    if (!move->resized || !is_target(weak, bank, move->object))
        return false;

    struct redirection redirection;
    redirection.from = (word)address_of(move->object);
    redirection.to = (word)address_of(move->copy);
    redirection.bytes =
        GRANULE_BYTES * min_of(block_end(bank, move->object) - move->object,
                               block_end(lull_bank_of(move->copy), move->copy) - move->copy);
    walk_all_holders(weak, &redirection.tracer, redirect_field);
    return false;
}

/* Where no collection can run, tombstones would otherwise stay for good. */
bool lull_weak_make_room(struct extension *self, void *request)
{
    struct weak_fields *weak = (struct weak_fields *)self;
    lull_lock();
    bool any = weak->tombstones || weak->released;
    if (any) {
        struct lull_tracer tracer;
        walk_all_holders(weak, &tracer, lull_weak_clear_field);
        wait_for_weak_readers();
    }
    while (weak->tombstones || weak->released)
        release_tombstone(weak->tombstones ? &weak->tombstones : &weak->released);
    lull_status why = ((struct request *)request)->why;
    bool served = any && lull_take_fully(request);
    if (served)
        lull_pacer_charge();
    else
        ((struct request *)request)->why = why;
    lull_unlock();
    return served;
}
