/* How a collection shares the side table with a cycle that is under way.
 *
 * Every survivor keeps its colour. To count survivors as the cycle's roots would be simpler, but a
 * young object that only old garbage points to could then keep that garbage, cycle after cycle. */
#include "../collect/barrier.h"
#include "collection.h"

void lull_marks_borrow(struct collection *collection, struct bank *bank, granule at)
{
    struct row *row = row_of(bank, at);
    word marked = row_reached(row);
    if (marked) {
        word saved = mask();
        row->grey |= marked;
        row->black &= ~marked;
        unmask(saved);
    }
    if (lull_marking && row_white(row))
        collection->saw_white = true;
}

void lull_marks_return(struct bank *bank, granule at, word going, word heads)
{
    struct row *row = row_of(bank, at);
    word saved = mask();
    word objects = row_objects(row);
    row->exact &= ~going;
    row->scan &= ~going;
    row->grey = (row->grey & ~going) | heads;
    row->black &= ~objects;
    unmask(saved);
}

void lull_marks_shade(struct bank *bank, granule start)
{
    word saved = mask();
    if (lull_marking && !(row_of(bank, start)->grey & bit_of(start))) {
        make_grey(bank, start);
        lull_core->round.unclean = true;
    }
    unmask(saved);
}

/* Whether the marker may have yet to scan an object that is marked. */
static bool awaits_scan(const struct bank *bank, granule start)
{
    const struct visit *visit = &lull_core->marker.visit;
    size_t number = row_number(bank, start);
    return visit->object == start ||
           (visit->row == row_start(start) && visit->waiting & bit_of(start)) ||
           (!rowset_is_empty(&bank->grey_rows) &&
            lull_rowset_next(&bank->grey_rows, number) == number);
}

/* The copy was born marked. */
void lull_marks_follow(struct bank *bank, granule start, struct bank *copy_bank, granule copy)
{
    bool white = !(row_of(bank, start)->grey & bit_of(start));
    if (!white && !awaits_scan(bank, start))
        return;
    word saved = mask();
    if (white)
        row_of(copy_bank, copy)->grey &= ~bit_of(copy);
    else
        make_grey(copy_bank, copy);
    unmask(saved);
}

/* A candidate that points to a marked object may as well go stale. */
void lull_marks_scan(struct collection *collection)
{
    const struct marker *marker = &lull_core->marker;
    if (collection->saw_white)
        lull_scan_words(&collection->scan, (word)marker->bottom, (word)marker->top, false);
}
