#include "../base/core.h"
#include "space.h"

enum {
    GROWTH_GRANULES = 32 * ROW_GRANULES,
    LEAST_BANK_GRANULES = ROW_GRANULES
};

/* Tiles count granules in 32 bits. */
#define MOST_BANK_GRANULES (UINT32_MAX - 2 * TILE_GRANULES)

static void *take_bytes(word *at, size_t bytes)
{
    void *start = (void *)*at;
    *at += round_up(bytes, sizeof(word));
    return start;
}

static void lay_out_rowset(struct rowset *set, word *at, size_t rows)
{
    set->tree = take_bytes(at, lull_rowset_shape(set, rows) * sizeof(word));
}

/* Writes only to `bank` itself: the tables may turn out not to fit. */
static void lay_out(struct bank *bank, granule end)
{
    word at = (word)(bank + 1);
    bank->origin = round_down(granule_of(at), TILE_GRANULES);
    size_t rows = row_number(bank, end) + 1;

    bank->holes.first = take_bytes(&at, (hole_class(end - bank->origin) + 1) * sizeof(granule));
    lay_out_rowset(&bank->grey_rows, &at, rows);
    lay_out_rowset(&bank->plain_rows, &at, rows);
    lay_out_rowset(&bank->weak_rows, &at, rows);
    bank->owners = take_bytes(&at, rows);
    bank->tiles = take_bytes(&at, (rows / TILE_ROWS + 1) * sizeof(struct tile));
    at = round_up(at, sizeof(struct row)); /* so that no row straddles two cache lines */
    bank->row_bias = at - bank->origin / ROW_GRANULES * sizeof(struct row);
    bank->floor = granule_of(at) + rows * (sizeof(struct row) / GRANULE_BYTES);
    bank->low = bank->end = end;
}

static void clear_rows(const struct bank *bank, granule from, granule to)
{
    for (granule at = row_start(from); at < to; at += ROW_GRANULES) {
        zero_pairs(row_of(bank, at), sizeof(struct row));
        if (at % TILE_GRANULES == ROW_GRANULES * (TILE_ROWS - 1) || at == row_start(bank->end)) {
            tile_of(bank, at)->start = 0;
        }
    }
}

lull_status lull_bank_add(word base, size_t size, size_t taken)
{
    struct core *core = lull_core;
    struct bank *SHARED *last = &core->banks;
    for (unsigned count = 1; *last; last = &(*last)->next) {
        if (base < (*last)->base + (*last)->size && (*last)->base < base + size)
            return LULL_OVERLAP;
        if (++count > LULL_MAX_BANKS)
            return LULL_TOO_MANY_BANKS;
    }
    if (size - taken < sizeof(struct bank) + ROW_BYTES)
        return LULL_BANK_TOO_SMALL;
    if (granule_of(size) > MOST_BANK_GRANULES)
        return LULL_TOO_LARGE;

    struct bank *bank = (struct bank *)(base + taken);
    zero_pairs(bank, round_up(sizeof *bank, GRANULE_BYTES));
    lay_out(bank, granule_of(base + size));
    if (bank->floor < bank->origin || bank->floor + LEAST_BANK_GRANULES > bank->end)
        return LULL_BANK_TOO_SMALL;
    zero_pairs(bank->holes.first,
               round_up((word)bank->grey_rows.tree - (word)bank->holes.first, GRANULE_BYTES));
    rowset_clear(&bank->grey_rows);
    rowset_clear(&bank->plain_rows);
    rowset_clear(&bank->weak_rows);
    clear_rows(bank, bank->end, bank->end + 1);
    lull_chunk_begin(bank, bank->end, POOL_OWNER, HOLE);
    bank->base = base;
    bank->size = size;
    /* Until the sweep begins, white means dead in every bank. */
    bool marks = core->phase == LULL_MARKING || core->phase == LULL_CLEARING;
    bank->swept = marks && !barrier_is_unseen(core) ? 0 : ALL_SWEPT;

    compiler_fence(); /* a handler that finds the bank finds it whole */
    *last = bank;
    marker_cover(&core->marker, bank);
    core->capacity += bank->end - bank->floor;
    core->free += bank->end - bank->floor;
    lull_pacing_add(bank->end - bank->floor);
    return LULL_OK;
}

struct bank *lull_bank_of(granule at)
{
    return bank_among(lull_core->banks, at);
}

struct bank *lull_bank_around(const void *address)
{
    struct bank *bank = lull_core->banks;
    while (bank && (word)address - bank->base >= bank->size)
        bank = bank->next;
    return bank;
}

size_t lull_bank_growth(const struct bank *bank)
{
    granule low = bank->low;
    bool joins = chunk_is_listed(bank, low) && *owner_of(bank, low) == POOL_OWNER;
    return (joins ? chunk_end(bank, low) : low) - bank->floor;
}

bool lull_bank_grow(struct bank *bank, size_t wanted)
{
    granule old = bank->low;
    if (old == bank->floor || lull_bank_growth(bank) < wanted)
        return false;

    granule low = old - bank->floor > GROWTH_GRANULES + ROW_GRANULES
                      ? row_start(old - GROWTH_GRANULES)
                      : bank->floor;
    clear_rows(bank, low, row_start(old));
    lull_chunk_begin(bank, low, POOL_OWNER, HOLE);
    chunk_note(bank, low, old);
    compiler_fence(); /* a handler that sees the new bound sees its rows */
    RELEASE(bank->low, low);
    lull_core->free -= old - low;
    lull_release(bank, low);
    return true;
}
