/* Moving a bank's limit. Its tables cannot grow where they are, so an extended bank has them at its
 * top. They go back once they fit below its floor again. */
#include "banks.h"

/* The tables' places, and the end of the blocks, for a given size. */
struct bank_layout {
    struct bank tables; /* only what lull_bank_place_tables reads and sets */
    word *at;
    granule covered;
    granule end;
};

static void lay_out_for(const struct bank *bank, size_t size, struct bank_layout *layout)
{
    const word limit = bank->base + size;
    layout->tables.origin = bank->origin;
    layout->at = after_heads(bank);
    layout->end = layout->covered = granule_of(limit);
    word end = lull_bank_place_tables(&layout->tables, layout->at, bank->floor, layout->covered);
    if (end > (word)address_of(bank->floor)) {
        /* Whole rows keep the tables' padding as it was worked out. */
        word shift = round_down(limit - end, sizeof(struct row));
        layout->at = (word *)((word)layout->at + shift);
        layout->end = granule_of((word)layout->at);
        lull_bank_place_tables(&layout->tables, layout->at, bank->floor, layout->covered);
    }
}

/* The pool's free block at the bank's end, or an empty one there. */
static struct extent free_top(const struct bank *bank)
{
    granule start = lull_block_around(bank, bank->end - 1);
    bool is_free = start && block_is_free(bank, start) && owner_of(bank, start) == POOL_OWNER;
    return (struct extent){is_free ? start : bank->end, bank->end};
}

lull_status lull_bank_check_resize(struct bank *bank, size_t size)
{
    if (granule_of(size) > MOST_BANK_GRANULES)
        return LULL_TOO_LARGE;
    if (granule_of(bank->base + size) < bank->floor + ROW_GRANULES)
        return LULL_BANK_TOO_SMALL;
    struct bank_layout layout;
    lay_out_for(bank, size, &layout);
    if (layout.end < bank->end && size > bank->size)
        return LULL_BANK_TOO_SMALL; /* the piece would not hold the tables */
    return layout.end < free_top(bank).start ? LULL_IN_USE : LULL_OK;
}

static void move_bytes(void *to, const void *from, size_t bytes)
{
    if ((word)to <= (word)from) {
        copy_bytes(to, from, bytes);
        return;
    }
    for (; bytes % sizeof(word); bytes--)
        ((volatile char *)to)[bytes - 1] = ((const char *)from)[bytes - 1];
    for (size_t i = bytes / sizeof(word); i--;)
        ((volatile any_word *)to)[i] = ((const any_word *)from)[i];
}

static void move_if(bool upwards, void *to, const void *from, const void *end)
{
    if (upwards == ((word)to > (word)from))
        move_bytes(to, from, (word)end - (word)from);
}

/* The old and the new may overlap, and each table may go either way. So those that go down move
 * first, from the lowest on, and then the others, from the highest. */
static void move_tables(const struct bank *to, const struct bank *from, granule end)
{
    const granule floor = from->floor;
    move_if(false, to->tiles, from->tiles, tile_of(from, end) + 1);
    move_if(false, to->owners, from->owners, from->owners + row_number(from, end) + 1);
    move_bytes(row_of(to, floor), row_of(from, floor),
               (word)(row_of(from, end) + 1) - (word)row_of(from, floor));
    move_if(true, to->owners, from->owners, from->owners + row_number(from, end) + 1);
    move_if(true, to->tiles, from->tiles, tile_of(from, end) + 1);
}

/* Outside marking, the other sets hold only hints. */
static void find_raw_ends(struct bank *bank)
{
    for (granule at = first_row(bank); at < bank->end; at = next_row(bank, at)) {
        if (row_non_objects(row_of(bank, at)) & 1 && is_raw(owner_of(bank, at)))
            lull_bitset_add(&bank->raw_ends, row_number(bank, block_end(bank, at) - 1));
    }
}

static void cut_top(struct bank *bank, granule end)
{
    while (bank->untouched.end)
        lull_bank_touch(bank, true);
    struct extent top = free_top(bank);
    lull_unlist(bank, top.start, top.end);
    if (is_wild(bank, top.start, top.end))
        bank->wild.end = top.start;
    DEBUG_HOOK(lull_debug_take(end, top.end - end, NO_OBJECT));
    lull_block_join(bank, top.end);
    lull_block_begin(bank, end, POOL_OWNER, NO_OBJECT);
    if (top.start < end)
        lull_list(bank, top.start, end);
    lull_pool.capacity -= top.end - end;
    RELEASE(bank->end, end);
}

static void add_top(struct bank *bank, granule end)
{
    const granule start = bank->end;
    for (granule at = row_start(start) + ROW_GRANULES; at <= end; at += ROW_GRANULES)
        bank_clear_row(bank, at);
    lull_block_begin(bank, end, POOL_OWNER, NO_OBJECT);
    set_owner(bank, start, POOL_OWNER);
    block_index(bank, start, end);
    compiler_fence();
    RELEASE(bank->end, end);
    lull_pool.capacity += end - start;
    lull_release(bank, start);
}

void lull_bank_resize(struct bank *bank, size_t size, void (*hold_handlers)(bool held))
{
    ASSERT_LOCKED();
    struct bank_layout layout;
    lay_out_for(bank, size, &layout);
    if (layout.end < bank->end)
        cut_top(bank, layout.end);

    hold_handlers(true);
    move_tables(&layout.tables, bank, bank->end);
    lull_bank_place_tables(bank, layout.at, bank->floor, layout.covered);
    bank_clear_row_sets(bank);
    RELEASE(bank->size, size);
    hold_handlers(false);

    find_raw_ends(bank);
    if (layout.end > bank->end)
        add_top(bank, layout.end);
    lull_pool_survey();
}
