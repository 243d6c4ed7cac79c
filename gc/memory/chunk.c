#include "chunk.h"
#include "../base/core.h"
#include "../smp/hooks.h"

granule lull_chunk_end_far(const struct bank *bank, granule start)
{
    word later = FAVOUR_SPEED ? 0 : later_starts(bank, start);
    if (later)
        return start + 1 + lowest_bit(later);
    const struct row *row = row_of(bank, start);
    for (size_t ahead = 1; ahead <= TILE_ROWS; ahead++) {
        word starts = row_starts(row + ahead);
        if (starts)
            return row_start(start) + ahead * ROW_GRANULES + lowest_bit(starts);
    }
    return bank->origin + ACQUIRE(tile_of(bank, start)->end);
}

granule lull_chunk_around(const struct bank *bank, granule at)
{
    const struct row *row = row_of(bank, at);
    word starts = row_starts(row) & ~bits_above(at);
    size_t back = 0;
    while (!starts && back < TILE_ROWS)
        starts = row_starts(row - ++back);
    if (starts)
        return row_start(at) - back * ROW_GRANULES + highest_bit(starts);

    granule hint = bank->origin + ACQUIRE(tile_of(bank, at)->start);
    bool holds = hint >= ACQUIRE(bank->low) && row_starts(row_of(bank, hint)) & bit_of(hint) &&
                 chunk_end(bank, hint) > at;
    return holds ? hint : 0;
}

void lull_chunk_begin(struct bank *bank, granule start, uint8_t owner, enum kind kind)
{
    word saved = mask_here();
    chunk_begin(bank, start, owner, kind);
    unmask_here(saved);
}

void lull_chunk_note_inside(const struct bank *bank, granule start, granule end)
{
    const struct tile *last = tile_of(bank, end - 1);
    for (struct tile *tile = tile_of(bank, start) + 1; tile < last; tile++)
        RELEASE(tile->start, (uint32_t)(start - bank->origin));
}

void lull_chunk_keep_plain(struct bank *bank, granule start)
{
    size_t number = row_number(bank, start);
    if (lull_smp_add_nearby(&bank->plain_rows, number))
        return;
    word saved = exclude_others();
    lull_rowset_add(&bank->plain_rows, number);
    admit_others(saved);
}
