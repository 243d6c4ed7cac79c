/* Laying a bank out, and bringing its memory into use. */
#include "pool.h"

enum {
    TOUCHED_AT_ONCE = 32 * ROW_GRANULES,
    LEAST_BANK_GRANULES = 16,
    ROW_TABLE_GRANULES = sizeof(struct row) / GRANULE_BYTES,
    /* A small bank does without its highest size classes, whose heads would cost it too much. */
    GRANULES_PER_CLASS = 64,
    LEAST_LAST_CLASS = 16,
    /* A block is large from this share of its bank on, but between these bytes and a tile. */
    LARGE_SHARE = 256,
    LEAST_LARGE_BYTES = 512
};

#ifdef LULL_SMP
struct tile_lock *lull_tile_locks;
#endif

/* Zeroes the heads that follow the struct, and returns their end. */
static word *place_lists(struct bank *bank, size_t granules)
{
    struct free_lists *small = as_base(&bank->lists[SMALL_SIDE]);
    struct free_lists *large = small + LARGE_SIDE;
    bank->large = (uint16_t)min_of(
        max_of(granules / LARGE_SHARE, LEAST_LARGE_BYTES / GRANULE_BYTES), TILE_GRANULES);
    small->last_class =
        (uint8_t)min_of(max_of(granules / GRANULES_PER_CLASS, LEAST_LAST_CLASS), UINT8_MAX);
    size_t last = small->last_class = large->last_class = (uint8_t)class_in(small, granules);
    size_t least = large->least_class = (uint8_t)(class_in(small, bank->large) - 1);
    small->first = (granule *)(bank + 1);
    large->first = small->first + last + 1 - least;
    word *end = large->first + last + 1;
    zero_up_to(bank + 1, end);
    return end;
}

word lull_bank_place_tables(struct bank *bank, word *at, granule from, granule end)
{
    size_t rows = row_number(bank, end) + 1;
    for (size_t set = 0; set < ROW_SETS; set++)
        at = lull_bitset_place(&bank->row_sets[set], at, rows);
    bank->tiles = (struct tile *)at;
    bank->owners = (uint8_t *)(bank->tiles + (rows + TILE_ROWS - 1) / TILE_ROWS);

    word table = round_up((word)(bank->owners + rows), sizeof(struct row)); /* within cache lines */
    bank->row_bias = table - from / ROW_GRANULES * sizeof(struct row);
    return (word)(row_of(bank, end) + 1);
}

void lull_bank_touch(struct bank *bank, bool at_start)
{
    const struct extent before = bank->untouched;
    granule from = before.start + TILE_GRANULES;
    granule to = before.end - TILE_GRANULES;
    granule *bound = &bank->untouched.end;
    granule moved = 0;
    if (from + TOUCHED_AT_ONCE >= to) {
        /* This is the last of it. */
    } else if (at_start) {
        to = from + TOUCHED_AT_ONCE;
        bound = &bank->untouched.start;
        moved = before.start + TOUCHED_AT_ONCE;
    } else {
        from = to - TOUCHED_AT_ONCE;
        moved = before.end - TOUCHED_AT_ONCE;
    }
    for (; from < to; from += ROW_GRANULES)
        bank_clear_row(bank, from);
    compiler_fence(); /* a handler that sees the new bound sees its rows */
    RELEASE(*bound, moved);
    DEBUG_HOOK(lull_debug_touched(bank, before));
}

lull_status lull_bank_make(struct bank *bank, word base, size_t size)
{
    if (size < (word)(bank + 1) - base + ROW_BYTES) /* room for the heads */
        return LULL_BANK_TOO_SMALL;
    if (granule_of(size) > MOST_BANK_GRANULES)
        return LULL_TOO_LARGE;
    zero_up_to(bank, bank + 1);
    bank->base = base;
    bank->size = size;
    bank->swept = ALL_SWEPT;
    bank->tally = &lull_pool.free;
    const granule end = bank->end = granule_of(base + size);
    size_t granules = end - granule_of((word)bank);

    /* The side table need not cover itself. This is no more than it will take. */
    size_t rows = granules / ROW_GRANULES;
    rows -= rows * ROW_TABLE_GRANULES / ROW_GRANULES;
    granule from = granule_of((word)bank) + rows * ROW_TABLE_GRANULES;
    bank->origin = round_down(from, TILE_GRANULES);
    const granule floor = bank->floor =
        granule_of(lull_bank_place_tables(bank, place_lists(bank, granules), from, end));
    if (floor < from || floor + LEAST_BANK_GRANULES > end)
        return LULL_BANK_TOO_SMALL;

    bank_clear_row_sets(bank);
    bank->untouched.start = row_start(floor) - TILE_GRANULES;
    bank->untouched.end = row_start(end) + ROW_GRANULES + TILE_GRANULES;
    lull_bank_touch(bank, true);
    if (bank->untouched.end)
        lull_bank_touch(bank, false);
    lull_block_begin(bank, end, POOL_OWNER, NO_OBJECT);
    lull_block_begin(bank, floor, POOL_OWNER, NO_OBJECT);
    bank->wild.end = end;
    lull_list(bank, floor, end);
    lull_pool.capacity += end - floor;
    return LULL_OK;
}
