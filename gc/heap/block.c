#include "block.h"

NOINLINE bool lull_bank_has(const struct bank *bank, granule at)
{
    return inline_bank_has(bank, at);
}

/* The planes are read in the order that row_kind and row_white need. */
NOINLINE unsigned lull_block_bits(const struct bank *bank, granule start)
{
    const volatile any_word *plane = (const any_word *)row_of(bank, start);
    unsigned bits = 0;
    for (unsigned bit = POINTER_FREE; bit <= BLACK_BIT; bit *= 2, plane++) {
        if (ACQUIRE(*plane) >> start % ROW_GRANULES & 1)
            bits |= bit;
    }
    return bits;
}

granule lull_block_end_far(const struct bank *bank, granule start)
{
    const struct row *row = row_of(bank, start);
    const struct row *const last = row + TILE_ROWS;
    granule at = row_start(start);
    word starts = FAVOUR_SPEED ? 0 : row_starts(row) & bits_above(start);
    for (; !starts; at += ROW_GRANULES) {
        if (row == last)
            return bank->origin + ACQUIRE(tile_of(bank, start)->end);
        starts = row_starts(++row);
    }
    return at + lowest_bit(starts);
}

static granule hinted_start(const struct bank *bank, granule at)
{
    granule hint = bank->origin + ACQUIRE(tile_of(bank, at)->start);
    bool holds = bank_has(bank, hint) && block_starts_at(bank, hint) && block_end(bank, hint) > at;
    return holds ? hint : 0;
}

granule lull_block_around(const struct bank *bank, granule at)
{
    const struct row *row = row_of(bank, at);
    const struct row *const last = row - TILE_ROWS;
    granule from = row_start(at);
    word starts = row_starts(row) & ~bits_above(at);
    for (; !starts; from -= ROW_GRANULES) {
        if (row == last)
            return hinted_start(bank, at);
        starts = row_starts(--row);
    }
    return from + highest_bit(starts);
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
