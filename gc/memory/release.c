/* Turning chunks into holes. */
#include "../base/core.h"
#include "space.h"

/* Takes a chunk's start out of the side table, or makes it a hole's. */
static void erase(const struct bank *bank, granule start, bool leave_hole)
{
    struct row *row = row_of(bank, start);
    word bit = bit_of(start);
    word saved = mask_here();
    tile_lock(start);
    RELEASE(row->grey, leave_hole ? row->grey | bit : row->grey & ~bit);
    plane_clear(&row->exact, bit);
    plane_clear(&row->scan, bit);
    row_unblacken(row, bit);
    tile_unlock(start);
    unmask_here(saved);
}

static bool can_merge(const struct bank *bank, granule start, granule neighbour)
{
    return chunk_is_listed(bank, neighbour) && *owner_of(bank, neighbour) == *owner_of(bank, start);
}

granule lull_absorb_previous(struct bank *bank, granule start)
{
    granule before = start > bank->low ? lull_chunk_around(bank, start - 1) : 0;
    if (!before || !can_merge(bank, start, before))
        return start;
    lull_holes_remove(holes_of(lull_core->heaps, bank, before), before, start);
    return before;
}

granule lull_absorb_next(struct bank *bank, granule start, granule end)
{
    if (!can_merge(bank, start, end))
        return end;
    granule further = chunk_end(bank, end);
    lull_holes_remove(holes_of(lull_core->heaps, bank, end), end, further);
    erase(bank, end, false);
    return further;
}

struct extent lull_merge(struct bank *bank, granule start)
{
    struct extent hole = {0, chunk_end(bank, start)};
    hole.start = lull_absorb_previous(bank, start);
    erase(bank, start, hole.start == start);
    hole.end = lull_absorb_next(bank, hole.start, hole.end);
    return hole;
}

void lull_list(struct bank *bank, struct holes *holes, granule start, granule end)
{
    row_unblacken(row_of(bank, start), bit_of(start));
    chunk_note(bank, start, end);
    lull_holes_insert(holes, start, end);
}

void lull_release(struct bank *bank, granule start)
{
    DEBUG_HOOK(lull_debug_release(bank, start));
    struct extent hole = lull_merge(bank, start);
    recycle(lull_core->heaps, bank, hole.start, hole.end);
}

void lull_chunk_split(struct bank *bank, granule start, granule at, granule end)
{
    lull_chunk_begin(bank, at, *owner_of(bank, start), HOLE);
    chunk_note(bank, start, at);
    chunk_note(bank, at, end);
    lull_release(bank, at);
}
