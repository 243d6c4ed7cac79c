/* Segregated free lists, as in TLSF: a size class for each size up to 15 granules, then eight for
 * each doubling. A bitmap of the lists that are not empty finds a fit in constant time. */
#ifndef LULL_HEAP_FREE_LIST_H
#define LULL_HEAP_FREE_LIST_H

#include "granule.h"

enum {
    MOST_SIZE_CLASSES = 256
};

/* The first granule of a free block. */
struct free_links {
    granule next;
    granule previous; /* stale in the first of a list, so that taking one touches no other */
} __attribute__((may_alias));

struct free_lists {
    word in_use[MOST_SIZE_CLASSES / WORD_BITS];
    size_t granules;
    granule *first;      /* for each class */
    uint8_t least_class; /* takes all shorter blocks too */
    uint8_t last_class;  /* takes all longer blocks too; only a few dozen of them fit in a bank */
};

static inline unsigned size_class_of(size_t granules)
{
    unsigned shift = highest_bit(granules | 8) - 3;
    return shift * 8 + (unsigned)(granules >> shift);
}

static inline unsigned class_in(const struct free_lists *lists, size_t granules)
{
    return (unsigned)max_of(min_of(size_class_of(granules), lists->last_class), lists->least_class);
}

static inline struct free_links *links_of(granule block)
{
    return address_of(block);
}

static inline void free_list_insert(struct free_lists *lists, granule start, size_t granules)
{
    unsigned size_class = class_in(lists, granules);
    granule next = lists->first[size_class];

    links_of(start)->next = next;
    lists->first[size_class] = start;
    if (next)
        links_of(next)->previous = start;
    else
        lists->in_use[size_class / WORD_BITS] |= (word)1 << size_class % WORD_BITS;
    lists->granules += granules;
}

static inline void free_list_remove_first(struct free_lists *lists, granule start,
                                          unsigned size_class)
{
    if (!(lists->first[size_class] = links_of(start)->next))
        lists->in_use[size_class / WORD_BITS] &= ~((word)1 << size_class % WORD_BITS);
}

static inline void free_list_remove(struct free_lists *lists, granule start, size_t granules)
{
    unsigned size_class = class_in(lists, granules);
    if (lists->first[size_class] == start) {
        free_list_remove_first(lists, start, size_class);
    } else {
        granule next = links_of(start)->next;
        granule previous = links_of(start)->previous;
        links_of(previous)->next = next;
        if (next)
            links_of(next)->previous = previous;
    }
    lists->granules -= granules;
}

/* The first class in use that is `from` or later; 0 if there is none. */
static inline unsigned next_size_class(const struct free_lists *lists, unsigned from)
{
    for (; from < MOST_SIZE_CLASSES; from = (from | (WORD_BITS - 1)) + 1) {
        word later = lists->in_use[from / WORD_BITS] >> from % WORD_BITS;
        if (later)
            return from + lowest_bit(later);
    }
    return 0;
}

#endif
