/* The side table: four bits for each granule, kept as four bit planes so that one word operation
 * serves a whole row.
 *
 * Memory is a sequence of blocks, each an object or not. Only a block's first granule has bits set,
 * and it ends where the next one starts.
 *
 *   kind bits                     colour bits
 *   exact scan                    grey black   an object           any other block
 *     1    0   pointer-free        0    0      white
 *     0    1   conservative        0    1      marked
 *     1    1   typed               1    0      marked, see below   free
 *     0    0   no object           1    1      marked, see below   reserved: a buffer, raw memory
 *
 * A grey object waits to be scanned if its row is in the bank's set of grey rows. Otherwise it was
 * allocated marked, and there is nothing in it to scan.
 *
 * No writer can undo another's bits: `black` is written only with the lock held, so never by a
 * handler, and the other planes only under the row's lock. The marker thus needs no mask. On
 * several CPUs, `black` is written atomically. */
#ifndef LULL_HEAP_ROW_H
#define LULL_HEAP_ROW_H

#include "../base/atomic.h"
#include "granule.h"

struct row {
    word kind_exact;
    word kind_scan;
    word grey;
    word black;
};

/* The values are the kind bits. */
enum kind {
    NO_OBJECT = 0,
    POINTER_FREE = 1,
    CONSERVATIVE = 2,
    TYPED = POINTER_FREE | CONSERVATIVE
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

/* An object that changes its kind gains `scan` before it loses `exact`, and one that is taken from
 * the grey set gains `black` before it loses `grey`. Reading them the other way round cannot miss
 * both. */

static inline enum kind row_kind(const struct row *row, word bit)
{
    word exact = ACQUIRE(row->kind_exact);
    return (enum kind)((exact & bit ? POINTER_FREE : 0) |
                       (ACQUIRE(row->kind_scan) & bit ? CONSERVATIVE : 0));
}

static inline word row_objects(const struct row *row)
{
    word exact = ACQUIRE(row->kind_exact);
    return exact | ACQUIRE(row->kind_scan);
}

static inline word row_conservative(const struct row *row)
{
    word scan = ACQUIRE(row->kind_scan); /* a typed new object gains `exact` first */
    return scan & ~ACQUIRE(row->kind_exact);
}

static inline word row_marks(const struct row *row)
{
    word grey = ACQUIRE(row->grey);
    return grey | ACQUIRE(row->black);
}

/* Beside a parallel marker a start can pass from `grey` to a kind plane, as well as back. */
static inline word row_starts(const struct row *row)
{
    word earlier = SEVERAL_CPUS ? ACQUIRE(row->grey) : 0;
    word objects = row_objects(row);
    return earlier | objects | ACQUIRE(row->grey);
}

/* A handler may allocate between any two of the loads below, setting an object's kind and grey bits
 * together. Each fence orders the loads so that a torn reading leaves the new object out. Another
 * CPU sets the kind first, so there a new object may look white to anyone without the row's lock.
 */

static inline word row_white(const struct row *row)
{
    word objects = row_objects(row);
    compiler_fence();
    return objects & ~row_marks(row);
}

static inline word row_non_objects(const struct row *row)
{
    word grey = ACQUIRE(row->grey);
    compiler_fence();
    return grey & ~row_objects(row);
}

static inline word row_free(const struct row *row)
{
    return row_non_objects(row) & ~ACQUIRE(row->black);
}

#endif
