/* The rescan of a build for speed. Nearly all that it finds is marked already, so it goes through
 * neighbouring objects as one stretch, in address order, and tests each pointer on the spot.
 *
 * A stretch may outlast a slice. If a mutator changes its objects meanwhile, the scan no longer
 * counts, and the rest is only words to it. */
#include "pusher.h"
#include "roots.h"

enum {
    GRANULES_AT_ONCE = WORD_BITS == 64 ? 4 : 8,
    LEAST_GRANULES = 8, /* in a piece, so that any slice gets somewhere */
    MOST_ROWS_FOLLOWED = 16,
    /* Work is counted in quarters here: one for each granule, and more unless it is all small. */
    QUARTERS = 4,
    POINTER_QUARTERS = WORD_BITS == 64 ? 8 : 3,
    LARGE_QUARTERS = WORD_BITS == 64 ? 3 : 1,
    ROW_QUARTERS = 3,
    STRETCH_QUARTERS = 9 * QUARTERS
};

struct rescan {
    struct bounds bounds;
    struct bounds plain; /* addresses whose rows may be read */
    word row_bias;
    intptr_t left; /* of the budget */
};

/* Whether a candidate can keep nothing white. One that is `biased` also keeps what follows it. */
static ALWAYS_INLINE bool is_settled(const struct rescan *rescan, word value, bool biased)
{
    if (UNLIKELY(!is_candidate(&rescan->plain, value)))
        return false;
    const granule at = granule_of(value);
    const struct row *row =
        (const struct row *)(rescan->row_bias + at / ROW_GRANULES * sizeof *row);
    const word settled = biased ? row_marks(row) & ~row_white(row) >> 1 : row_marks(row);
    return settled >> at % ROW_GRANULES & 1;
}

/* False if there is no room. */
static ALWAYS_INLINE bool rescan_word(struct rescan *rescan, word value, bool biased)
{
    if (!is_candidate(&rescan->bounds, value))
        return true;
    if (UNLIKELY(!is_settled(rescan, value, biased))) {
        if (lull_marker.top == lull_marker.limit)
            return false;
        *lull_marker.top++ = value;
    }
    rescan->left -= POINTER_QUARTERS;
    return true;
}

/* False if time or room has run out. Most words are zero or small, which two can show together. To
 * read them again is quicker than to keep them, where an instruction can take one from memory. */
READS_ANYTHING static ALWAYS_INLINE bool rescan_granule(struct rescan *rescan, const any_word *at,
                                                        bool biased)
{
    if (LIKELY((read_conservatively(at) | read_conservatively(at + 1)) < rescan->bounds.lowest))
        return true;
    if (WORD_BITS == 64)
        compiler_fence();
    return (rescan->left -= LARGE_QUARTERS) >= 0 &&
           rescan_word(rescan, read_conservatively(at), biased) &&
           rescan_word(rescan, read_conservatively(at + 1), biased);
}

/* Returns `stop`, or how far it got. */
READS_ANYTHING static ALWAYS_INLINE const any_word *
rescan_words(struct rescan *rescan, const any_word *at, const any_word *stop, bool biased)
{
    for (; (size_t)(stop - at) % (GRANULES_AT_ONCE * GRANULE_WORDS); at += GRANULE_WORDS) {
        if (!rescan_granule(rescan, at, biased))
            return at;
    }
    for (; at != stop; at += GRANULES_AT_ONCE * GRANULE_WORDS) {
#pragma GCC unroll 8
        for (size_t i = 0; i < GRANULES_AT_ONCE * GRANULE_WORDS; i += GRANULE_WORDS) {
            if (UNLIKELY(!rescan_granule(rescan, at + i, biased)))
                return at + i;
        }
    }
    return stop;
}

/* Takes a piece off a stretch, and returns what is left of the budget. Its granules may use up two
 * thirds of that, and are paid for first. */
READS_ANYTHING static ALWAYS_INLINE intptr_t rescan_piece(struct root_scan *scan, intptr_t left,
                                                          bool biased)
{
    const struct bank *bank = scan->bank;
    const granule start = scan->stretch.start;
    const size_t granules =
        min_of(length_of(scan->stretch), (size_t)left / 16 * 11 + LEAST_GRANULES);
    const struct extent side = touched_side(bank, SMALL_SIDE); /* where most pointers lead */
    struct rescan rescan;
    read_bounds(&rescan.bounds);
    rescan.plain.lowest = (word)address_of(side.start);
    rescan.plain.span = length_of(side) * GRANULE_BYTES;
    rescan.row_bias = bank->row_bias;
    rescan.left = left - (intptr_t)granules + 2 * LEAST_GRANULES;

    const any_word *reached =
        rescan_words(&rescan, address_of(start), address_of(start + granules), biased);
    scan->stretch.start = granule_of((word)reached);
    return rescan.left + (intptr_t)(start + granules - scan->stretch.start) - 2 * LEAST_GRANULES;
}

/* These two are out of line, to have every register. */
READS_ANYTHING NOINLINE static intptr_t rescan_exactly(struct root_scan *scan, intptr_t left)
{
    return rescan_piece(scan, left, false);
}

READS_ANYTHING NOINLINE static intptr_t rescan_biased(struct root_scan *scan, intptr_t left)
{
    return rescan_piece(scan, left, true);
}

/* Whatever a handler has made by the second reading is not among them, and ends a stretch. */
static inline word plain_in(const struct row *row, word *others)
{
    const word plain = row_conservative(row) & row_marks(row);
    compiler_fence();
    *others = row_starts(row) & ~plain;
    return plain;
}

/* The end of a stretch that has the last start in the row at `at`. A torn reading of a handler's
 * new object at worst ends it early, or has that scanned too. */
static inline granule follow_stretch(const struct bank *bank, granule at, word plain)
{
    const struct row *row = row_of(bank, at);
    for (size_t rows = MOST_ROWS_FOLLOWED;; at += ROW_GRANULES) {
        row++;
        const word exact = ACQUIRE(row->kind_exact);
        const word scan = ACQUIRE(row->kind_scan);
        const word grey = ACQUIRE(row->grey);
        const word next = scan & ~exact & (grey | ACQUIRE(row->black));
        const word others = SEVERAL_CPUS ? row_starts(row) & ~next : (exact | scan | grey) & ~next;
        if (UNLIKELY(others))
            return at + ROW_GRANULES + lowest_bit(others);
        if (UNLIKELY(!next || !--rows))
            return block_end(bank, at + highest_bit(plain));
        plain = next;
    }
}

/* Finds the next stretch from the end of the last, or lines up a row that has typed objects.
 * Returns the quarters that this took, or 0 at the bank's end. */
static inline size_t find_stretch(struct root_scan *scan)
{
    struct bank *bank = scan->bank;
    const granule from = scan->stretch.end;
    size_t number = scan->part;
    const size_t wanted = from ? row_number(bank, from) : 0;
    if (wanted >= number)
        number = 1 + ((wanted ^ (number - 1)) < WORD_BITS
                          ? bitset_next_after(&bank->rescan_rows, wanted)
                          : lull_bitset_next(&bank->rescan_rows, wanted));
    if (!(scan->part = number))
        return 0;

    const granule at = numbered_row(bank, number - 1);
    const word ahead = from > at ? ~bits_below(from) : UINTPTR_MAX;
    const struct row *row = row_of(bank, at);
    word others;
    const word plain = plain_in(row, &others) & ahead;
    const word due = unbarriered_in(bank, row) & row_marks(row) & ahead;
    if (!plain || UNLIKELY(due & others)) {
        marker_line_up(&lull_marker, bank, at, due, true);
        scan->stretch.start = scan->stretch.end = at + ROW_GRANULES;
        return STRETCH_QUARTERS;
    }
    const word later = others & -(plain & -plain);
    scan->stretch.start = at + lowest_bit(plain);
    scan->stretch.end = later ? at + lowest_bit(later) : follow_stretch(bank, at, plain);
    return STRETCH_QUARTERS +
           min_of(length_of(scan->stretch) / ROW_GRANULES, MOST_ROWS_FOLLOWED) * ROW_QUARTERS;
}

bool lull_rescan_quickly(struct root_scan *scan)
{
    struct marker *marker = &lull_marker;
    const size_t time = marker->budget - min_of(marker->work, marker->budget);
    const intptr_t budget = QUARTERS * (intptr_t)min_of(time + 1, INTPTR_MAX / 16);
    intptr_t left = budget;
    size_t found = 1;
    if (!scan->part)
        scan->stretch.start = scan->stretch.end = 0;
    while (left > 0 && found && marker->top == marker->bottom && !marker->visit.waiting) {
        if (length_of(scan->stretch))
            left =
                (any_has_trait(TRAIT_BIASED_POINTERS) ? rescan_biased : rescan_exactly)(scan, left);
        else
            left -= (intptr_t)(found = find_stretch(scan));
    }
    const size_t spent = (size_t)(budget - left) / QUARTERS;
    marker->work += spent;
    marker->conservative_work += spent;
    return !found;
}
