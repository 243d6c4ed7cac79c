/* Segregated free lists, as in TLSF: a size class for each size up to 15 granules, then eight for
 * each doubling. A bitmap of the lists that are not empty finds a fit in constant time. */
#ifndef LULL_HEAP_FREE_LIST_H
#define LULL_HEAP_FREE_LIST_H

#include "../base/debug.h"
#include "granule.h"

enum {
    MOST_SIZE_CLASSES = 256,
    EXACT_CLASSES = 16,
    /* A longer block has its length in it. The debug build has poison there. */
    LISTS_KNOW_LENGTHS = FAVOUR_SPEED && !DEBUG_BUILD
};

/* The start of a free block. */
struct free_links {
    granule next;
    granule previous; /* stale in the first of a list, so that taking one touches no other */
    size_t length;
} __attribute__((may_alias));

struct free_lists {
    size_t granules;
    granule *first;      /* for each class */
    uint8_t least_class; /* takes all shorter blocks too */
    uint8_t last_class;  /* takes all longer blocks too; only a few dozen of them fit in a bank */
    word in_use[MOST_SIZE_CLASSES / WORD_BITS];
};

static inline unsigned size_class_of(size_t granules)
{
    unsigned shift = highest_bit(granules | 8) - 3;
    return shift * 8 + (unsigned)(granules >> shift);
}

unsigned lull_class_in(const struct free_lists *lists, size_t granules);
#define class_in INLINE_FOR_SPEED(class_in)

static inline unsigned inline_class_in(const struct free_lists *lists, size_t granules)
{
    return (unsigned)max_of(min_of(size_class_of(granules), lists->last_class), lists->least_class);
}

static inline struct free_links *links_of(granule block)
{
    return address_of(block);
}

/* A list has gained its first block, or lost its last. */
static inline void flip_in_use(struct free_lists *lists, size_t size_class)
{
    lists->in_use[size_class / WORD_BITS] ^= (word)1 << size_class % WORD_BITS;
}

/* These three leave the count of granules to their callers. */
static inline void free_list_insert_in(struct free_lists *lists, granule start, size_t granules,
                                       size_t size_class)
{
    granule *first = &lists->first[size_class];
    granule next = *first;
    links_of(start)->next = next;
    if (LISTS_KNOW_LENGTHS && granules >= EXACT_CLASSES)
        links_of(start)->length = granules;
    *first = start;
    if (next)
        links_of(next)->previous = start;
    else
        flip_in_use(lists, size_class);
}

static inline void free_list_remove_first(struct free_lists *lists, granule start,
                                          size_t size_class)
{
    if (!(lists->first[size_class] = links_of(start)->next))
        flip_in_use(lists, size_class);
}

static inline void free_list_remove_from(struct free_lists *lists, granule start, size_t size_class)
{
    if (lists->first[size_class] == start) {
        free_list_remove_first(lists, start, size_class);
    } else {
        granule next = links_of(start)->next;
        granule previous = links_of(start)->previous;
        links_of(previous)->next = next;
        if (next)
            links_of(next)->previous = previous;
    }
}

/* Puts a block in its list if it `joins`, and otherwise takes it out. */
static ALWAYS_INLINE void free_list_change(struct free_lists *lists, granule start, size_t granules,
                                           bool joins)
{
    const size_t size_class = class_in(lists, granules);
    lists->granules += joins ? granules : -granules;
    if (joins)
        free_list_insert_in(lists, start, granules, size_class);
    else
        free_list_remove_from(lists, start, size_class);
}

/* size_class_of, for less than a tile. */
extern const uint8_t lull_short_classes[TILE_GRANULES];

/* class_in for a bank's small side, which has all the exact classes. */
static inline size_t small_side_class(const struct free_lists *lists, size_t granules)
{
    if (granules < EXACT_CLASSES)
        return granules;
    return min_of(LIKELY(granules < TILE_GRANULES) ? lull_short_classes[granules]
                                                   : size_class_of(granules),
                  lists->last_class);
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
