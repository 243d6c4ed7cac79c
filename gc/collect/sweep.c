/* The sweep goes up a bank row by row. Garbage and listed holes that follow one another form a
 * *run*, which becomes one hole when a chunk that stays ends it. */
#include "sweep.h"
#include "../base/core.h"
#include "../memory/space.h"

enum {
    EMPTY_ROW_WORK = 4,
    ROW_WORK = 8,
    HOLE_WORK = 6, /* to list or unlist one */
    SEARCH_WORK = 8
};

/* Lasts for one slice, so nothing but allocation from a buffer changes the bank under it. */
struct sweeper {
    struct bank *bank;
    granule run;     /* the start of the open run, or 0 */
    granule last;    /* the last start passed, or 0 if unknown */
    bool last_stays; /* so a run that opens next has no hole before it */
    size_t work;
};

/* Ends the open run after the last chunk passed, without having seen what follows. */
static granule cut_run_short(struct sweeper *sweeper)
{
    struct bank *bank = sweeper->bank;
    granule end = 0;
    if (sweeper->run) {
        end = lull_absorb_next(bank, sweeper->run, chunk_end(bank, sweeper->last));
        recycle(lull_core->heaps, bank, sweeper->run, end);
        sweeper->work += SEARCH_WORK + 2 * HOLE_WORK;
    }
    sweeper->run = sweeper->last = 0;
    sweeper->last_stays = false;
    return end;
}

/* For each bit of `from`, the next of `starts` above it: adding one carries through the gap. */
static inline word next_starts(word starts, word from, bool from_before)
{
    return (~starts + (from << 1 | from_before)) & starts;
}

/* Leaves the row's runs as single holes, and what stays white. The position moves in the same step:
 * from then on a handler's objects here are born white, so none is left marked. */
static void edit_row(struct bank *bank, granule at, word going, word heads)
{
    struct row *row = row_of(bank, at);
    word permanent = permanent_in_row(bank, at);
    word saved = mask_here();
    tile_lock(at);
    word objects = row_objects(row);
    RELEASE(row->grey, (row->grey & ~(objects | going)) | heads);
    plane_clear(&row->exact, going);
    plane_clear(&row->scan, going);
    plane_clear(&row->black, objects & ~permanent);
    RELEASE(bank->swept, at + ROW_GRANULES);
    tile_unlock(at);
    unmask_here(saved);
}

static void unlist_holes(struct sweeper *sweeper, granule at, word listed)
{
    struct bank *bank = sweeper->bank;
    for (; listed; listed &= listed - 1) {
        granule hole = at + lowest_bit(listed);
        lull_holes_remove(holes_of(lull_core->heaps, bank, hole), hole, chunk_end(bank, hole));
        sweeper->work += HOLE_WORK;
    }
}

/* An object that another CPU is making must not be taken for garbage. */
static inline word white_in_row(const struct bank *bank, granule at)
{
    word saved = pin();
    tile_lock(at);
    word white = row_white(row_of(bank, at));
    tile_unlock(at);
    unpin(saved);
    return white;
}

static void sweep_row(struct sweeper *sweeper, granule at)
{
    struct bank *bank = sweeper->bank;
    const struct row *row = row_of(bank, at);
    word white = white_in_row(bank, at);
    word listed = row_listed(row);
    word starts = row_starts(row);
    word going = white | listed;
    word staying = starts & ~going;
    word heads = 0;
    word edges = 0;

    if (white || sweeper->run) {
        for (word dead = DEBUG_BUILD ? white : 0; dead; dead &= dead - 1)
            DEBUG_HOOK(lull_debug_release(bank, at + lowest_bit(dead)));
        if (!sweeper->run && !sweeper->last_stays && starts & -starts & going) {
            granule first = at + lowest_bit(starts);
            granule start = lull_absorb_previous(bank, first);
            sweeper->run = start == first ? 0 : start;
            sweeper->work += SEARCH_WORK + HOLE_WORK;
        }
        unlist_holes(sweeper, at, listed);
        heads = next_starts(starts, staying, !sweeper->run) & going;
        edges = heads | (next_starts(starts, going, sweeper->run) & staying);
    }
    edit_row(bank, at, edges || sweeper->run ? going : 0, heads);

    for (; edges; edges &= edges - 1) {
        granule edge = at + lowest_bit(edges);
        if (sweeper->run) {
            recycle(lull_core->heaps, bank, sweeper->run, edge);
            sweeper->work += HOLE_WORK;
            edge = 0;
        }
        sweeper->run = edge;
    }
    sweeper->last = at + highest_bit(starts);
    sweeper->last_stays = staying > going;
    sweeper->work += ROW_WORK;
}

/* Jumps to the end of a long chunk. A short one may be a buffer, in which a handler could put a
 * marked object just as the sweep jumps over it, so that is passed a row at a time. */
static void pass_empty_row(struct sweeper *sweeper, granule at)
{
    struct bank *bank = sweeper->bank;
    if (!sweeper->last) {
        sweeper->last = lull_chunk_around(bank, at);
        sweeper->work += SEARCH_WORK;
    }
    bool is_long = sweeper->last && at - sweeper->last > LONGEST_BUFFER;
    granule end = is_long ? chunk_end(bank, sweeper->last) : 0;
    edit_row(bank, at, 0, 0);
    RELEASE(bank->swept, max_of(bank->swept, row_start(end)));
    sweeper->work += is_long ? EMPTY_ROW_WORK + SEARCH_WORK : EMPTY_ROW_WORK;
}

/* Passes over rows that permanent objects fill. */
static void skip_permanent(struct sweeper *sweeper, const struct sealed *sealed)
{
    struct bank *bank = sweeper->bank;
    size_t from = (bank->swept - sealed->from) / ROW_GRANULES;
    size_t next = lull_rowset_next(&sealed->mixed_rows, from);
    sweeper->work += HOLE_WORK;
    if (next != from) {
        cut_run_short(sweeper);
        RELEASE(bank->swept, next == ROWSET_NONE ? ALL_SWEPT : sealed->from + next * ROW_GRANULES);
    }
}

static size_t sweep_bank(struct bank *bank, size_t budget, size_t *passed)
{
    struct sweeper sweeper;
    sweeper.bank = bank;
    sweeper.run = sweeper.last = sweeper.work = 0;
    sweeper.last_stays = false;
    if (bank->swept == ALL_SWEPT) /* it was added during this sweep */
        return 0;
    if (!bank->swept)
        RELEASE(bank->swept, row_start(bank->low));
    const granule from = bank->swept;

    while (sweeper.work < budget && bank->swept <= bank->end) {
        granule at = bank->swept;
        if (!row_starts(row_of(bank, at)))
            pass_empty_row(&sweeper, at);
        else if (sweeper.run && *owner_of(bank, at) != *owner_of(bank, sweeper.run))
            cut_run_short(&sweeper); /* giving pages back may change this row, so look again */
        else
            sweep_row(&sweeper, at);
        if (UNLIKELY(bank->sealed) && bank->swept >= bank->sealed->from)
            skip_permanent(&sweeper, bank->sealed);
    }
    granule hole_end = cut_run_short(&sweeper);
    *passed += min_of(bank->swept, bank->end) - from;
    RELEASE(bank->swept,
            bank->swept > bank->end ? ALL_SWEPT : max_of(bank->swept, row_start(hole_end)));
    return sweeper.work;
}

size_t lull_sweep(size_t budget, size_t *passed)
{
    struct core *core = lull_core;
    size_t work = *passed = 0;
    while (core->sweeping && work < budget) {
        work += sweep_bank(core->sweeping, budget - work, passed) + ROW_WORK;
        if (core->sweeping->swept == ALL_SWEPT)
            core->sweeping = core->sweeping->next;
    }
    return work;
}
