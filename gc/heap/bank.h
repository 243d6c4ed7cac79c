/* One range of RAM.
 *
 *   base                       floor              low                       end
 *    | this struct, its tables  |  never used yet  |  blocks                 |
 *
 * Use spreads downwards from `end`. The tables are set up only as far as `low`, so the cost of
 * starting and of collecting follows the use and not the capacity. */
#ifndef LULL_HEAP_BANK_H
#define LULL_HEAP_BANK_H

#include "../base/bitset.h"
#include "free_list.h"
#include "row.h"
#include <lull/heap.h>

#define ALL_SWEPT UINTPTR_MAX

/* The index of blocks longer than a tile, counted from the bank's origin. It is never
 * cleared, so it may describe a block that is gone. */
struct tile {
    uint32_t start; /* of the block that covers its first granule */
    uint32_t end;   /* of the last block that starts in it */
};

struct bank {
    word row_bias; /* where granule 0's row would be */

    /* Objects from here up are born marked: 0 while marking, then the sweep's position, then
     * ALL_SWEPT. Allocation reads it with the mask held. */
    granule swept;

    granule low; /* always a block's start; handlers read it */
    granule end; /* has the bits of a reserved block, which stop searches and merges */

    struct bank *SHARED next;
    granule floor;
    granule origin; /* where the tables start to count: a tile's first granule */
    struct tile *tiles;
    uint8_t *owners; /* of the blocks that start in each row */
    struct bitset grey_rows;
    struct bitset rescan_rows; /* those with marked objects that have no barrier */
    word barriered;            /* all ones if typed objects have one in this cycle, else 0 */
    struct free_lists lists;   /* for the blocks that the pool owns */

    word base;
    size_t size;
};

/* Frees a bounded stretch of unused memory, if that can lead to a block of `wanted` granules. Needs
 * the lock. */
bool lull_bank_grow(struct bank *bank, size_t wanted);

/* The longest run that growing can make at the low end. */
size_t lull_bank_growth(const struct bank *bank);

static inline bool bank_has(const struct bank *bank, granule at)
{
    return at >= ACQUIRE(bank->low) && at < bank->end;
}

static inline struct bank *bank_among(struct bank *banks, granule at)
{
    while (banks && !bank_has(banks, at))
        banks = banks->next;
    return banks;
}

static inline struct row *row_of(const struct bank *bank, granule at)
{
    return (struct row *)(bank->row_bias + at / ROW_GRANULES * sizeof(struct row));
}

/* The objects of a row that may be written behind the marker's back. */
static inline word unbarriered_in(const struct bank *bank, const struct row *row)
{
    word scan = ACQUIRE(row->kind_scan); /* as in row_conservative */
    return scan & ~(ACQUIRE(row->kind_exact) & ACQUIRE(bank->barriered));
}

static inline bool is_unbarriered(const struct bank *bank, enum kind kind)
{
    return kind == CONSERVATIVE || (kind == TYPED && !ACQUIRE(bank->barriered));
}

static inline size_t row_number(const struct bank *bank, granule at)
{
    return (at - bank->origin) / ROW_GRANULES;
}

static inline granule numbered_row(const struct bank *bank, size_t number)
{
    return bank->origin + number * ROW_GRANULES;
}

static inline struct tile *tile_of(const struct bank *bank, granule at)
{
    return &bank->tiles[(at - bank->origin) / TILE_GRANULES];
}

static inline uint8_t *owner_of(const struct bank *bank, granule start)
{
    return &bank->owners[row_number(bank, start)];
}

#endif
