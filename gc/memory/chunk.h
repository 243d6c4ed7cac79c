/* Finding and making the borders of chunks. No search reads more than a tile's worth of rows. */
#ifndef LULL_MEMORY_CHUNK_H
#define LULL_MEMORY_CHUNK_H

#include "bank.h"

/* A run of granules in one bank. */
struct extent {
    granule start;
    granule end;
};

/* The starts that follow `start` in its row, with the next granule in the lowest bit. */
static inline word later_starts(const struct bank *bank, granule start)
{
    return row_starts(row_of(bank, start)) >> start % ROW_GRANULES >> 1;
}

/* For when there are none; or, where size matters more than speed, for any chunk. */
granule lull_chunk_end_far(const struct bank *bank, granule start);

/* Where the chunk that starts at `start` ends. A thread needs the lock or the mask even for its own
 * object: the next chunk's start moves from one plane to another when that is taken or freed. On
 * several CPUs, the mask will do only with tile_lock_pair. */
static inline granule chunk_end(const struct bank *bank, granule start)
{
    word later = FAVOUR_SPEED ? later_starts(bank, start) : 0;
    return LIKELY(later) ? start + 1 + lowest_bit(later) : lull_chunk_end_far(bank, start);
}

/* The start of the chunk around `at`. It may be 0 deep inside a long hole, but never for a hole's
 * last granule or anywhere in an object. */
granule lull_chunk_around(const struct bank *bank, granule at);

static inline enum kind chunk_kind(const struct bank *bank, granule start)
{
    return row_kind(row_of(bank, start), bit_of(start));
}

static inline bool chunk_is_object(const struct bank *bank, granule start)
{
    return row_objects(row_of(bank, start)) & bit_of(start);
}

static inline bool chunk_is_listed(const struct bank *bank, granule start)
{
    return row_listed(row_of(bank, start)) & bit_of(start);
}

/* lull_chunk_around, for where `at` is most often an object's start. */
static inline granule chunk_around(const struct bank *bank, granule at)
{
    return FAVOUR_SPEED && chunk_is_object(bank, at) ? at : lull_chunk_around(bank, at);
}

/* The start of the object around `at`, or 0. */
static inline granule object_around(const struct bank *bank, granule at)
{
    granule start = lull_chunk_around(bank, at);
    return start && chunk_is_object(bank, start) ? start : 0;
}

/* Lets searches from either end of a long chunk find the other. */
static inline void chunk_note(const struct bank *bank, granule start, granule end)
{
    if (end - start >= TILE_GRANULES) {
        RELEASE(tile_of(bank, start)->end, (uint32_t)(end - bank->origin));
        RELEASE(tile_of(bank, end - 1)->start, (uint32_t)(start - bank->origin));
    }
}

/* Lets searches from anywhere inside a long object find its start. Linear in its length, and needs
 * no lock: those tiles are the object's own. */
void lull_chunk_note_inside(const struct bank *bank, granule start, granule end);

/* Keeps the row of a plain object that has just been marked for later rounds. Needs this CPU's
 * interrupts masked. */
void lull_chunk_keep_plain(struct bank *bank, granule start);

/* Gives a granule the bits of a new object, in place of none or of a listed hole's. Needs this
 * CPU's interrupts masked. */
static inline void chunk_be_born(struct bank *bank, granule start, enum kind kind, bool was_hole)
{
    struct row *row = row_of(bank, start);
    word bit = bit_of(start);

    tile_lock(start);
    if (kind & DATA)
        plane_set(&row->exact, bit);
    if (kind & PLAIN)
        plane_set(&row->scan, bit);
    granule swept = ACQUIRE(bank->swept);
    if (start >= swept)
        plane_set(&row->grey, bit);
    else if (was_hole)
        plane_clear(&row->grey, bit);
    tile_unlock(start);
    if (kind == PLAIN && !swept)
        lull_chunk_keep_plain(bank, start);
}

/* Makes a chunk start at `start`: an object in its right colour, or a held hole. Both need the
 * lock, and the first also this CPU's interrupts masked. */
static inline void chunk_begin(struct bank *bank, granule start, uint8_t owner, enum kind kind)
{
    if (kind == HOLE) {
        struct row *row = row_of(bank, start);
        tile_lock(start);
        plane_set(&row->grey, bit_of(start));
        row_blacken(row, bit_of(start));
        tile_unlock(start);
    } else {
        chunk_be_born(bank, start, kind, true);
    }
    *owner_of(bank, start) = owner;
}

void lull_chunk_begin(struct bank *bank, granule start, uint8_t owner, enum kind kind);

#endif
