/* The side table: four bits for each granule, kept as four planes so that one word operation
 * serves a whole row.
 *
 * Memory is a sequence of chunks, each an object or a hole. Only a chunk's first granule has bits
 * set, and it ends where the next one starts.
 *
 *   exact scan                 grey black   an object             a hole
 *     1    0   data             0    0      white
 *     0    1   plain            0    1      marked
 *     1    1   typed            1    0      marked, see below     listed, free for anyone
 *     0    0   hole, if grey    1    1      marked, see below     held: a buffer, or raw memory
 *
 * A grey object waits to be scanned if its row is in the bank's set of grey rows. Otherwise it is
 * newborn, and there is nothing in it to scan.
 *
 * No writer can undo another's bits: `black` is written only with the lock held, so never by a
 * handler, and the other planes only with the mask held. The marker thus needs no mask. */
#ifndef LULL_MEMORY_ROW_H
#define LULL_MEMORY_ROW_H

#include "granule.h"

struct row {
    word exact;
    word scan;
    word grey;
    word black;
};

/* The values are the bits of the first two planes. */
enum kind {
    HOLE = 0,
    DATA = 1,
    PLAIN = 2,
    TYPED = DATA | PLAIN
};

static inline enum kind row_kind(const struct row *row, word bit)
{
    return (enum kind)((row->exact & bit ? DATA : 0) | (row->scan & bit ? PLAIN : 0));
}

static inline word row_objects(const struct row *row)
{
    return row->exact | row->scan;
}

static inline word row_plain(const struct row *row)
{
    return row->scan & ~row->exact;
}

static inline word row_marks(const struct row *row)
{
    return row->grey | row->black;
}

static inline word row_starts(const struct row *row)
{
    return row->exact | row->scan | row->grey;
}

/* A handler may allocate between any two of the loads below, setting an object's kind and grey bits
 * together. Each fence orders the loads so that a torn reading leaves the newcomer out. */

static inline word row_white(const struct row *row)
{
    word objects = row_objects(row);
    compiler_fence();
    return objects & ~row_marks(row);
}

static inline word row_holes(const struct row *row)
{
    word grey = row->grey;
    compiler_fence();
    return grey & ~row_objects(row);
}

static inline word row_listed(const struct row *row)
{
    return row_holes(row) & ~row->black;
}

#endif
