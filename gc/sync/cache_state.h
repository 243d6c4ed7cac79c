/* The lists of heap/cache.h, which each CPU has for itself. */
#ifndef LULL_SYNC_CACHE_STATE_H
#define LULL_SYNC_CACHE_STATE_H

#include "../base/atomic.h"

enum {
    MOST_CACHED_GRANULES = 16,
    MOST_CACHED_BYTES = MOST_CACHED_GRANULES * 2 * sizeof(word) - 1,
    CACHED_PAGES = 2 * MOST_CACHED_GRANULES, /* the list after those for each length and kind */
    CACHE_LISTS
};

/* A total that one word would not hold, at the price of one that it would. */
struct wide_count {
    size_t low;
    size_t high;
};

__attribute__((always_inline)) static inline void wide_count_add(struct wide_count *count,
                                                                 size_t by)
{
    size_t low;
    if (UNLIKELY(__builtin_add_overflow(count->low, by, &low) && WORD_BITS < 64))
        RELEASE(count->high, count->high + 1);
    RELEASE(count->low, low);
}

static inline uint64_t wide_count_read(const struct wide_count *count)
{
    return ((uint64_t)ACQUIRE(count->high) << 32) + ACQUIRE(count->low);
}

/* Changed by its own CPU, with that masked; or while closed, by the holder of the lock. */
struct cache {
    /* The window: granules of one bank in general use, all touched and swept. It is empty while
     * anything forbids a plain free; on several CPUs, the traits have the last word on that. */
    word low;
    size_t span;
    size_t malloc_span; /* the same, or 0 if that layer may not use the cache */
    word row_bias;

    /* Granules that have come in and not been evicted, less the most that it may hold; those that
     * allocation has had from it; and those of them that were only for a spare byte. */
    size_t filled;
    struct wide_count reused;
    struct wide_count spare;
    size_t limit;

    word first[CACHE_LISTS]; /* granule numbers */
};

#endif
