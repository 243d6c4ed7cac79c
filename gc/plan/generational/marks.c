/* How a collection shares the side table with a cycle that is under way.
 *
 * Every survivor keeps its colour. To count survivors as the cycle's roots would be simpler, but a
 * young object that only old garbage points to could then keep that garbage, cycle after cycle. */
#include "collection.h"

void lull_marks_borrow(struct collection *collection, struct bank *bank, granule at)
{
    ASSERT_LOCKED();
    struct row *row = row_of(bank, at);
    word marked = row_reached(row);
    if (marked) {
        word saved = lock_row(at);
        plane_set(&row->grey, marked);
        plane_clear(&row->black, marked);
        unlock_row(at, saved);
    }
    if (lull_marking && row_white(row))
        collection->saw_white = true;
}

void lull_marks_return(struct bank *bank, granule at, word going, word heads)
{
    ASSERT_LOCKED();
    struct row *row = row_of(bank, at);
    word saved = lock_row(at);
    word objects = row_objects(row);
    RELEASE(row->grey, (row->grey & ~going) | heads);
    plane_clear(&row->kind_exact, going);
    plane_clear(&row->kind_scan, going);
    plane_clear(&row->black, objects | going);
    unlock_row(at, saved);
}

void lull_marks_shade(struct bank *bank, granule start)
{
    word saved = mask();
    tile_lock(start);
    const struct row *row = row_of(bank, start);
    if (lull_marking && row_objects(row) & ~row->grey & bit_of(start)) {
        make_grey(bank, start);
        note_new_work();
    }
    tile_unlock(start);
    unmask(saved);
}

/* Whether a marker may have yet to scan an object that is marked. */
static bool awaits_scan(const struct bank *bank, granule start)
{
    struct cpu *cpu = first_cpu();
    for (const struct marker *each = &lull_marker; each; each = next_marker(&cpu)) {
        const struct visit *visit = &each->visit;
        if (visit->object == start ||
            (visit->row == row_start(start) && visit->waiting & bit_of(start)))
            return true;
    }
    size_t number = row_number(bank, start);
    return !bitset_is_empty(&bank->grey_rows) &&
           lull_bitset_next(&bank->grey_rows, number) == number;
}

/* The copy was allocated marked, unless marking has only just begun. */
void lull_marks_follow(struct bank *bank, granule start, struct bank *copy_bank, granule copy)
{
    ASSERT_LOCKED();
    bool white = !(ACQUIRE(row_of(bank, start)->grey) & bit_of(start));
    if (!white && !awaits_scan(bank, start))
        return;
    word saved = mask();
    tile_lock(copy);
    if (white)
        plane_clear(&row_of(copy_bank, copy)->grey, bit_of(copy));
    else
        make_grey(copy_bank, copy);
    tile_unlock(copy);
    unmask(saved);
}

/* Skipped if the collection set has no white object: a mark stack entry for a marked one may safely
 * go stale. */
void lull_marks_scan(struct collection *collection)
{
    struct cpu *cpu = first_cpu();
    for (const struct marker *each = &lull_marker; each && collection->saw_white;
         each = next_marker(&cpu))
        lull_scan_words(&collection->scan, (word)each->bottom, (word)each->top, false);
}

/* A mutator may have loaded the children of a white object that has now been reclaimed, so the
 * current root scan cannot count as clean. */
void lull_marks_end(const struct collection *collection)
{
    ASSERT_LOCKED();
    struct cpu *cpu = first_cpu();
    if (collection->saw_white)
        note_new_work();
    for (struct marker *each = &lull_marker; each; each = next_marker(&cpu)) {
        granule visited = each->visit.object;
        if (visited && !block_is_object(each->visit.bank, visited))
            marker_forget(each, visited);
    }
}
