/* Laying a bank out, and bringing its memory into use. */
#include "pool.h"

enum {
    GROWTH_GRANULES = 32 * ROW_GRANULES,
    LEAST_BANK_GRANULES = ROW_GRANULES,
    ROW_TABLE_GRANULES = sizeof(struct row) / GRANULE_BYTES,
    /* A small bank does without its highest size classes, whose heads would cost it too much. */
    GRANULES_PER_CLASS = 64,
    LEAST_LAST_CLASS = 16
};

/* Tiles count granules in 32 bits. */
#define MOST_BANK_GRANULES (UINT32_MAX - 2 * TILE_GRANULES)

#ifdef LULL_SMP
struct spin_lock *lull_tile_locks;
#endif

/* Writes only to `bank` itself: the tables may turn out not to fit. */
static void lay_out(struct bank *bank, granule end)
{
    size_t granules = end - granule_of((word)bank);
    bank->lists.last_class = (unsigned)min_of(
        size_class_of(granules), max_of(granules / GRANULES_PER_CLASS, LEAST_LAST_CLASS));
    bank->lists.first = (granule *)(bank + 1);
    word *at = bank->lists.first + bank->lists.last_class + 1;

    /* The side table need not cover itself. This is no more than it will take. */
    size_t rows = granules / ROW_GRANULES;
    rows -= rows * ROW_TABLE_GRANULES / ROW_GRANULES;
    granule first_row = row_start(granule_of((word)bank) + rows * ROW_TABLE_GRANULES);
    bank->origin = round_down(first_row, TILE_GRANULES);

    rows = row_number(bank, end) + 1;
    at = lull_bitset_place(&bank->grey_rows, at, rows);
    bank->tiles = (struct tile *)lull_bitset_place(&bank->rescan_rows, at, rows);
    bank->owners = (uint8_t *)(bank->tiles + (rows + TILE_ROWS - 1) / TILE_ROWS);

    word table = round_up((word)(bank->owners + rows), sizeof(struct row)); /* within cache lines */
    bank->row_bias = table - first_row / ROW_GRANULES * sizeof(struct row);
    bank->floor = granule_of((word)(row_of(bank, end) + 1));
    bank->low = bank->end = end;
}

/* Sets up the tables for a new reserved block, below all others. */
static void open_rows(struct bank *bank, granule from, granule to)
{
    for (granule at = row_start(from); at < to; at += ROW_GRANULES) {
        zero_pairs(row_of(bank, at), sizeof(struct row));
        if (at % TILE_GRANULES == TILE_GRANULES - ROW_GRANULES || from == bank->end)
            tile_of(bank, at)->start = 0;
    }
    lull_block_begin(bank, from, POOL_OWNER, NO_OBJECT);
}

/* Makes a bank that has no blocks yet, but does not link it. */
static lull_status make_bank(struct bank *bank, word base, size_t size)
{
    if (size < (word)(bank + 1) - base + ROW_BYTES)
        return LULL_BANK_TOO_SMALL;
    if (granule_of(size) > MOST_BANK_GRANULES)
        return LULL_TOO_LARGE;
    zero_words(bank, sizeof *bank);
    lay_out(bank, granule_of(base + size));
    if (bank->floor < bank->origin || bank->floor + LEAST_BANK_GRANULES > bank->end)
        return LULL_BANK_TOO_SMALL;

    /* The list heads, and the root of the set that follows them. */
    zero_words(bank->lists.first, (bank->lists.last_class + 2) * sizeof(word));

    open_rows(bank, bank->end, bank->end + 1);
    bank->base = base;
    bank->size = size;
    bank->swept = ALL_SWEPT;
    return LULL_OK;
}

lull_status lull_pool_start(word base, size_t size, size_t taken)
{
    struct bank *bank = (struct bank *)(base + taken);
    lull_status status = make_bank(bank, base, size);
    if (status == LULL_OK) {
        lull_pool.banks = bank;
        lull_pool.capacity = lull_pool.free = bank->end - bank->floor;
        lull_pool.bounds.lowest = (word)address_of(bank->floor - 1);
        lull_pool.bounds.span = (lull_pool.free + 1) * GRANULE_BYTES;
    }
    return status;
}

lull_status lull_pool_add(word base, size_t size)
{
    ASSERT_LOCKED();
    struct bank *SHARED *last = &lull_pool.banks;
    for (unsigned count = 1; *last; last = &(*last)->next) {
        if (base < (*last)->base + (*last)->size && (*last)->base < base + size)
            return LULL_OVERLAP;
        if (++count > LULL_MAX_BANKS)
            return LULL_TOO_MANY_BANKS;
    }
    struct bank *bank = (struct bank *)base;
    lull_status status = make_bank(bank, base, size);
    if (status != LULL_OK)
        return status;
    bitset_clear(&bank->rescan_rows); /* as the start of each cycle does */
    if (lull_pool.allocates_black)    /* until the sweep begins, white means dead in every bank */
        bank->swept = 0;
    compiler_fence(); /* a handler that finds the bank finds it whole */
    *last = bank;

    word highest =
        max_of((word)address_of(bank->end), lull_pool.bounds.lowest + lull_pool.bounds.span);
    lull_pool.bounds.lowest = min_of((word)address_of(bank->floor - 1), lull_pool.bounds.lowest);
    lull_pool.bounds.span = highest - lull_pool.bounds.lowest;
    lull_pool.capacity += bank->end - bank->floor;
    lull_pool.free += bank->end - bank->floor;
    return LULL_OK;
}

struct bank *lull_bank_of(granule at)
{
    return bank_among(lull_pool.banks, at);
}

struct bank *lull_bank_around(const void *address)
{
    struct bank *bank = lull_pool.banks;
    while (bank && (word)address - bank->base >= bank->size)
        bank = bank->next;
    return bank;
}

size_t lull_bank_growth(const struct bank *bank)
{
    granule low = bank->low;
    bool joins = block_is_free(bank, low) && *owner_of(bank, low) == POOL_OWNER;
    return (joins ? block_end(bank, low) : low) - bank->floor;
}

bool lull_bank_grow(struct bank *bank, size_t wanted)
{
    granule old = bank->low;
    if (old == bank->floor || lull_bank_growth(bank) < wanted)
        return false;
    granule low = old - bank->floor > GROWTH_GRANULES + ROW_GRANULES
                      ? row_start(old - GROWTH_GRANULES)
                      : bank->floor;
    open_rows(bank, low, row_start(old));
    block_index(bank, low, old);
    compiler_fence(); /* a handler that sees the new bound sees its rows */
    RELEASE(bank->low, low);

    lull_pool.free -= old - low;
    lull_release(bank, low);
    return true;
}
