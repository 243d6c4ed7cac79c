/* How a collection shares the side table with a cycle that is under way.
 *
 * Every survivor keeps its colour. To count survivors as the cycle's roots would be simpler, but a
 * young object that only old garbage points to could then keep that garbage, cycle after cycle. */
#include "../collect/barrier.h"
#include "collection.h"

static word lock_row(granule at)
{
    word saved = mask_here();
    tile_lock(at);
    return saved;
}

static void unlock_row(granule at, word saved)
{
    tile_unlock(at);
    unmask_here(saved);
}

void lull_marks_borrow(struct collection *collection, struct bank *bank, granule at)
{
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
    struct row *row = row_of(bank, at);
    word saved = lock_row(at);
    word objects = row_objects(row);
    RELEASE(row->grey, (row->grey & ~going) | heads);
    plane_clear(&row->exact, going);
    plane_clear(&row->scan, going);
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
        lull_core->round.unclean = true;
    }
    tile_unlock(start);
    unmask(saved);
}

/* Those of the CPUs, from `*cpu` on; NULL after the last. */
static struct marker *next_marker(struct cpu **cpu)
{
    struct marker *marker = NULL;
    for (; *cpu && !marker; *cpu = next_cpu(*cpu))
        marker = marker_of(*cpu);
    return marker;
}

/* Whether a marker may have yet to scan an object that is marked. */
static bool awaits_scan(const struct bank *bank, granule start)
{
    struct cpu *cpu = first_cpu(lull_core);
    for (const struct marker *each = &lull_core->marker; each; each = next_marker(&cpu)) {
        const struct visit *visit = &each->visit;
        if (visit->object == start ||
            (visit->row == row_start(start) && visit->waiting & bit_of(start)))
            return true;
    }
    size_t number = row_number(bank, start);
    return !rowset_is_empty(&bank->grey_rows) &&
           lull_rowset_next(&bank->grey_rows, number) == number;
}

/* The copy was born marked, unless marking has only just begun. */
void lull_marks_follow(struct bank *bank, granule start, struct bank *copy_bank, granule copy)
{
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

/* A candidate that points to a marked object may as well go stale. */
void lull_marks_scan(struct collection *collection)
{
    struct cpu *cpu = first_cpu(lull_core);
    for (const struct marker *each = &lull_core->marker; each && collection->saw_white;
         each = next_marker(&cpu))
        lull_scan_words(&collection->scan, (word)each->bottom, (word)each->top, false);
}

/* A white object that is gone may have had its children taken into registers. */
void lull_marks_end(const struct collection *collection)
{
    struct cpu *cpu = first_cpu(lull_core);
    if (collection->saw_white)
        lull_core->round.unclean = true;
    for (struct marker *each = &lull_core->marker; each; each = next_marker(&cpu)) {
        if (each->visit.object && !chunk_is_object(each->visit.bank, each->visit.object))
            each->visit.object = 0;
    }
}
