/* The commonest allocation that misses the buffer: a short object, from a listed block on the small
 * side of the first bank. It takes about a hundred instructions at most, and leaves all else to
 * take.c.
 */
#ifndef LULL_HEAP_TAKE_QUICKLY_H
#define LULL_HEAP_TAKE_QUICKLY_H

#include "buffer.h"

/* The first 64 classes, which hold all blocks of fewer than 1,024 granules. */
static inline uint64_t short_classes_in_use(const struct free_lists *lists)
{
    return WORD_BITS == 64 ? lists->in_use[0] : lists->in_use[0] | (uint64_t)lists->in_use[1] << 32;
}

static inline size_t lowest_class(uint64_t classes)
{
    return (word)classes ? lowest_bit((word)classes) : 32 + lowest_bit((word)(classes >> 32));
}

static inline size_t first_length(const struct free_lists *lists, size_t size_class)
{
    return size_class < EXACT_CLASSES ? size_class : links_of(lists->first[size_class])->length;
}

/* Returns the object, not zeroed and not counted; or NULL. Needs this CPU masked, and either the
 * lock or that nobody can have it. */
__attribute__((always_inline)) static inline void *take_listed(size_t granules, enum kind kind)
{
    struct bank *bank = lull_pool.banks;
    struct free_lists *lists = &bank->lists[SMALL_SIDE];
    if (!LISTS_KNOW_LENGTHS || UNLIKELY(bank->use || granules >= bank->large))
        return NULL;
    uint64_t classes = short_classes_in_use(lists) & UINT64_MAX << size_class_of(granules);
    if (UNLIKELY(!classes))
        return NULL;
    size_t size_class = lowest_class(classes);
    size_t length = first_length(lists, size_class);
    if (length < granules) { /* only the object's own class can have such a block */
        if (!(classes &= classes - 1))
            return NULL;
        length = first_length(lists, size_class = lowest_class(classes));
    }

    const granule gap = lists->first[size_class];
    const size_t left = length - granules;
    const struct lull_buffer *buffer = own_buffer();
    if (UNLIKELY(buffer->start == gap + length && ACQUIRE(buffer->room)) ||
        (UNLIKELY(is_worth_a_buffer(left, granules)) && buffer_room_for(buffer, left, granules)))
        return NULL;

    free_list_remove_first(lists, gap, size_class);
    lists->granules -= granules;
    lull_pool.free -= granules;
    const granule start = gap + left;
    if (left) {
        block_index(bank, gap, start);
        free_list_insert_in(lists, gap, left, small_side_class(lists, left));
    }
    *owner_of(bank, start) = POOL_OWNER;
    block_be_born(bank, start, kind, true);
    return as_address(address_of(start));
}

#endif
