/* What the reports share with the statistics. */
#ifndef LULL_INSPECT_STATS_H
#define LULL_INSPECT_STATS_H

#include "../heap/buffer.h"

/* The length of a free block that is within an eighth of the longest. Needs the lock. */
size_t lull_longest_free(const struct free_lists *lists);

/* The most bytes that a request may ask of so many granules. */
static inline size_t largest_request(size_t granules)
{
    return granules ? granules * GRANULE_BYTES - spare_bytes() : 0;
}

#endif
