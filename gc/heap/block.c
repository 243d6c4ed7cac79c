#include "block.h"

granule lull_block_end_far(const struct bank *bank, granule start)
{
    const struct row *row = row_of(bank, start);
    word wanted = FAVOUR_SPEED ? UINTPTR_MAX : bits_above(start);
    for (size_t ahead = FAVOUR_SPEED; ahead <= TILE_ROWS; ahead++, wanted = UINTPTR_MAX) {
        word starts = row_starts(row + ahead) & wanted;
        if (starts)
            return row_start(start) + ahead * ROW_GRANULES + lowest_bit(starts);
    }
    return bank->origin + ACQUIRE(tile_of(bank, start)->end);
}

granule lull_block_around(const struct bank *bank, granule at)
{
    const struct row *row = row_of(bank, at);
    word starts = row_starts(row) & ~bits_above(at);
    size_t back = 0;
    while (!starts && back < TILE_ROWS)
        starts = row_starts(row - ++back);
    if (starts)
        return row_start(at) - back * ROW_GRANULES + highest_bit(starts);

    granule hint = bank->origin + ACQUIRE(tile_of(bank, at)->start);
    bool holds = bank_has(bank, hint) && row_starts(row_of(bank, hint)) & bit_of(hint) &&
                 block_end(bank, hint) > at;
    return holds ? hint : 0;
}

granule lull_block_around_any(const struct bank *bank, granule at)
{
    if (at - bank->wild.start < length_of(bank->wild))
        return bank->wild.start;
    granule start;
    while (!(start = lull_block_around(bank, at)) && at - bank->floor >= TILE_GRANULES)
        at -= TILE_GRANULES;
    return start;
}

void lull_block_begin(struct bank *bank, granule start, uint8_t owner, enum kind kind)
{
    inline_block_begin(bank, start, owner, kind);
}

NOINLINE void lull_block_be_born(struct bank *bank, granule start, enum kind kind, bool was_free)
{
    inline_block_be_born(bank, start, kind, was_free);
}

void lull_block_index(const struct bank *bank, granule start, granule end)
{
    inline_block_index(bank, start, end);
}

/* Masked, as the tables move when the bank is extended. */
void lull_block_index_inside(const struct bank *bank, granule start, granule from, granule end)
{
    for (granule at = round_up(from + 1, TILE_GRANULES); at < end; at += TILE_GRANULES) {
        word saved = mask_local();
        RELEASE(tile_of(bank, at)->start, (uint32_t)(start - bank->origin));
        unmask_local(saved);
    }
}

void lull_bank_rescan_row(struct bank *bank, granule start)
{
    ASSERT_MASKED_LOCALLY();
    size_t number = row_number(bank, start);
    if (SEVERAL_CPUS && lull_bitset_add_nearby(&bank->rescan_rows, number))
        return;
    word saved = exclude_other_cpus();
    lull_bitset_add(&bank->rescan_rows, number);
    admit_other_cpus(saved);
}
