/* Turning chunks into holes. */
#include "../base/core.h"
#include "space.h"

static struct holes *holes_of(struct bank *bank, uint8_t owner)
{
    return owner == POOL_OWNER ? &bank->holes : lull_core->heaps->holes(owner);
}

/* Takes the chunks at `bits` out of a row, leaving the start of a hole at `head`. */
static void erase(struct row *row, word bits, word head)
{
    word saved = mask();
    row->exact &= ~bits;
    row->scan &= ~bits;
    row->grey = (row->grey & ~bits) | head;
    row->black &= ~bits;
    unmask(saved);
}

struct extent lull_merge(struct bank *bank, granule first, granule last)
{
    uint8_t owner = *owner_of(bank, first);
    struct holes *holes = holes_of(bank, owner);
    struct extent hole = {first, chunk_end(bank, last)};
    granule next = hole.end;
    word head = bit_of(first);

    granule before = first > bank->low ? lull_chunk_around(bank, first - 1) : 0;
    if (before && chunk_is_listed(bank, before) && *owner_of(bank, before) == owner) {
        lull_holes_remove(holes, before, first);
        hole.start = before;
        head = 0;
    }

    word bits = ~bits_below(first);
    for (granule at = row_start(first); at <= last; at += ROW_GRANULES) {
        struct row *row = row_of(bank, at);
        if (at == row_start(last))
            bits &= ~bits_above(last);
        for (word listed = row_listed(row) & bits; listed; listed &= listed - 1) {
            granule inside = at + lowest_bit(listed);
            lull_holes_remove(holes, inside, chunk_end(bank, inside));
        }
        erase(row, bits, head);
        bits = ~(word)0;
        head = 0;
    }

    if (chunk_is_listed(bank, next) && *owner_of(bank, next) == owner) {
        hole.end = chunk_end(bank, next);
        lull_holes_remove(holes, next, hole.end);
        erase(row_of(bank, next), bit_of(next), 0);
    }
    return hole;
}

void lull_list(struct bank *bank, struct holes *holes, granule start, granule end)
{
    row_of(bank, start)->black &= ~bit_of(start);
    chunk_note(bank, start, end);
    lull_holes_insert(holes, start, end);
}

granule lull_release(struct bank *bank, granule first, granule last)
{
    DEBUG_HOOK(lull_debug_release(bank, first, last));
    struct extent hole = lull_merge(bank, first, last);
    if (*owner_of(bank, hole.start) == POOL_OWNER)
        lull_list(bank, &bank->holes, hole.start, hole.end);
    else
        lull_core->heaps->recycle(bank, hole.start, hole.end);
    return hole.end;
}

void lull_chunk_split(struct bank *bank, granule start, granule at, granule end)
{
    lull_chunk_begin(bank, at, *owner_of(bank, start), HOLE);
    chunk_note(bank, start, at);
    chunk_note(bank, at, end);
    lull_release(bank, at, at);
}
