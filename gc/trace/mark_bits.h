/* How a marker writes its marks when others may be writing the same rows. On one CPU each of these
 * comes to a plain store, or to nothing. */
#ifndef LULL_TRACE_MARK_BITS_H
#define LULL_TRACE_MARK_BITS_H

#include "marker.h"

enum {
    NEAR_ROW_BYTES = 8 * sizeof(struct row) /* rows this close are taken to be a walk */
};

#ifdef LULL_SMP
#define marker_is_parallel(marker) ((marker)->parallel)
#else
#define marker_is_parallel(marker) ((void)(marker), false)
#endif

static inline void fetch_row(const struct marker *marker, const struct row *row)
{
    if (marker_is_parallel(marker))
        claim_line((word)row);
    else
        __builtin_prefetch(row);
}

static inline void claim_rows_ahead(const struct row *row, bool upwards)
{
    claim_line((word)row + (upwards ? NEAR_ROW_BYTES : -(word)NEAR_ROW_BYTES));
}

static inline void blacken(const struct marker *marker, struct row *row, word bits)
{
    if (marker_is_parallel(marker))
        row_blacken(row, bits);
    else
        plane_set(&row->black, bits);
}

/* Marks that are yet to be written to their row. An atomic write costs more than the rest of
 * marking an object, so neighbours share one. Meanwhile another marker can only scan them a second
 * time. */
struct fresh_marks {
    struct row *row;
    word bits;
};

static inline word fresh_marks_in(const struct fresh_marks *fresh, const struct row *row)
{
    return SEVERAL_CPUS && row == fresh->row ? fresh->bits : 0;
}

static inline void write_marks(const struct marker *marker, struct fresh_marks *fresh)
{
    if (SEVERAL_CPUS && fresh->bits)
        blacken(marker, fresh->row, fresh->bits);
    fresh->bits = 0;
}

static inline void add_mark(const struct marker *marker, struct fresh_marks *fresh, struct row *row,
                            word bit)
{
    if (!SEVERAL_CPUS) {
        plane_set(&row->black, bit);
        return;
    }
    if (row != fresh->row) {
        write_marks(marker, fresh);
        if ((word)row - (word)fresh->row + NEAR_ROW_BYTES <= 2 * NEAR_ROW_BYTES)
            claim_rows_ahead(row, row > fresh->row);
    }
    fresh->row = row;
    fresh->bits |= bit;
}

/* Makes an object of the marker's bank grey, so that it is scanned later. */
void lull_marker_postpone(struct marker *marker, granule start);

/* Makes an object grey without queueing for the mask, or returns false. That works in a row that is
 * in the grey set already, since a row leaves it only under its tile's lock. */
static inline bool join_grey_row(const struct marker *marker, granule start)
{
    if (!marker_is_parallel(marker))
        return false;
    struct bank *bank = marker->bank;
    word saved = lock_row(start);
    bool is_grey = lull_bitset_has(&bank->grey_rows, row_number(bank, start));
    if (is_grey)
        plane_set(&row_of(bank, start)->grey, bit_of(start));
    unlock_row(start, saved);
    return is_grey;
}

#endif
