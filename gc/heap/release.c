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

struct space *lull_space_of(uint8_t owner)
{
    struct space_query query;
    query.owner = owner;
    return owner != POOL_OWNER && lull_call_hooks(HOOK_FIND_SPACE, &query) ? query.space : NULL;
}

static bool can_merge(const struct bank *bank, granule start, granule neighbour)
{
    return block_is_free(bank, neighbour) && *owner_of(bank, neighbour) == *owner_of(bank, start);
}

granule lull_absorb_previous(struct bank *bank, granule start)
{
    granule before = start > bank->floor ? lull_block_around(bank, start - 1) : 0;
    if (!before || !can_merge(bank, start, before))
        return start;
    lull_unlist(bank, before, start);
    return before;
}

granule lull_absorb_next(struct bank *bank, granule start, granule end)
{
    if (!can_merge(bank, start, end))
        return end;
    granule further = block_end(bank, end);
    lull_unlist(bank, end, further);
    erase(bank, end, bit_of(end), false);
    return further;
}

struct extent lull_merge(struct bank *bank, granule start)
{
    ASSERT_LOCKED();
    struct extent gap = {0, block_end(bank, start)};
    gap.start = lull_absorb_previous(bank, start);
    erase(bank, start, bit_of(start), gap.start == start);
    gap.end = lull_absorb_next(bank, gap.start, gap.end);
    return gap;
}

void lull_recycle(struct bank *bank, granule start, granule end)
{
    struct space *space = space_at(bank, start);
    if (space)
        space->recycle(space, bank, start, end);
    else if (FAVOUR_SPEED)
        list_with(NULL, bank, start, end);
    else
        lull_list(bank, start, end);
}

void lull_release(struct bank *bank, granule start)
{
    DEBUG_HOOK(lull_debug_release(bank, start));
    struct extent gap = lull_merge(bank, start);
    lull_recycle(bank, gap.start, gap.end);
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
    lull_block_begin(bank, at, *owner_of(bank, start), NO_OBJECT);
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
