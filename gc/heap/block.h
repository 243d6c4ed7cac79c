/* Finding and making the borders of blocks. No search reads more than a tile's worth of rows. */
#ifndef LULL_HEAP_BLOCK_H
#define LULL_HEAP_BLOCK_H

#include "../base/hooks.h"
#include "bank.h"
#include "row_lock.h"

/* The starts that follow `start` in its row, with the next granule in the lowest bit. */
static inline word later_starts(const struct bank *bank, granule start)
{
    return row_starts(row_of(bank, start)) >> start % ROW_GRANULES >> 1;
}

/* For when there are none; or, where size matters more than speed, for any block. */
granule lull_block_end_far(const struct bank *bank, granule start);

/* Where the block that starts at `start` ends. A thread needs the lock or the mask even for its own
 * object: the next block's start moves from one plane to another when that is taken or freed. On
 * several CPUs, the mask will do only with tile_lock_pair. */
static inline granule block_end(const struct bank *bank, granule start)
{
    word later = FAVOUR_SPEED ? later_starts(bank, start) : 0;
    return LIKELY(later) ? start + 1 + lowest_bit(later) : lull_block_end_far(bank, start);
}

/* The start of the block around `at`. It may be 0 deep inside a long free block, but never for a
 * free block's last granule or anywhere in an object. */
granule lull_block_around(const struct bank *bank, granule at);

/* The same for any granule of the bank, in time linear in the block's length. Needs the lock. */
granule lull_block_around_any(const struct bank *bank, granule at);

/* A granule's four bits: its kind, and these above it. One copy serves the tests below where size
 * matters more than speed. */
enum {
    GREY_BIT = 4,
    BLACK_BIT = 8
};
unsigned lull_block_bits(const struct bank *bank, granule start);

static inline enum kind block_kind(const struct bank *bank, granule start)
{
    return FAVOUR_SPEED ? row_kind(row_of(bank, start), bit_of(start))
                        : (enum kind)(lull_block_bits(bank, start) & TYPED);
}

static inline bool block_is_object(const struct bank *bank, granule start)
{
    return FAVOUR_SPEED ? row_objects(row_of(bank, start)) & bit_of(start)
                        : block_kind(bank, start);
}

static inline bool block_starts_at(const struct bank *bank, granule at)
{
    return FAVOUR_SPEED + SEVERAL_CPUS ? row_starts(row_of(bank, at)) & bit_of(at)
                                       : lull_block_bits(bank, at) & ~(unsigned)BLACK_BIT;
}

static inline bool block_is_white(const struct bank *bank, granule start)
{
    return FAVOUR_SPEED ? row_white(row_of(bank, start)) & bit_of(start)
                        : lull_block_bits(bank, start) - POINTER_FREE < TYPED;
}

static inline bool block_is_free(const struct bank *bank, granule start)
{
    return row_free(row_of(bank, start)) & bit_of(start);
}

/* lull_block_around, for where `at` is most often an object's start. */
static inline granule block_around(const struct bank *bank, granule at)
{
    return FAVOUR_SPEED && block_is_object(bank, at) ? at : lull_block_around(bank, at);
}

/* The start of the object around `at`, or 0. */
static inline granule object_around(const struct bank *bank, granule at)
{
    granule start = lull_block_around(bank, at);
    return start && block_is_object(bank, start) ? start : 0;
}

/* Lets searches from either end of a long block find the other. */
void lull_block_index(const struct bank *bank, granule start, granule end);
#define block_index INLINE_FOR_SPEED(block_index)

static inline void inline_block_index(const struct bank *bank, granule start, granule end)
{
    if (end - start >= TILE_GRANULES) {
        RELEASE(tile_of(bank, start)->end, (uint32_t)(end - bank->origin));
        RELEASE(tile_of(bank, end - 1)->start, (uint32_t)(start - bank->origin));
    }
}

/* Lets searches from anywhere between `from` and the end of a long object find its start. Linear in
 * that length, and needs no lock: those tiles are the object's own. */
void lull_block_index_inside(const struct bank *bank, granule start, granule from, granule end);

/* Has later root scans go over the row of an unbarriered object that has just been marked.
 * Collections of regions go by the same set, so with those each new one is in it too. Needs this
 * CPU masked. */
void lull_bank_rescan_row(struct bank *bank, granule start);

/* Gives a granule the bits of a new object, in place of none or of a free block's. Needs this CPU
 * masked. */
void lull_block_be_born(struct bank *bank, granule start, enum kind kind, bool was_free);
#define block_be_born INLINE_FOR_SPEED(block_be_born)

static inline void inline_block_be_born(struct bank *bank, granule start, enum kind kind,
                                        bool was_free)
{
    struct row *row = row_of(bank, start);
    word bit = bit_of(start);

    tile_lock(start);
    if (kind & POINTER_FREE)
        plane_set(&row->kind_exact, bit);
    if (kind & CONSERVATIVE)
        plane_set(&row->kind_scan, bit);
    granule swept = ACQUIRE(bank->swept);
    if (start >= swept)
        plane_set(&row->grey, bit);
    else if (was_free)
        plane_clear(&row->grey, bit);
    tile_unlock(start);
    if (swept ? kind == CONSERVATIVE && any_has_trait(TRAIT_MOVES_OBJECTS)
              : is_unbarriered(bank, kind))
        lull_bank_rescan_row(bank, start);
}

/* Makes a block start at `start`: an object in its right colour, or a reserved block. Needs the
 * lock.  */
void lull_block_begin(struct bank *bank, granule start, uint8_t owner, enum kind kind);
#define block_begin INLINE_FOR_SPEED(block_begin)

static inline void inline_block_begin(struct bank *bank, granule start, uint8_t owner,
                                      enum kind kind)
{
    word saved = mask_local();
    if (kind == NO_OBJECT) {
        struct row *row = row_of(bank, start);
        tile_lock(start);
        plane_set(&row->grey, bit_of(start));
        row_blacken(row, bit_of(start));
        tile_unlock(start);
    } else {
        block_be_born(bank, start, kind, true);
    }
    unmask_local(saved);
    set_owner(bank, start, owner);
}

#endif
