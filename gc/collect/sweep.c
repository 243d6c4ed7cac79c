#include "sweep.h"
#include "../base/core.h"
#include "../memory/space.h"

enum {
    ROW_WORK = 6,
    JUMP_WORK = 16,
    RELEASE_WORK = 40,
    UNLIST_WORK = 10,
    MOST_ROWS_IN_A_RUN = 16
};

/* The last chunk of the run of garbage that starts at `first`. Within a row the run takes in listed
 * holes; it goes on into the next rows for as long as they hold garbage alone. */
static granule end_of_run(const struct bank *bank, granule first, word white, size_t *work)
{
    const struct row *row = row_of(bank, first);
    granule at = row_start(first);
    word listed = row_listed(row) & bits_above(first);
    word staying = row_starts(row) & ~(white | listed) & bits_above(first);
    word in_run = staying ? (staying & -staying) - 1 : ~(word)0;

    for (listed &= in_run; listed; listed &= listed - 1)
        *work += UNLIST_WORK;
    white &= in_run;
    for (unsigned rows = 1; !staying && rows < MOST_ROWS_IN_A_RUN; rows++) {
        word next = row_white(++row);
        if (!next || next != row_starts(row) ||
            *owner_of(bank, at + ROW_GRANULES) != *owner_of(bank, first))
            break;
        at += ROW_GRANULES;
        white = next;
        *work += 2 * ROW_WORK;
    }
    return at + highest_bit(white);
}

/* Where the long chunk around an empty row ends; 0 if it is short. A short one may be a buffer, in
 * which a handler could put a marked object just as the sweep jumps over it. */
static granule end_of_long_chunk(const struct bank *bank, granule at)
{
    granule start = lull_chunk_around(bank, at);
    granule end = start ? chunk_end(bank, start) : 0;
    return end - start >= TILE_GRANULES ? end : 0;
}

/* Passes over rows that permanent objects fill. */
static granule next_to_sweep(const struct bank *bank, granule at)
{
    const struct sealed *sealed = bank->sealed;
    if (!sealed || at < sealed->from)
        return at;
    size_t number = lull_rowset_next(&sealed->mixed_rows, (at - sealed->from) / ROW_GRANULES);
    return number == ROWSET_NONE ? bank->end : sealed->from + number * ROW_GRANULES;
}

static void whiten(struct bank *bank, struct row *row, granule next)
{
    word permanent = permanent_in_row(bank, bank->swept);
    bank->swept = next_to_sweep(bank, next);
    compiler_fence(); /* from here a handler's objects are born white, so none is left marked */
    word objects = row_objects(row);
    row->black &= ~objects | permanent;
    if (row->grey & objects) {
        word saved = mask();
        row->grey &= ~objects;
        unmask(saved);
    }
}

/* Releases one run of garbage in the row at the sweep's position, and moves on if it was the last.
 */
static size_t sweep_step(struct bank *bank)
{
    granule at = bank->swept;
    struct row *row = row_of(bank, at);
    word white = row_white(row);
    size_t work = ROW_WORK;
    granule clear_until = 0;

    if (white) {
        granule first = at + lowest_bit(white);
        granule last = end_of_run(bank, first, white, &work);
        clear_until = lull_release(bank, first, last);
        work += RELEASE_WORK;
        if (row_white(row))
            return work;
    } else if (!row_starts(row)) {
        clear_until = end_of_long_chunk(bank, at);
        work += JUMP_WORK;
    }
    whiten(bank, row, max_of(at + ROW_GRANULES, row_start(clear_until)));
    return work;
}

size_t lull_sweep(size_t budget)
{
    size_t work = 0;
    struct bank *bank = lull_core->sweeping;
    while (bank && work < budget) {
        if (!bank->swept)
            bank->swept = row_start(bank->low);
        if (bank->swept < bank->end) {
            work += sweep_step(bank);
        } else {
            bank->swept = ALL_SWEPT;
            bank = bank->next;
        }
    }
    lull_core->sweeping = bank;
    return work;
}
