#include "rowset.h"

size_t lull_rowset_shape(struct rowset *set, size_t count)
{
    set->first_leaf = 0;
    set->root_shift = 0;
    while ((count - 1) >> set->root_shift >= WORD_BITS) {
        set->first_leaf = set->first_leaf * WORD_BITS + 1;
        set->root_shift += WORD_BITS_SHIFT;
    }
    return set->first_leaf + (count - 1) / WORD_BITS + 1;
}

void lull_rowset_add(struct rowset *set, size_t number)
{
    size_t node = 0;
    for (unsigned shift = set->root_shift;; shift -= WORD_BITS_SHIFT) {
        size_t digit = (number >> shift) % WORD_BITS;
        size_t child = node * WORD_BITS + 1 + digit;
        if (!(ACQUIRE(set->tree[node]) >> digit & 1)) {
            if (shift)
                RELEASE(set->tree[child], 0); /* before a reader can be led to it */
            set_bits_at_once(&set->tree[node], (word)1 << digit);
        }
        if (!shift)
            return;
        node = child;
    }
}

/* NULL if it is not in use. */
static inline word *leaf_of(const struct rowset *set, size_t number)
{
    size_t node = 0;
    for (unsigned shift = set->root_shift; shift; shift -= WORD_BITS_SHIFT) {
        size_t digit = (number >> shift) % WORD_BITS;
        if (!(ACQUIRE(set->tree[node]) >> digit & 1))
            return NULL;
        node = node * WORD_BITS + 1 + digit;
    }
    return &set->tree[node];
}

bool lull_rowset_has(const struct rowset *set, size_t number)
{
    const word *leaf = leaf_of(set, number);
    return leaf && ACQUIRE(*leaf) >> number % WORD_BITS & 1;
}

bool lull_rowset_add_nearby(struct rowset *set, size_t number)
{
    word *leaf = leaf_of(set, number);
    word bit = (word)1 << number % WORD_BITS;
    if (leaf && !(ACQUIRE(*leaf) & bit))
        set_bits_at_once(leaf, bit);
    return leaf;
}

void lull_rowset_remove(struct rowset *set, size_t member)
{
    size_t node = set->first_leaf + member / WORD_BITS;
    size_t digit = member % WORD_BITS;
    for (;;) {
        word left = set->tree[node] & ~((word)1 << digit);
        RELEASE(set->tree[node], left);
        if (left || !node)
            return;
        digit = (node - 1) % WORD_BITS;
        node = (node - 1) / WORD_BITS;
    }
}

size_t lull_rowset_next(const struct rowset *set, size_t from)
{
    size_t node = 0;
    unsigned shift = set->root_shift;
    while (from >> set->root_shift < WORD_BITS) {
        word later = ACQUIRE(set->tree[node]) >> (from >> shift) % WORD_BITS;
        if (!later) { /* start again, from the first number past this node */
            from = (((from >> shift) | (WORD_BITS - 1)) + 1) << shift;
            node = 0;
            shift = set->root_shift;
            continue;
        }
        if (!(later & 1))
            from = ((from >> shift) + lowest_bit(later)) << shift;
        if (!shift)
            return from;
        node = node * WORD_BITS + 1 + (from >> shift) % WORD_BITS;
        shift -= WORD_BITS_SHIFT;
    }
    return ROWSET_NONE;
}
