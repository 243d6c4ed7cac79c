/* Each CPU's cache of short objects and single pages that were freed by hand.
 *
 * To the side table a cached block is still what it was, so it goes in and out with no write there,
 * no lock and no atomic instruction: masking this CPU is enough. Its colour stays right for as long
 * as no cycle marks, so the plan closes the caches for that, and empties them. */
#ifndef LULL_HEAP_CACHE_H
#define LULL_HEAP_CACHE_H

#include "buffer.h"

enum {
    MOST_CACHED = 1024 /* granules in one, but for its last block */
};

/* A cached block's first granule. The seal shows a second free, and a write after the first. */
struct cached {
    granule next;
    word seal;
} __attribute__((may_alias));

#ifdef LULL_SMP
#define cache_of(cpu) (&(cpu)->cache)
#else
extern struct cache lull_cache;
#define cache_of(cpu) ((void)(cpu), &lull_cache)
#endif

static inline size_t granules_in_cache(const struct cache *cache)
{
    size_t reused = ACQUIRE(cache->reused.low); /* first, so as never to come out below 0 */
    return ACQUIRE(cache->filled) + cache->limit - reused;
}

static inline bool cache_is_full(const struct cache *cache)
{
    return (intptr_t)(cache->filled - cache->reused.low) >= 0;
}

static inline struct cached *cached_at(granule start)
{
    return address_of(start);
}

READS_ANYTHING __attribute__((always_inline)) static inline bool is_sealed(granule start)
{
    const any_word *words = address_of(start);
    return read_conservatively(words + 1) == start + read_conservatively(words);
}

static inline size_t cache_list_for(size_t granules, enum kind kind)
{
    return granules - 1 + (kind == CONSERVATIVE ? MOST_CACHED_GRANULES : 0);
}

/* These two need what the lists do. Their callers count the block. */
__attribute__((always_inline)) static inline void cache_link(struct cache *cache, size_t list,
                                                             granule start)
{
    granule next = cache->first[list];
    RELEASE(cached_at(start)->next, next);
    RELEASE(cache->first[list], start);
    RELEASE(cached_at(start)->seal, start + next);
}

/* 0 if there is none. A damaged block ends its list, and the collector gets the rest. The caller
 * breaks its seal. */
__attribute__((always_inline)) static inline granule cache_pop(struct cache *cache, size_t list)
{
    granule start = cache->first[list];
    if (UNLIKELY(!start))
        return 0;
    if (UNLIKELY(!is_sealed(start))) {
        RELEASE(cache->first[list], 0);
        return 0;
    }
    RELEASE(cache->first[list], cached_at(start)->next);
    return start;
}

static inline void break_seal(granule start)
{
    RELEASE(cached_at(start)->seal, 0);
}

/* With this CPU masked. */
__attribute__((always_inline)) static inline bool cache_is_open(const struct cpu *cpu)
{
    return any_has_trait(TRAIT_CACHE_IS_OPEN) && (!SEVERAL_CPUS || cpu->joined);
}

static inline bool traits_allow_a_window(void)
{
    return (lull_extensions.traits & (TRAIT_CACHE_IS_OPEN | TRAIT_SEES_FREES | TRAIT_HAS_SPACES)) ==
           TRAIT_CACHE_IS_OPEN;
}

/* For when they do not. Needs the mask. */
static inline void shut_window(void)
{
    if (!SEVERAL_CPUS)
        cache_of(this_cpu())->span = cache_of(this_cpu())->malloc_span = 0;
}

__attribute__((always_inline)) static inline size_t window_span(struct cpu *cpu, bool for_malloc)
{
    if (SEVERAL_CPUS && !(traits_allow_a_window() && cpu->joined))
        return 0;
    return for_malloc ? cache_of(cpu)->malloc_span : cache_of(cpu)->span;
}

/* Who asks for an object. Any but the first must be the running mutator. */
enum cache_user {
    VETTED_USER,
    ANY_USER,
    MALLOC_USER /* which gets one only while there is a window for it */
};

/* An object of at most MOST_CACHED_GRANULES, ready for use; or NULL. `is_spare` says that its last
 * granule is only for the spare byte. Anywhere. */
__attribute__((always_inline)) static inline void *cache_take(size_t granules, enum kind kind,
                                                              enum cache_user user, bool is_spare)
{
    if (is_reentered() ||
        (!SEVERAL_CPUS && user != VETTED_USER && UNLIKELY(!is_on_running_stack(this_cpu()))))
        return NULL;
    word saved = mask_local();
    struct cpu *cpu = this_cpu();
    struct cache *cache = cache_of(cpu);
    granule start = 0;
    if (LIKELY(user == MALLOC_USER ? window_span(cpu, true) : cache_is_open(cpu)) &&
        (!SEVERAL_CPUS || user == VETTED_USER || is_on_running_stack(cpu)))
        start = cache_pop(cache, cache_list_for(granules, kind));
    if (UNLIKELY(!start)) {
        unmask_local(saved);
        return NULL;
    }
    wide_count_add(&cache->reused, granules);
    if (is_spare)
        wide_count_add(&cache->spare, 1);
    if (kind != CONSERVATIVE || SEVERAL_CPUS)
        break_seal(start);
    void *object = as_address(address_of(start));
    unmask_local(saved);
    if (kind == CONSERVATIVE)
        lull_zero_granules(object, granules);
    return object;
}

/* One less than the length of the block at `start`, if that is short; otherwise at least
 * MOST_CACHED_GRANULES. Needs this CPU masked, but no tile's lock. */
__attribute__((always_inline)) static inline size_t cacheable_length(const struct row *row,
                                                                     granule start)
{
    unsigned version = tile_version(start) + tile_version(start + MOST_CACHED_GRANULES);
    unsigned place = start % ROW_GRANULES;
    word later = row_starts(row) >> place >> 1;
    if (UNLIKELY(!later)) /* then there is a next row */
        later = row_starts(row + 1) << (ROW_GRANULES - 1 - place) | (word)1 << MOST_CACHED_GRANULES;
    if (version != tile_version(start) + tile_version(start + MOST_CACHED_GRANULES))
        return SIZE_MAX;
    return lowest_bit(later);
}

/* For a granule that could be in the window. False leaves it to the slow path, as anything in doubt
 * is. Needs this CPU masked. */
__attribute__((always_inline)) static inline bool
cache_put_as(struct cache *cache, const struct row *row, granule start, enum kind kind)
{
    const size_t beyond = cacheable_length(row, start);
    const size_t filled = cache->filled;
    if (UNLIKELY(beyond >= MOST_CACHED_GRANULES || cache_is_full(cache) || is_sealed(start)))
        return false;
    RELEASE(cache->filled, filled + beyond + 1);
    cache_link(cache, cache_list_for(beyond + 1, kind), start);
    return true;
}

__attribute__((always_inline)) static inline bool
cache_put_at(struct cache *cache, const struct row *row, granule start, bool only_plain)
{
    const unsigned place = start % ROW_GRANULES;
    const word exact = ACQUIRE(row->kind_exact);
    const word scan = ACQUIRE(row->kind_scan);
    if ((scan & ~exact) >> place & 1)
        return cache_put_as(cache, row, start, CONSERVATIVE);
    return !only_plain && (exact & ~scan) >> place & 1 &&
           cache_put_as(cache, row, start, POINTER_FREE);
}

__attribute__((always_inline)) static inline const struct row *
row_in_window(const struct cache *cache, granule start)
{
    const struct row *row = (const struct row *)cache->row_bias + start / ROW_GRANULES;
    __asm__("" : "+r"(row)); /* or the first plane's address is worked out a second time */
    return row;
}

/* Frees an object that lies in the window, or returns false. Anywhere. */
__attribute__((always_inline)) static inline bool cache_put_in_window(const void *address,
                                                                      bool for_malloc)
{
    if (is_reentered())
        return false;
    /* Rotated, so that an address inside a granule lies in no window. */
    const granule start = granule_of((word)address) | (word)address << (WORD_BITS - GRANULE_SHIFT);
    word saved = mask_local();
    struct cpu *cpu = this_cpu();
    struct cache *cache = cache_of(cpu);
    if (UNLIKELY(start - cache->low >= window_span(cpu, for_malloc) ||
                 !cache_put_at(cache, row_in_window(cache, start), start, for_malloc))) {
        unmask_local(saved);
        return false;
    }
    unmask_local(saved);
    return true;
}

/* The same for any object, and it moves the window there if it can. */
bool lull_cache_put(const void *address);

/* Whether an object is in any CPU's cache. Anywhere, on block_end's terms. */
bool lull_is_cached(const struct bank *bank, granule start);

/* In all caches. Needs the lock. */
size_t lull_cached_granules(void);

#endif
