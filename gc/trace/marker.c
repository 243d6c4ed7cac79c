/* The marker's outer loop: where candidates come from when the stack is empty. */
#include "marker.h"
#include "mark_quickly.h"
#include "types.h"

/* Pieces are a small part of the budget, as a slice can overshoot it by one. */
void lull_marker_begin_slice(struct marker *marker, size_t budget)
{
    size_t most =
        min_of(((word)marker->limit - (word)marker->bottom) / sizeof(word) / 2, MOST_PIECE_WORDS);
    marker->piece = min_of(max_of(budget / 8, LEAST_PIECE_WORDS), most);
    marker->conservative_piece = min_of(3 * marker->piece, most);
    marker->work = marker->typed_sp = 0;
    if (FAVOUR_SPEED)
        marker->budget = budget;
    marker->bank = lull_pool.banks;
}

/* Scans a piece of the object being visited. */
static void continue_visit(struct marker *marker, struct visit *visit)
{
    const granule start = visit->object;
    const enum kind kind = block_kind(visit->bank, start);
    const size_t before = marker->work;
    bool done = true;

    if (kind & CONSERVATIVE) {
        const granule end = block_end(visit->bank, start);
        if (kind == CONSERVATIVE) {
            word at = (word)address_of(start) + visit->progress.offset;
            done = lull_marker_scan(marker, &at, (word)address_of(end));
            visit->progress.offset = at - (word)address_of(start);
        } else if (!RACED(!lull_types.trace)) { /* lull_become passes through TYPED */
            done = lull_types.trace(marker, start, end, &visit->progress, marker->piece);
        }
    }
    if (done)
        visit->object = 0;
    if (!visit->repeat)
        marker->visited += marker->work - before;
    if (kind == CONSERVATIVE)
        marker->conservative_work += marker->work - before;
}

/* This and take_grey_row are out of line, to keep their frames off the deepest path. */
NOINLINE static void visit_next(struct marker *marker, struct visit *visit, size_t budget)
{
    if (!visit->object) {
        word waiting = visit->waiting;
        if (FAVOUR_SPEED)
            lull_marker_visit_short(marker, budget);
        if (visit->waiting != waiting)
            return;
        visit->object = visit->row + lowest_bit(waiting);
        visit->waiting &= waiting - 1;
        visit->progress.offset = visit->progress.field = visit->progress.item = 0;
    }
    continue_visit(marker, visit);
}

/* Turns one row's grey objects black, and lines them up for a visit. The row leaves the set in the
 * same step, so a handler that shades another of its objects puts it back. */
NOINLINE static void take_grey_row(struct marker *marker, struct bank *bank)
{
    word excluded = exclude_other_cpus(); /* another marker may take the same row */
    size_t number = lull_bitset_next(&bank->grey_rows, 0);
    if (RACED(number == BITSET_NONE)) {
        admit_other_cpus(excluded);
        return;
    }
    granule at = numbered_row(bank, number);
    struct row *row = row_of(bank, at);

    word saved = lock_row(at);
    word grey = row->grey & row_objects(row);
    row_blacken(row, grey);
    plane_clear(&row->grey, grey);
    lull_bitset_remove(&bank->grey_rows, number);
    if (bitset_is_empty(&bank->grey_rows)) {
        struct bank **link = &lull_pool.grey;
        while (*link != bank) /* a handler may just have put another first */
            link = &(*link)->next_grey;
        RELEASE(*link, bank->next_grey);
    }
    unlock_row(at, saved);
    admit_other_cpus(excluded);

    if (grey & unbarriered_in(bank, row))
        lull_marker_rescan_row(marker, bank, at);
    report_marked(marker, at, grey);
    marker->visited += OBJECT_WORK;
    marker->work += STEP_WORK;
    marker_line_up(marker, bank, at, grey & ACQUIRE(row->kind_scan), false);
}

/* One row's grey objects lead to too few candidates to fill the fetch queue, and the marker would
 * wait for each. So it goes on to the next rows before it pops any. */
static void gather_candidates(struct marker *marker, struct visit *visit, size_t budget)
{
    const word *enough =
        marker->bottom + min_of((size_t)(marker->limit - marker->bottom) / 4, 16 * QUEUE_LENGTH);
    struct bank *bank;
    while (marker->top < enough && marker->work < budget && !visit->object && !visit->waiting &&
           (bank = grey_bank())) {
        take_grey_row(marker, bank);
        lull_marker_visit_short(marker, budget);
        marker->work += 2 * STEP_WORK;
    }
}

bool lull_marker_drain(struct marker *marker, size_t budget)
{
    ASSERT_LOCKED();
    struct visit *visit = &marker->visit;
    bool is_dry = false;
    while (marker->work < budget) {
        struct bank *bank;
        if (marker->top != marker->bottom) {
            lull_marker_pop(marker, budget);
        } else if (visit->object || visit->waiting) {
            visit_next(marker, visit, budget);
            if (FAVOUR_SPEED && QUEUE_LENGTH > 1)
                gather_candidates(marker, visit, budget);
        } else if ((bank = grey_bank())) {
            take_grey_row(marker, bank);
        } else {
            is_dry = true;
            break;
        }
        marker->work += STEP_WORK;
    }
    if (UNLIKELY(marker->typed_sp))
        lull_types.wipe_stack(marker);
    return is_dry;
}
