/* Turning blocks into free blocks. */
#include "pool.h"

/* Takes starts out of a row of the side table, or makes them those of free blocks. */
static void erase(const struct bank *bank, granule at, word bits, bool leave_free)
{
    struct row *row = row_of(bank, at);
    word saved = lock_row(at);
    RELEASE(row->grey, leave_free ? row->grey | bits : row->grey & ~bits);
    plane_clear(&row->kind_exact, bits);
    plane_clear(&row->kind_scan, bits);
    row_unblacken(row, bits);
    unlock_row(at, saved);
}

/* Unlists the block at `neighbour` if it is free and has the owner of that at `start`, and returns
 * its end; or 0. `end` is that, if the caller knows it. */
static INLINE_IF_FAST granule absorb(struct bank *bank, granule start, granule neighbour,
                                     granule end)
{
    bool is_free = FAVOUR_SPEED ? block_is_free(bank, neighbour)
                                : lull_block_bits(bank, neighbour) == GREY_BIT;
    if (!is_free || owner_of(bank, neighbour) != owner_of(bank, start))
        return 0;
    if (!end)
        end = block_end(bank, neighbour);
    lull_unlist(bank, neighbour, end);
    return end;
}

static ALWAYS_INLINE granule absorb_previous(struct bank *bank, granule start)
{
    granule before = start > bank->floor ? lull_block_around(bank, start - 1) : 0;
    return before && absorb(bank, start, before, start) ? before : start;
}

static ALWAYS_INLINE granule absorb_next(struct bank *bank, granule start, granule end)
{
    granule further = absorb(bank, start, end, 0);
    if (!further)
        return end;
    erase(bank, end, bit_of(end), false);
    return further;
}

static ALWAYS_INLINE struct extent coalesce(struct bank *bank, granule start)
{
    ASSERT_LOCKED();
    struct extent gap = {0, block_end(bank, start)};
    gap.start = absorb_previous(bank, start);
    erase(bank, start, bit_of(start), gap.start == start);
    gap.end = absorb_next(bank, gap.start, gap.end);
    return gap;
}

granule lull_absorb_previous(struct bank *bank, granule start)
{
    return absorb_previous(bank, start);
}

granule lull_absorb_next(struct bank *bank, granule start, granule end)
{
    return absorb_next(bank, start, end);
}

struct extent lull_merge(struct bank *bank, granule start)
{
    return coalesce(bank, start);
}

static ALWAYS_INLINE void recycle_block(struct bank *bank, granule start, granule end)
{
    struct space *space = space_at(bank, start);
    if (space)
        space->recycle(space, bank, start, end);
    else if (FAVOUR_SPEED)
        list_with(NULL, bank, start, end);
    else
        lull_list(bank, start, end);
}

void lull_recycle(struct bank *bank, granule start, granule end)
{
    recycle_block(bank, start, end);
}

void lull_release(struct bank *bank, granule start)
{
    DEBUG_HOOK(lull_debug_release(bank, start));
    struct extent gap = coalesce(bank, start);
    recycle_block(bank, gap.start, gap.end);
}

void lull_release_run(struct bank *bank, granule start, word others)
{
    erase(bank, start, others, false);
    lull_release(bank, start);
}

void lull_free_record(void *record)
{
    granule start = granule_of((word)record);
    lull_release(lull_bank_of(start), start);
}

void lull_block_split(struct bank *bank, granule start, granule at, granule end)
{
    lull_block_begin(bank, at, owner_of(bank, start), NO_OBJECT);
    block_index(bank, start, at);
    block_index(bank, at, end);
    lull_release(bank, at);
}

void lull_block_join(struct bank *bank, granule start)
{
    erase(bank, start, bit_of(start), false);
}

/* The colour bits come before the kind bits go, so that a reader without the row's lock always sees
 * a block start here. */
void lull_block_reserve(struct bank *bank, granule start)
{
    struct row *row = row_of(bank, start);
    word saved = lock_row(start);
    plane_set(&row->grey, bit_of(start));
    row_blacken(row, bit_of(start));
    plane_clear(&row->kind_exact, bit_of(start));
    plane_clear(&row->kind_scan, bit_of(start));
    unlock_row(start, saved);
}
