/* Marking without a mark stack. An object that waits to be scanned is grey as well as black, and
 * the rows that have such objects form a list through the side table. So nothing can overflow, and
 * each object is scanned once, whatever the shape of the graph. */
#include "mark.h"

static inline word waiting_in(const struct linked_row *row)
{
    return row->bits.grey & row->bits.kind_scan;
}

void lull_small_mark(struct small_heap *heap, word address)
{
    granule start = lull_small_object_around(heap, address - heap->looks_back);
    if (!start)
        return;
    struct linked_row *row = row_at(heap, start);
    word to_scan = bit_of(start) & ~row->bits.black & row->bits.kind_scan;
    row->bits.black |= bit_of(start);
    if (to_scan && !waiting_in(row)) {
        row->link = heap->grey_rows;
        heap->grey_rows = start;
    }
    row->bits.grey |= to_scan;
}

READS_ANYTHING word lull_small_scan(struct small_heap *heap, word start, word end)
{
    word at = round_up(start, sizeof(word));
    while (at < round_down(end, sizeof(word))) {
        if (at == (word)heap) { /* a static array, or a local one; it would keep everything */
            at += heap->size;
        } else {
            lull_small_mark(heap, *(const any_word *)at);
            at += sizeof(word);
        }
    }
    return at;
}

void lull_small_drain(struct small_heap *heap)
{
    while (heap->grey_rows) {
        struct linked_row *row = row_at(heap, heap->grey_rows);
        word waiting = waiting_in(row);
        word lowest = waiting & -waiting;
        granule start = row_start(heap->grey_rows) + highest_bit(lowest);
        row->bits.grey &= ~lowest;
        if (waiting == lowest)
            heap->grey_rows = row->link;
        lull_small_scan(heap, (word)address_of(start),
                        (word)address_of(lull_small_block_end(heap, start)));
    }
}
