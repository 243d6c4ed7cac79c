/* One range of RAM.
 *
 *   base                      floor                                                  end
 *    | this struct, its tables | large blocks ->  |    the wilderness    |  <- small blocks |
 *                                                     | untouched |
 *
 * Use spreads from both ends, so that no small survivor stands in the way of a large block. The
 * free block where they will meet is in no list, and is cut only when no other will do. The tables
 * are set up only as use spreads, so the cost of starting and of collecting follows the use and not
 * the capacity. */
#ifndef LULL_HEAP_BANK_H
#define LULL_HEAP_BANK_H

#include "../base/bitset.h"
#include "free_list.h"
#include "row.h"
#include <lull/bank.h>
#include <lull/heap.h>

#define ALL_SWEPT UINTPTR_MAX

/* A run of granules in one bank. */
struct extent {
    granule start;
    granule end;
};

/* The index of blocks longer than a tile, counted from the bank's origin. It is never
 * cleared, so it may describe a block that is gone. */
struct tile {
    uint32_t start; /* of the block that covers its first granule */
    uint32_t end;   /* of the last block that starts in it */
};

/* Owners of rows. Those in between are spaces. */
enum {
    POOL_OWNER = 0,
    UNCOLLECTABLE_OWNER = LULL_MAX_HEAPS + 1,
    LAST_SPACE,
    /* Reserved blocks that belong to the program; see features/pages.h. */
    CACHED_RAW_OWNER = UINT8_MAX - 1,
    RAW_OWNER
};

static inline bool is_raw(uint8_t owner)
{
    return owner >= CACHED_RAW_OWNER;
}

enum {
    ROW_SETS = 5
};

/* The two sides of the wilderness. */
enum side {
    SMALL_SIDE,
    LARGE_SIDE
};

struct bank {
    word row_bias; /* where granule 0's row would be */

    /* Objects from here up are born marked: 0 while marking, then the sweep's position, then
     * ALL_SWEPT. Allocation reads it with the mask held. */
    granule swept;

    granule floor;
    granule end;        /* has the bits of a reserved block, which stop searches and merges */
    struct extent wild; /* if it is empty, it still divides the sides */

    /* Whole rows inside that, whose tables must not be read; `end` is 0 if there are none. Only a
     * search may stray into the first and the last tile's worth. It only shrinks, so handlers can
     * read it. */
    struct extent untouched;

    struct bank *SHARED next;
    struct bank *next_grey;
    granule origin; /* where the tables start to count: a tile's first granule */
    struct tile *tiles;
    uint8_t *owners; /* of the blocks that start in each row */
    word barriered;  /* all ones if typed objects have one in this cycle, else 0 */
    uint16_t large;  /* the least granules of a large block */
    uint8_t use;     /* an enum lull_bank_use */
    uint8_t named;   /* by the program: see banks.h */
    size_t *tally;   /* the pool's count that its free blocks go towards */
    word base;
    size_t size;

    union {
        struct {
            struct bitset grey_rows;
            struct bitset rescan_rows;   /* those with marked objects that have no barrier */
            struct bitset blacklists[2]; /* those that false pointers point into */
            struct bitset raw_ends;      /* the last row of each block of raw pages */
        };
        struct bitset row_sets[ROW_SETS];
    };
    struct free_lists lists[2]; /* by side, for the blocks that the pool owns */
};

/* Places the tables for the rows from `from` to `end` at `at`, and returns their end. It writes
 * nothing there. */
word lull_bank_place_tables(struct bank *bank, word *at, granule from, granule end);

/* Where a bank's own tables begin, unless it has been extended. */
static inline word *after_heads(const struct bank *bank)
{
    return bank->lists[LARGE_SIDE].first + bank->lists[LARGE_SIDE].last_class + 1;
}

static inline void bank_clear_row_sets(struct bank *bank)
{
    for (struct bitset *set = as_base(bank->row_sets); set != bank->row_sets + ROW_SETS; set++)
        bitset_clear(set);
}

/* Makes a bank, with all of it free, but does not link it. Its range starts at `base`. */
lull_status lull_bank_make(struct bank *bank, word base, size_t size);

/* Sets up the tables for a bounded stretch at one end of what is untouched. Needs the lock. */
void lull_bank_touch(struct bank *bank, bool at_start);

static inline bool is_untouched(const struct bank *bank, granule at)
{
    return at < ACQUIRE(bank->untouched.end) && at >= ACQUIRE(bank->untouched.start);
}

/* Whether its row may be read. */
bool lull_bank_has(const struct bank *bank, granule at);
#define bank_has INLINE_FOR_SPEED(bank_has)

static ALWAYS_INLINE bool inline_bank_has(const struct bank *bank, granule at)
{
    return at >= ACQUIRE(bank->floor) && at < ACQUIRE(bank->end) && !is_untouched(bank, at);
}

static inline granule touched_from(const struct bank *bank, granule at)
{
    return is_untouched(bank, at) ? bank->untouched.end : at;
}

/* For a loop over the rows that may be read. */
static inline granule first_row(const struct bank *bank)
{
    return row_start(bank->floor);
}

static inline granule next_row(const struct bank *bank, granule at)
{
    return touched_from(bank, at + ROW_GRANULES);
}

/* All that may be read on one side. If nothing is untouched, the small side has it all. */
static inline struct extent touched_side(const struct bank *bank, enum side side)
{
    granule low = ACQUIRE(bank->untouched.end);
    if (side == SMALL_SIDE)
        return (struct extent){max_of(low, bank->floor), bank->end};
    return (struct extent){bank->floor, low ? ACQUIRE(bank->untouched.start) : bank->floor};
}

static inline size_t length_of(struct extent extent)
{
    return extent.end - extent.start;
}

static inline size_t bank_capacity(const struct bank *bank)
{
    return bank->end - bank->floor;
}

/* The free granules that the pool owns. */
static inline size_t bank_free(const struct bank *bank)
{
    return bank->lists[SMALL_SIDE].granules + bank->lists[LARGE_SIDE].granules +
           length_of(bank->wild);
}

static inline struct row *row_of(const struct bank *bank, granule at)
{
    return as_base((void *)(bank->row_bias + at / ROW_GRANULES * sizeof(struct row)));
}

/* The objects of a row that may be written behind the marker's back. */
static inline word unbarriered_in(const struct bank *bank, const struct row *row)
{
    word scan = ACQUIRE(row->kind_scan); /* as in row_conservative */
    return scan & ~(ACQUIRE(row->kind_exact) & ACQUIRE(bank->barriered));
}

static inline bool is_unbarriered(const struct bank *bank, enum kind kind)
{
    return kind & CONSERVATIVE && !(kind & POINTER_FREE & ACQUIRE(bank->barriered));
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

/* A CPU changes the owner of a page that it caches without the lock. */
static inline uint8_t owner_of(const struct bank *bank, granule start)
{
    return ACQUIRE(bank->owners[row_number(bank, start)]);
}

static inline void set_owner(const struct bank *bank, granule start, uint8_t owner)
{
    RELEASE(bank->owners[row_number(bank, start)], owner);
}

static inline void bank_clear_row(const struct bank *bank, granule at)
{
    zero_pairs(row_of(bank, at), sizeof(struct row));
    set_owner(bank, at, POOL_OWNER);
    if (at % TILE_GRANULES == 0)
        tile_of(bank, at)->start = 0;
}

#endif
