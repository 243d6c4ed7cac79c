/* A set of small numbers, as a hierarchical bitmap: each bit above the leaves says that the word
 * below it has a member. It cannot overflow, and each operation takes a few steps for each level.
 *
 * A word means something only while its parent's bit is set. So clearing the root clears the set,
 * and the rest needs no setting up. */
#ifndef LULL_BASE_BITSET_H
#define LULL_BASE_BITSET_H

#include "atomic.h"

#define BITSET_NONE SIZE_MAX

/* Changed with the mask held. Searching needs only the lock, as handlers only add. */
struct bitset {
    word *tree; /* node n has children n * WORD_BITS + 1 and on */
    size_t first_leaf;
    unsigned root_shift;
};

/* The words that a set for numbers below `count` needs; and shaping one that has them from `tree`
 * on, which returns their end. */
size_t lull_bitset_words(size_t count);
word *lull_bitset_place(struct bitset *set, word *tree, size_t count);

void lull_bitset_add(struct bitset *set, size_t number);

/* These two need no mask, for which several CPUs would have to queue. The second adds to a set
 * from which nothing is removed, if the leaf is in use already. */
bool lull_bitset_has(const struct bitset *set, size_t number);
bool lull_bitset_add_nearby(struct bitset *set, size_t number);

void lull_bitset_remove(struct bitset *set, size_t member);

/* The least member that is `from` or more. */
size_t lull_bitset_next(const struct bitset *set, size_t from);

/* The same where `from` is 0, or lies in or just past a leaf that is in use. */
static inline size_t bitset_next_after(const struct bitset *set, size_t from)
{
    word later = FAVOUR_SPEED && from % WORD_BITS
                     ? ACQUIRE(set->tree[set->first_leaf + from / WORD_BITS]) >> from % WORD_BITS
                     : 0;
    return later ? from + lowest_bit(later) : lull_bitset_next(set, from);
}

static inline void bitset_clear(struct bitset *set)
{
    RELEASE(set->tree[0], 0);
}

static inline bool bitset_is_empty(const struct bitset *set)
{
    return !ACQUIRE(set->tree[0]);
}

#endif
