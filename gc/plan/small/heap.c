/* Blocks in the side table. A handler may look one up between any two of the writes here. */
#include "heap.h"

struct small_heap *lull_small_heap;

/* At most three rows are read: the address's own, the one before, and the one that a link names. */
granule lull_small_object_around(const struct small_heap *heap, word address)
{
    granule at = granule_of(address);
    if (!in_heap(heap, at))
        return 0;
    for (;;) {
        const struct linked_row *row = row_at(heap, at);
        word objects = row_objects(&row->bits);
        word starts = objects | row->bits.grey;
        word up_to_here = starts & ~bits_above(at);
        if (up_to_here) {
            unsigned index = highest_bit(up_to_here);
            return objects >> index & 1 ? row_start(at) + index : 0;
        }
        at = starts ? row_start(at) - 1 : row->link;
    }
}

granule lull_small_block_end(const struct small_heap *heap, granule start)
{
    for (granule at = start + 1;; at = row_start(at) + ROW_GRANULES) {
        word from_here = row_starts(&row_at(heap, at)->bits) >> at % ROW_GRANULES;
        if (from_here)
            return at + lowest_bit(from_here);
    }
}

/* The plane that tells a block of this kind from a free one. */
static word *plane_that_says(struct row *bits, enum kind kind)
{
    static const uint8_t offsets[] = {[NO_OBJECT] = offsetof(struct row, black),
                                      [POINTER_FREE] = offsetof(struct row, kind_exact),
                                      [CONSERVATIVE] = offsetof(struct row, kind_scan)};
    return (word *)((char *)bits + offsets[kind]);
}

void lull_small_occupy(struct small_heap *heap, granule start, size_t granules, enum kind kind)
{
    *plane_that_says(&row_at(heap, start)->bits, kind) |= bit_of(start);
    heap->free -= kind == NO_OBJECT; /* a reserved block keeps the grey bit of its first granule */
    occupy_granules(heap, start, start + (kind == NO_OBJECT), granules - (kind == NO_OBJECT));
}

void lull_small_release(struct small_heap *heap, granule from)
{
    granule at = lull_small_block_end(heap, from);
    heap->free += at - from;
    struct row *bits;
    word bit;
    do {
        bits = &row_at(heap, --at)->bits;
        bit = bit_of(at);
        bits->grey |= bit;
    } while (at != from);
    compiler_fence(); /* a start bit is always there, to end the block before it */
    bits->kind_exact &= ~bit;
    bits->kind_scan &= ~bit;
    bits->black &= ~bit;
}
