/* The commonest allocation that misses the buffer: a short object, from a listed block on the small
 * side of the first bank. It takes about a hundred instructions at most, and leaves all else to
 * take.c.
 */
#ifndef LULL_HEAP_TAKE_QUICKLY_H
#define LULL_HEAP_TAKE_QUICKLY_H

#include "buffer.h"

/* Without an instruction to find a bit, it would keep interrupts masked for too long. */
#ifdef LULL_CPU_HAS_BIT_SCAN
#define TAKES_LISTED LISTS_KNOW_LENGTHS
#else
#define TAKES_LISTED 0
#endif

/* Those in use from the class of a short block on, among the first 64. */
static inline uint64_t classes_from(const struct free_lists *lists, size_t granules)
{
    unsigned least = lull_short_classes[granules];
    if (WORD_BITS == 64)
        return lists->in_use[0] & UINTPTR_MAX << least;
    word from_least = UINTPTR_MAX << least % 32;
    return least < 32 ? (lists->in_use[0] & from_least) | (uint64_t)lists->in_use[1] << 32
                      : (uint64_t)(lists->in_use[1] & from_least) << 32;
}

static inline size_t lowest_class(uint64_t classes)
{
    return (word)classes ? lowest_bit((word)classes) : 32 + lowest_bit((word)(classes >> 32));
}

static inline size_t first_length(const struct free_lists *lists, size_t size_class)
{
    return size_class < EXACT_CLASSES ? size_class : links_of(lists->first[size_class])->length;
}

/* Whether the pool's only bank has nothing for a short object, but what it keeps for large ones. A
 * hint, without the lock. */
static inline bool has_no_short_block(size_t granules)
{
    const struct bank *bank = lull_pool.banks;
    return !lull_pool.more && granules < bank->large &&
           length_of(bank->wild) < lull_pool.kept + granules &&
           !next_size_class(&bank->lists[SMALL_SIDE], lull_short_classes[granules] + 1U);
}

/* In take_quickly.c. Moves the start of the default heap's buffer down into the free block below
 * it, if that is where a block of so many granules would be cut. For one CPU; needs the lock. */
bool lull_buffer_extend(size_t granules);

/* Also there. The same as the next from the wilderness, if no long hole could serve. */
void *lull_take_wild(size_t granules, enum kind kind);

/* Returns the object, not zeroed and not counted; or NULL. Needs this CPU masked, and either the
 * lock or that nobody can have it. */
__attribute__((always_inline)) static inline void *take_listed(size_t granules, enum kind kind)
{
    struct bank *bank = lull_pool.quick;
    struct free_lists *lists = &bank->lists[SMALL_SIDE];
    if (!TAKES_LISTED || UNLIKELY(bank->use || granules >= bank->large))
        return NULL;
    uint64_t classes = classes_from(lists, granules);
    if (UNLIKELY(!classes))
        return lull_pool.refills_quickly ? lull_take_wild(granules, kind) : NULL;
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
        (UNLIKELY(is_worth_a_buffer(left, granules)) && !lull_pool.refills_quickly &&
         buffer_room_for(buffer, left, granules)))
        return NULL;

    free_list_remove_first(lists, gap, size_class);
    lists->granules -= granules;
    lull_pool.free -= granules;
    const granule start = gap + left;
    if (left) {
        block_index(bank, gap, start);
        free_list_insert_in(lists, gap, left, small_side_class(lists, left));
        set_owner(bank, start, POOL_OWNER);
        block_be_born(bank, start, kind, false);
    } else {
        block_be_born(bank, start, kind, true);
    }
    return as_address(address_of(start));
}

#endif
