/* Free chunks, in lists by size: one for each size up to 15 granules, then eight for each doubling.
 * A bitmap of the lists that are not empty finds a fit in constant time. */
#ifndef LULL_MEMORY_HOLES_H
#define LULL_MEMORY_HOLES_H

#include "granule.h"

enum {
    MOST_HOLE_CLASSES = 256
};

/* The first granule of a listed hole. */
struct hole_links {
    granule next;
    granule previous; /* stale in the first of a list, so that taking one touches no other */
} __attribute__((may_alias));

struct holes {
    size_t granules;
    word in_use[MOST_HOLE_CLASSES / WORD_BITS];
    granule *first; /* one for each class up to that of the largest possible hole */
};

static inline unsigned hole_class(size_t granules)
{
    unsigned shift = highest_bit(granules | 8) - 3;
    return shift * 8 + (unsigned)(granules >> shift);
}

static inline struct hole_links *links_of(granule hole)
{
    return address_of(hole);
}

void lull_holes_insert(struct holes *holes, granule start, granule end);
void lull_holes_remove(struct holes *holes, granule start, granule end);

/* The first class in use that is `from` or later; 0 if there is none. */
static inline unsigned lull_holes_next_class(const struct holes *holes, unsigned from)
{
    for (; from < MOST_HOLE_CLASSES; from = (from | (WORD_BITS - 1)) + 1) {
        word later = holes->in_use[from / WORD_BITS] >> from % WORD_BITS;
        if (later)
            return from + lowest_bit(later);
    }
    return 0;
}

/* The length of a hole of the last class in use, which is within an eighth of the longest. */
size_t lull_long_hole(const struct holes *holes);

#endif
