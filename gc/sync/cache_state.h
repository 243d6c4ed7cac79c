/* The lists of heap/cache.h, which each CPU has for itself. */
#ifndef LULL_SYNC_CACHE_STATE_H
#define LULL_SYNC_CACHE_STATE_H

#include "../base/word.h"

enum {
    MOST_CACHED_GRANULES = 16,
    MOST_CACHED_BYTES = MOST_CACHED_GRANULES * 2 * sizeof(word) - 1,
    CACHED_PAGES = 2 * MOST_CACHED_GRANULES, /* the list after those for each length and kind */
    CACHE_LISTS
};

/* Other CPUs read these, and not all can read 64 bits at once. */
#ifdef LULL_SMP
typedef size_t big_count;
#else
typedef uint64_t big_count;
#endif

/* Changed by its own CPU, with that masked; or while closed, by the holder of the lock. */
struct cache {
    word first[CACHE_LISTS]; /* granule numbers */

    /* The window: granules of one bank in general use, all touched and swept. */
    word low;
    size_t span;
    word row_bias;

    /* Granules that have come in and not been evicted, less the most that it may hold; and those
     * that allocation has had from it. */
    size_t filled;
    big_count reused;
    size_t limit;
};

#endif
