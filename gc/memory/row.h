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
 * handler, and the other planes only with the mask held. The marker thus needs no mask. On several
 * CPUs, `black` is written atomically, and the others with the tile's lock held too. */
#ifndef LULL_MEMORY_ROW_H
#define LULL_MEMORY_ROW_H

#include "../base/shared.h"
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

static inline void plane_set(word *plane, word bits)
{
    RELEASE(*plane, ACQUIRE(*plane) | bits);
}

static inline void plane_clear(word *plane, word bits)
{
    RELEASE(*plane, ACQUIRE(*plane) & ~bits);
}

/* For markers, and for what allocation does beside them. */
static inline void row_unblacken(struct row *row, word bits)
{
    clear_bits_at_once(&row->black, bits);
}

static inline void row_blacken(struct row *row, word bits)
{
    set_bits_at_once(&row->black, bits);
}

/* An object that changes its kind gains `scan` before it loses `exact`, and one that is harvested
 * gains `black` before it loses `grey`. Reading them the other way round cannot miss both. */

static inline enum kind row_kind(const struct row *row, word bit)
{
    word exact = ACQUIRE(row->exact);
    return (enum kind)((exact & bit ? DATA : 0) | (ACQUIRE(row->scan) & bit ? PLAIN : 0));
}

static inline word row_objects(const struct row *row)
{
    word exact = ACQUIRE(row->exact);
    return exact | ACQUIRE(row->scan);
}

static inline word row_plain(const struct row *row)
{
    word scan = ACQUIRE(row->scan); /* a typed newborn gains `exact` first */
    return scan & ~ACQUIRE(row->exact);
}

static inline word row_marks(const struct row *row)
{
    word grey = ACQUIRE(row->grey);
    return grey | ACQUIRE(row->black);
}

static inline word row_starts(const struct row *row)
{
    word objects = row_objects(row);
    return objects | ACQUIRE(row->grey);
}

/* A handler may allocate between any two of the loads below, setting an object's kind and grey bits
 * together. Each fence orders the loads so that a torn reading leaves the newcomer out. Another CPU
 * sets the kind first, so there a newborn may look white to anyone without the tile's lock. */

static inline word row_white(const struct row *row)
{
    word objects = row_objects(row);
    compiler_fence();
    return objects & ~row_marks(row);
}

static inline word row_holes(const struct row *row)
{
    word grey = ACQUIRE(row->grey);
    compiler_fence();
    return grey & ~row_objects(row);
}

static inline word row_listed(const struct row *row)
{
    return row_holes(row) & ~ACQUIRE(row->black);
}

#endif
