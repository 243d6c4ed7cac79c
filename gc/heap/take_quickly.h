/* The commonest allocation that misses the buffer: a short object, from a listed block on the small
 * side of the first bank. All else is left to take.c. */
#ifndef LULL_HEAP_TAKE_QUICKLY_H
#define LULL_HEAP_TAKE_QUICKLY_H

#include "buffer.h"

enum {
    EXACT_CLASSES = 16
};

/* The free block's end, by a look at the rows that it most often ends in. */
static inline granule near_block_end(const struct bank *bank, granule start)
{
    const struct row *row = row_of(bank, start);
    word starts = row_starts(row) >> start % ROW_GRANULES >> 1;
    if (starts)
        return start + 1 + lowest_bit(starts);
    if ((starts = row_starts(row + 1)))
        return row_start(start) + ROW_GRANULES + lowest_bit(starts);
    return lull_block_end_far(bank, start);
}

/* Returns the object's start, or 0. It is not counted yet. Needs the lock. */
__attribute__((always_inline)) static inline granule take_listed(size_t granules, enum kind kind)
{
    struct bank *bank = lull_pool.banks;
    struct free_lists *lists = &bank->lists[SMALL_SIDE];
    if (DEBUG_BUILD || bank->use || granules >= bank->large)
        return 0;
    unsigned size_class = size_class_of(granules);
    granule gap;
    size_t length;
    do {
        if (!(size_class = next_size_class(lists, size_class)))
            return 0;
        gap = lists->first[size_class];
        length = size_class < EXACT_CLASSES ? size_class : near_block_end(bank, gap) - gap;
    } while (UNLIKELY(length < granules) && ++size_class);

    const size_t left = length - granules;
    const struct lull_buffer *buffer = own_buffer();
    if (UNLIKELY(buffer->start == gap + length && ACQUIRE(buffer->room)) ||
        (UNLIKELY(is_worth_a_buffer(left, granules)) && buffer_room_for(buffer, left, granules)))
        return 0;

    free_list_remove_first(lists, gap, size_class);
    lists->granules -= length;
    lull_pool.free -= granules;
    const granule start = gap + left;
    if (left) {
        block_index(bank, gap, start);
        free_list_insert(lists, gap, left);
    }
    *owner_of(bank, start) = POOL_OWNER;
    word saved = mask_local();
    block_be_born(bank, start, kind, true);
    unmask_local(saved);
    return start;
}

#endif
