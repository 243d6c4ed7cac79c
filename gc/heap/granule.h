/* The units of memory.
 *
 *   granule  two words: the alignment of every object, and the unit of its size
 *   row      as many granules as a word has bits, so one word of each plane of the side table
 *   tile     256 granules: no search of the side table goes further than this */
#ifndef LULL_HEAP_GRANULE_H
#define LULL_HEAP_GRANULE_H

#include "../base/word.h"

/* An address divided by the granule size. It names a place in any bank, and does not look like a
 * reference to it. No bank has granule 0, so that stands for none. */
typedef word granule;

enum {
    GRANULE_BYTES = 2 * sizeof(word),
    GRANULE_SHIFT = WORD_BITS_SHIFT - 2,
    ROW_GRANULES = WORD_BITS,
    ROW_BYTES = ROW_GRANULES * GRANULE_BYTES,
    TILE_GRANULES = 256,
    TILE_ROWS = TILE_GRANULES / ROW_GRANULES
};

static inline granule granule_of(word address)
{
    return address / GRANULE_BYTES;
}

static inline void *address_of(granule at)
{
    return (void *)(at * GRANULE_BYTES);
}

static inline granule row_start(granule at)
{
    return round_down(at, ROW_GRANULES);
}

/* A granule's bit in its row, and all the bits above and below that. */
static inline word bit_of(granule at)
{
    return (word)1 << at % ROW_GRANULES;
}

static inline word bits_above(granule at)
{
    return ~(word)1 << at % ROW_GRANULES;
}

static inline word bits_below(granule at)
{
    return bit_of(at) - 1;
}

#endif
