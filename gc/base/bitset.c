#include "bitset.h"

static inline size_t shape(struct bitset *set, size_t count)
{
    size_t first_leaf = 0;
    unsigned root_shift = 0;
    for (; (count - 1) >> root_shift >= WORD_BITS; root_shift += WORD_BITS_SHIFT)
        first_leaf = first_leaf * WORD_BITS + 1;
    set->first_leaf = first_leaf;
    set->root_shift = root_shift;
    return first_leaf + (count - 1) / WORD_BITS + 1;
}

size_t lull_bitset_words(size_t count)
{
    struct bitset set;
    return shape(&set, count);
}

word *lull_bitset_place(struct bitset *set, word *tree, size_t count)
{
    set->tree = tree;
    return tree + shape(set, count);
}

void lull_bitset_add(struct bitset *set, size_t number)
{
    word *tree = set->tree;
    size_t node = 0;
    for (int shift = (int)set->root_shift; shift >= 0; shift -= WORD_BITS_SHIFT) {
        word *parent = &tree[node];
        size_t digit = (number >> shift) % WORD_BITS;
        node = node * WORD_BITS + 1 + digit;
        if (!(ACQUIRE(*parent) & (word)1 << digit)) {
            if (shift)
                RELEASE(tree[node], 0); /* before a reader can be led to it */
            set_bits_at_once(parent, (word)1 << digit);
        }
    }
}

/* NULL if it is not in use. */
static inline word *leaf_of(const struct bitset *set, size_t number)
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

bool lull_bitset_has(const struct bitset *set, size_t number)
{
    const word *leaf = leaf_of(set, number);
    return leaf && ACQUIRE(*leaf) >> number % WORD_BITS & 1;
}

bool lull_bitset_add_nearby(struct bitset *set, size_t number)
{
    word *leaf = leaf_of(set, number);
    word bit = (word)1 << number % WORD_BITS;
    if (leaf && !(ACQUIRE(*leaf) & bit))
        set_bits_at_once(leaf, bit);
    return leaf;
}

void lull_bitset_remove(struct bitset *set, size_t member)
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

size_t lull_bitset_next(const struct bitset *set, size_t from)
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
    return BITSET_NONE;
}
