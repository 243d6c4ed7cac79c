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
        word before = set->tree[node];
        set->tree[node] = before | (word)1 << digit;
        if (!shift)
            return;
        node = node * WORD_BITS + 1 + digit;
        if (!(before >> digit & 1))
            set->tree[node] = 0;
    }
}

void lull_rowset_remove(struct rowset *set, size_t member)
{
    size_t node = set->first_leaf + member / WORD_BITS;
    size_t digit = member % WORD_BITS;
    while (!(set->tree[node] &= ~((word)1 << digit)) && node) {
        digit = (node - 1) % WORD_BITS;
        node = (node - 1) / WORD_BITS;
    }
}

size_t lull_rowset_next(const struct rowset *set, size_t from)
{
    size_t node = 0;
    unsigned shift = set->root_shift;
    while (from >> set->root_shift < WORD_BITS) {
        word later = set->tree[node] >> (from >> shift) % WORD_BITS;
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
