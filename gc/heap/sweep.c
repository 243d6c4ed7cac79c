/* The sweep goes up a bank row by row. Garbage and free blocks that follow one another form a run,
 * which becomes one free block when a block that stays ends it. */
#include "sweep.h"
#include "buffer.h"

enum {
    EMPTY_ROW_WORK = 4,
    ROW_WORK = 8,
    LIST_WORK = 6, /* to list or unlist one */
    SEARCH_WORK = 8,
    RELEASE_WORK = 28
};

/* Lasts for one slice, so nothing but allocation from a buffer changes the bank under it. */
struct sweeper {
    struct bank *bank;
    granule run;     /* the start of the open run, or 0 */
    granule last;    /* the last start passed, or 0 if unknown */
    bool last_stays; /* so a run that opens next has no free block before it */
    size_t work;
    word immortal; /* the starts in this row that stay black */
};

/* Ends the open run after the last block passed, without having seen what follows. */
static granule cut_run_short(struct sweeper *sweeper)
{
    struct bank *bank = sweeper->bank;
    granule end = 0;
    if (FAVOUR_SPEED && sweeper->run) {
        end = lull_absorb_next(bank, sweeper->run, block_end(bank, sweeper->last));
        lull_recycle(bank, sweeper->run, end);
        sweeper->work += SEARCH_WORK + 2 * LIST_WORK;
    }
    sweeper->run = sweeper->last = 0;
    sweeper->last_stays = false;
    return end;
}

/* Leaves the row's runs as single free blocks, and what stays white. The position moves in the same
 * step: from then on a handler's objects here are born white, so none is left marked. */
static void edit_row(struct bank *bank, granule at, word immortal, word going, word heads)
{
    struct row *row = row_of(bank, at);
    word saved = lock_row(at);
    word objects = row_objects(row);
    RELEASE(row->grey, (row->grey & ~(objects | going)) | heads);
    plane_clear(&row->kind_exact, going);
    plane_clear(&row->kind_scan, going);
    plane_clear(&row->black, objects & ~immortal);
    RELEASE(bank->swept, at + ROW_GRANULES);
    unlock_row(at, saved);
}

static void unlist_free_blocks(struct sweeper *sweeper, granule at, word listed)
{
    struct bank *bank = sweeper->bank;
    for (; listed; listed &= listed - 1) {
        granule gap = at + lowest_bit(listed);
        lull_unlist(bank, gap, block_end(bank, gap));
        sweeper->work += LIST_WORK;
    }
}

/* An object that another CPU is making must not be taken for garbage. */
static inline word white_in_row(const struct bank *bank, granule at)
{
    if (!SEVERAL_CPUS)
        return row_white(row_of(bank, at));
    word saved = lock_row(at);
    word white = row_white(row_of(bank, at));
    unlock_row(at, saved);
    return white;
}

static void sweep_row(struct sweeper *sweeper, granule at)
{
    struct bank *bank = sweeper->bank;
    const struct row *row = row_of(bank, at);
    word white = white_in_row(bank, at);
    word listed = row_free(row);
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
            sweeper->work += SEARCH_WORK + LIST_WORK;
        }
        unlist_free_blocks(sweeper, at, listed);
        heads = next_starts(starts, staying, !sweeper->run) & going;
        edges = heads | (next_starts(starts, going, sweeper->run) & staying);
    }
    edit_row(bank, at, sweeper->immortal, edges || sweeper->run ? going : 0, heads);

    for (; edges; edges &= edges - 1) {
        granule edge = at + lowest_bit(edges);
        if (sweeper->run) {
            lull_recycle(bank, sweeper->run, edge);
            sweeper->work += LIST_WORK;
            edge = 0;
        }
        sweeper->run = edge;
    }
    sweeper->last = at + highest_bit(starts);
    sweeper->last_stays = staying > going;
    sweeper->work += ROW_WORK;
}

/* The same in a third of the code: it frees the row's first run of garbage as lull_free would, and
 * passes the row once it has none. */
static void sweep_row_compactly(struct sweeper *sweeper, granule at)
{
    struct bank *bank = sweeper->bank;
    word white = white_in_row(bank, at);
    word starts = row_starts(row_of(bank, at));
    if (white) {
        word first = white & -white;
        word staying = starts & ~white & -first;
        word others = (white - first) & ((staying & -staying) - 1);
        lull_release_run(bank, at + lowest_bit(white), DEBUG_BUILD ? 0 : others);
        sweeper->work += RELEASE_WORK;
    } else {
        edit_row(bank, at, sweeper->immortal, 0, 0);
        sweeper->work += EMPTY_ROW_WORK;
    }
    sweeper->last = 0;
}

/* Jumps to the end of a long block. A short one may be a buffer, in which a handler could put a
 * marked object just as the sweep jumps over it, so that is passed a row at a time. */
static void pass_empty_row(struct sweeper *sweeper, granule at)
{
    struct bank *bank = sweeper->bank;
    if (!sweeper->last) {
        sweeper->last = lull_block_around(bank, at);
        sweeper->work += SEARCH_WORK;
    }
    bool is_long = sweeper->last && at - sweeper->last > LONGEST_BUFFER;
    granule end = is_long ? block_end(bank, sweeper->last) : 0;
    edit_row(bank, at, sweeper->immortal, 0, 0);
    RELEASE(bank->swept, max_of(bank->swept, row_start(end)));
    sweeper->work += is_long ? EMPTY_ROW_WORK + SEARCH_WORK : EMPTY_ROW_WORK;
}

/* One row, or one jump. */
static void sweep_step(struct sweeper *sweeper, granule at)
{
    struct bank *bank = sweeper->bank;
    if (!FAVOUR_SPEED || UNLIKELY(is_hooked(HOOK_IMMORTALS))) {
        struct immortals immortals;
        find_immortals(&immortals, bank, at, true);
        sweeper->immortal = immortals.starts;
        sweeper->work += FAVOUR_SPEED ? LIST_WORK : 0;
        if (immortals.mortal != at) {
            cut_run_short(sweeper);
            RELEASE(bank->swept, immortals.mortal);
            return;
        }
    }
    if (!row_starts(row_of(bank, at)))
        pass_empty_row(sweeper, at);
    else if (!FAVOUR_SPEED)
        sweep_row_compactly(sweeper, at);
    else if (sweeper->run && *owner_of(bank, at) != *owner_of(bank, sweeper->run))
        cut_run_short(sweeper); /* giving pages back may change this row, so look again */
    else
        sweep_row(sweeper, at);
}

/* A bank that was added during this sweep has nothing to sweep. */
size_t lull_sweep(size_t budget, size_t *passed)
{
    ASSERT_LOCKED();
    struct sweeper sweeper;
    struct bank *bank = sweeper.bank = lull_pool.sweeping;
    sweeper.run = sweeper.last = sweeper.immortal = 0;
    sweeper.last_stays = false;
    sweeper.work = 0;
    if (!bank->swept)
        RELEASE(bank->swept, first_row(bank));
    const granule from = min_of(bank->swept, bank->end);
    while (sweeper.work < budget && bank->swept <= bank->end)
        sweep_step(&sweeper, touched_from(bank, bank->swept));

    granule free_end = cut_run_short(&sweeper);
    *passed = min_of(bank->swept, bank->end) - from;
    if (bank->swept > bank->end) {
        RELEASE(bank->swept, ALL_SWEPT);
        lull_pool.sweeping = bank->next;
    } else if (FAVOUR_SPEED) {
        RELEASE(bank->swept, max_of(bank->swept, row_start(free_end)));
    }
    return sweeper.work + ROW_WORK;
}
