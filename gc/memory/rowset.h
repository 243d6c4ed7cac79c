/* A set of row numbers, as a tree of bit words: each bit above the leaves says that the word below
 * it has a member. It cannot overflow, and each operation takes a few steps for each level.
 *
 * A word means something only while its parent's bit is set. So clearing the root clears the set,
 * and the rest needs no setting up. */
#ifndef LULL_MEMORY_ROWSET_H
#define LULL_MEMORY_ROWSET_H

#include "../base/shared.h"

#define ROWSET_NONE SIZE_MAX

/* Changed with the mask held. Searching needs only the lock, as handlers only add. */
struct rowset {
    word *tree; /* node n has children n * WORD_BITS + 1 and on */
    size_t first_leaf;
    unsigned root_shift;
};

/* Shapes a set for numbers below `count`, and returns the words that its tree needs. */
size_t lull_rowset_shape(struct rowset *set, size_t count);

void lull_rowset_add(struct rowset *set, size_t number);

/* These two need no mask, for which several CPUs would have to queue. The second adds to a set
 * from which nothing is removed, if the leaf is in use already. */
bool lull_rowset_has(const struct rowset *set, size_t number);
bool lull_rowset_add_nearby(struct rowset *set, size_t number);

void lull_rowset_remove(struct rowset *set, size_t member);

/* The least member that is `from` or more. */
size_t lull_rowset_next(const struct rowset *set, size_t from);

static inline void rowset_clear(struct rowset *set)
{
    RELEASE(set->tree[0], 0);
}

static inline bool rowset_is_empty(const struct rowset *set)
{
    return !ACQUIRE(set->tree[0]);
}

#endif
