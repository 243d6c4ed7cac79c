/* The sweep goes up a bank row by row. Garbage and free blocks that follow one another form a run,
 * which becomes one free block when a block that stays ends it. */
#include "sweep.h"
#include "buffer.h"

enum {
    EMPTY_ROW_WORK = FAVOUR_SPEED ? 2 : 4,
    ROW_WORK = 5,
    LIST_WORK = 4, /* to list or unlist one of the pool's */
    HOOK_WORK = 6, /* and more for a space's, or to ask for immortals */
    SEARCH_WORK = 8,
    RELEASE_WORK = 28
};

/* Lasts for one slice, so nothing but allocation from a buffer changes the bank under it. */
struct sweeper {
    struct bank *bank;
    granule run;     /* the start of the open run, or 0 */
    granule last;    /* the last start passed, or 0 if unknown */
    bool last_stays; /* or is in the run: no other free block comes just before the next */
    size_t work;
    word immortal; /* the starts in this row that stay black */
    size_t listed; /* the granules that the small side has gained, and that are not counted yet */
    bool plain;    /* the pool owns every row, and none has immortals */
};

/* Leaves the row's runs as single free blocks, and what stays white. The position moves in the same
 * step: from then on a handler's objects here are born white, so none is left marked. Needs the
 * row's lock. */
static inline void edit_row(const struct sweeper *sweeper, struct row *row, granule at, word going,
                            word heads)
{
    word objects = row_objects(row);
    RELEASE(row->grey, (row->grey & ~(objects | going)) | heads);
    plane_clear(&row->kind_exact, going);
    plane_clear(&row->kind_scan, going);
    plane_clear(&row->black, objects & ~sweeper->immortal);
    RELEASE(sweeper->bank->swept, at + ROW_GRANULES);
}

/* Passes a row in which nothing goes, and jumps to the end of a long block that fills it. A short
 * one may be a buffer, in which a handler could put a marked object just as the sweep jumps over
 * it, so that is passed a row at a time. */
static inline granule pass_row(struct sweeper *sweeper, granule at)
{
    if (UNLIKELY(!sweeper->last)) {
        sweeper->last = lull_block_around(sweeper->bank, at);
        sweeper->work += SEARCH_WORK;
    }
    const granule last = sweeper->last;
    word saved = lock_row(at);
    edit_row(sweeper, row_of(sweeper->bank, at), at, 0, 0);
    unlock_row(at, saved);
    sweeper->work += EMPTY_ROW_WORK;
    if (!last || last + LONGEST_BUFFER >= at)
        return at + ROW_GRANULES;
    at = max_of(at + ROW_GRANULES, row_start(block_end(sweeper->bank, last)));
    RELEASE(sweeper->bank->swept, at);
    sweeper->work += SEARCH_WORK;
    return at;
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

/* What -Os has for all the rest. It frees the row's first run of garbage as lull_free would, and
 * passes the row once it has none. */
static void sweep_compactly(struct sweeper *sweeper, granule at)
{
    struct bank *bank = sweeper->bank;
    word white = white_in_row(bank, at);
    word starts = row_starts(row_of(bank, at));
    if (white && !lull_pool.frees_nothing) {
        word first = white & -white;
        word staying = starts & ~white & -first;
        word others = (white - first) & ((staying & -staying) - 1);
        lull_release_run(bank, at + lowest_bit(white), DEBUG_BUILD ? 0 : others);
        sweeper->last = 0;
        sweeper->work += RELEASE_WORK;
    } else {
        if (starts)
            sweeper->last = at + highest_bit(starts);
        pass_row(sweeper, at);
    }
}

static inline bool is_plainly_small(const struct sweeper *sweeper, granule start)
{
    return !DEBUG_BUILD && sweeper->plain && LIKELY(start > sweeper->bank->wild.end);
}

static inline void close_run(struct sweeper *sweeper, granule end)
{
    struct free_lists *lists = &sweeper->bank->lists[SMALL_SIDE];
    const granule start = sweeper->run;
    if (is_plainly_small(sweeper, start) && LIKELY(end - start < TILE_GRANULES)) {
        free_list_insert_in(lists, start, end - start, small_side_class(lists, end - start));
        sweeper->listed += end - start;
    } else {
        lull_recycle(sweeper->bank, start, end);
    }
    sweeper->work += sweeper->plain ? LIST_WORK : LIST_WORK + HOOK_WORK;
    sweeper->run = 0;
}

/* Ends the open run after the last block passed, without having seen what follows. */
static inline granule cut_run_short(struct sweeper *sweeper)
{
    struct bank *bank = sweeper->bank;
    granule end = 0;
    if (sweeper->run) {
        end = lull_absorb_next(bank, sweeper->run, block_end(bank, sweeper->last));
        lull_recycle(bank, sweeper->run, end);
        sweeper->work += SEARCH_WORK + 2 * (LIST_WORK + HOOK_WORK);
    }
    sweeper->run = sweeper->last = 0;
    sweeper->last_stays = false;
    return end;
}

/* The start of the free block that the row's first garbage is to join, unlisted; or 0. */
NOINLINE static granule resume_run(struct bank *bank, granule at)
{
    const struct row *row = row_of(bank, at);
    word white = white_in_row(bank, at);
    word going = white | row_free(row);
    word starts = row_starts(row);
    if (!white || !(starts & -starts & going))
        return 0;
    granule first = at + lowest_bit(starts);
    granule start = lull_absorb_previous(bank, first);
    return start == first ? 0 : start;
}

/* `starts` are as they were before the row was edited. */
static inline void unlist_free_blocks(struct sweeper *sweeper, granule at, word listed, word starts)
{
    struct bank *bank = sweeper->bank;
    for (; listed; listed &= listed - 1) {
        granule start = at + lowest_bit(listed);
        word later = starts & (listed ^ -listed);
        granule end = LIKELY(later) ? at + lowest_bit(later) : lull_block_end_far(bank, start);
        if (is_plainly_small(sweeper, start)) {
            struct free_lists *lists = &bank->lists[SMALL_SIDE];
            free_list_remove_from(lists, start, small_side_class(lists, end - start));
            sweeper->listed -= end - start;
        } else {
            lull_unlist(bank, start, end);
        }
        sweeper->work += sweeper->plain ? LIST_WORK : LIST_WORK + HOOK_WORK;
    }
}

static inline void sweep_row(struct sweeper *sweeper, granule at)
{
    struct bank *bank = sweeper->bank;
    if (UNLIKELY(!sweeper->last_stays)) {
        sweeper->run = resume_run(bank, at);
        sweeper->work += SEARCH_WORK + LIST_WORK;
    }
    for (word dead = DEBUG_BUILD ? white_in_row(bank, at) : 0; dead; dead &= dead - 1)
        DEBUG_HOOK(lull_debug_release(bank, at + lowest_bit(dead)));

    struct row *row = row_of(bank, at);
    const word is_open = sweeper->run != 0;
    if (DEBUG_BUILD && (is_open || white_in_row(bank, at))) /* it checks links against the row */
        unlist_free_blocks(sweeper, at, row_free(row), row_starts(row));
    const word saved = lock_row(at);
    const word objects = row_objects(row);
    const word grey = row->grey;
    const word starts = objects | grey;
    if (is_open &&
        !(grey | ACQUIRE(row->black))) { /* all garbage, as most rows of young objects are */
        edit_row(sweeper, row, at, objects, 0);
        unlock_row(at, saved);
        sweeper->last = at + highest_bit(starts);
        sweeper->last_stays = true;
        sweeper->work += ROW_WORK - 2;
        return;
    }
    word going = (objects ^ grey) & ~ACQUIRE(row->black); /* white objects, and free blocks */
    sweeper->last_stays = true;
    if (!(going & objects) && !is_open) { /* its free blocks can stay as they are */
        sweeper->last_stays = (starts & ~going) > going;
        going = 0;
    }
    const word staying = starts & ~going;
    const word after_going = next_starts(starts, going, is_open);
    edit_row(sweeper, row, at, going, going & ~after_going);
    unlock_row(at, saved);

    unlist_free_blocks(sweeper, at, DEBUG_BUILD ? 0 : going & grey, starts);
    word heads = going & ~after_going;
    for (word ends = staying & after_going; ends; ends &= ends - 1) {
        if (!sweeper->run) {
            sweeper->run = at + lowest_bit(heads);
            heads &= heads - 1;
        }
        close_run(sweeper, at + lowest_bit(ends));
    }
    if (heads)
        sweeper->run = at + lowest_bit(heads);
    sweeper->last = at + highest_bit(starts);
    sweeper->work += ROW_WORK;
}

/* Whether the sweep has jumped over rows of immortals. */
static inline bool skip_immortals(struct sweeper *sweeper, granule at)
{
    word starts = 0;
    const granule mortal = lull_skip_immortals(sweeper->bank, at, &starts);
    sweeper->immortal = starts;
    sweeper->work += FAVOUR_SPEED ? HOOK_WORK : 0;
    if (mortal == at)
        return false;
    if (FAVOUR_SPEED)
        cut_run_short(sweeper);
    RELEASE(sweeper->bank->swept, mortal);
    return true;
}

/* One row, or one jump. Returns the next row. */
static inline granule sweep_step(struct sweeper *sweeper, granule at)
{
    struct bank *bank = sweeper->bank;
    if (!sweeper->plain && is_hooked(HOOK_IMMORTALS) && skip_immortals(sweeper, at))
        return bank->swept;
    if (!row_starts(row_of(bank, at)))
        return pass_row(sweeper, at);
    if (!sweeper->plain && sweeper->run && owner_of(bank, at) != owner_of(bank, sweeper->run)) {
        cut_run_short(sweeper); /* giving pages back may change this row, so look again */
        return at;
    }
    sweep_row(sweeper, at);
    return at + ROW_GRANULES;
}

__attribute__((always_inline)) static inline size_t sweep_rows(struct bank *bank, size_t budget,
                                                               bool plain)
{
    struct sweeper sweeper;
    sweeper.bank = bank;
    sweeper.run = sweeper.last = sweeper.immortal = sweeper.work = sweeper.listed = 0;
    sweeper.last_stays = false;
    sweeper.plain = plain;
    if (!FAVOUR_SPEED || (!plain && lull_pool.frees_nothing)) {
        while (sweeper.work < budget && bank->swept <= bank->end) {
            granule at = touched_from(bank, bank->swept);
            if (!skip_immortals(&sweeper, at))
                sweep_compactly(&sweeper, at);
        }
        return sweeper.work;
    }
    granule at = touched_from(bank, bank->swept);
    const granule stop = at < bank->untouched.end ? bank->untouched.start : bank->end + 1;
    while (sweeper.work < budget && at < stop)
        at = sweep_step(&sweeper, at);
    bank->lists[SMALL_SIDE].granules += sweeper.listed;
    *bank->tally += sweeper.listed;
    granule free_end = cut_run_short(&sweeper);
    RELEASE(bank->swept, max_of(bank->swept, row_start(free_end)));
    return sweeper.work;
}

NOINLINE __attribute__((flatten)) static size_t sweep_plain_rows(struct bank *bank, size_t budget)
{
    return sweep_rows(bank, budget, true);
}

NOINLINE_FOR_SPEED static size_t sweep_any_rows(struct bank *bank, size_t budget)
{
    return sweep_rows(bank, budget, false);
}

/* A bank that was added during this sweep has nothing to sweep. */
size_t lull_sweep(size_t budget, size_t *passed)
{
    ASSERT_LOCKED();
    struct bank *bank = lull_pool.sweeping;
    if (!bank->swept)
        RELEASE(bank->swept, first_row(bank));
    const granule from = min_of(bank->swept, bank->end);
    const bool plain = FAVOUR_SPEED && !lull_pool.frees_nothing && !is_hooked(HOOK_FIND_SPACE) &&
                       !is_hooked(HOOK_IMMORTALS);
    size_t work = plain ? sweep_plain_rows(bank, budget) : sweep_any_rows(bank, budget);
    *passed = min_of(bank->swept, bank->end) - from;
    if (bank->swept > bank->end) {
        RELEASE(bank->swept, ALL_SWEPT);
        lull_pool.sweeping = bank->next;
    }
    return work + SEARCH_WORK;
}
