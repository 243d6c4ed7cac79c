/* One range of RAM.
 *
 *   base                       floor              low                       end
 *    | this struct, its tables  |  never used yet  |  chunks                 |
 *
 * Use spreads downwards from `end`. The tables are set up only as far as `low`, so the cost of
 * starting and of collecting follows the use and not the capacity. */
#ifndef LULL_MEMORY_BANK_H
#define LULL_MEMORY_BANK_H

#include "../smp/tile_lock.h"
#include "holes.h"
#include "row.h"
#include "rowset.h"
#include <lull/status.h>

#define ALL_SWEPT UINTPTR_MAX

/* What a tile knows of chunks longer than a tile, counted from the bank's origin. It is never
 * cleared, so it may describe a chunk that is gone. */
struct tile {
    uint32_t start; /* of the chunk that covers its first granule */
    uint32_t end;   /* of the last chunk that starts in it */
};

/* A bank's share of the permanent set. Its objects are black for good. */
struct sealed {
    granule from;               /* the first row that has any */
    struct rowset mixed_rows;   /* those that the sweep cannot skip, counted from that one */
    struct rowset watched_rows; /* those with objects that may point out of the set, likewise */
    struct sealed *next;        /* the next bank's, while they are being made */
    word starts[];
};

struct bank {
    word row_bias; /* where granule 0's row would be */

    /* Objects from here up are born marked: 0 while marking, then the sweep's position, then
     * ALL_SWEPT. Allocation reads it with the mask held. */
    granule swept;

    granule low; /* always a chunk's start; handlers read it */
    granule end; /* has the bits of a held hole, which stop searches and merges */

    struct bank *SHARED next;
    granule floor;
    granule origin; /* where the tables start to count: a tile's first granule */
    struct tile *tiles;
    uint8_t *owners; /* the heap of the chunks that start in each row */
    struct rowset grey_rows;
    struct rowset plain_rows; /* those with marked plain objects, which each round scans again */
    struct rowset weak_rows;  /* those that may have objects with weak fields */
    struct holes holes;       /* the pool's share of this bank */
    struct sealed *SHARED sealed; /* or NULL */
    word base;
    size_t size;
};

/* Lays a bank out in a range whose first `taken` bytes are in use, and adds it to the pool. */
lull_status lull_bank_add(word base, size_t size, size_t taken);

/* The bank that has a chunk at `at`, and the one whose range holds `address`; or NULL. */
struct bank *lull_bank_of(granule at);
struct bank *lull_bank_around(const void *address);

/* Brings a bounded stretch of unused memory into the bank's holes, if that can lead to a hole of
 * `wanted` granules. */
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

/* The starts of the permanent objects in a row. */
static inline word permanent_in_row(const struct bank *bank, granule at)
{
    const struct sealed *sealed = bank->sealed;
    return sealed && at >= sealed->from ? sealed->starts[(at - sealed->from) / ROW_GRANULES] : 0;
}

static inline uint8_t *owner_of(const struct bank *bank, granule start)
{
    return &bank->owners[row_number(bank, start)];
}

#endif
