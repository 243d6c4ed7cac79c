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
    size_t reused = (size_t)ACQUIRE(cache->reused); /* first, so as never to come out below 0 */
    return ACQUIRE(cache->filled) + cache->limit - reused;
}

static inline bool cache_is_full(const struct cache *cache)
{
    return (intptr_t)(cache->filled - (size_t)cache->reused) > 0;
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

/* These two need what the lists do. */
__attribute__((always_inline)) static inline void cache_push(struct cache *cache, size_t list,
                                                             granule start, size_t granules)
{
    granule next = cache->first[list];
    RELEASE(cached_at(start)->next, next);
    RELEASE(cached_at(start)->seal, start + next);
    RELEASE(cache->first[list], start);
    RELEASE(cache->filled, cache->filled + granules);
}

/* 0 if there is none. A damaged block ends its list, and the collector gets the rest. The caller
 * counts the block, and breaks its seal. */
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

/* Whether it is, with just the `wanted` ones of some further traits. With this CPU masked. */
__attribute__((always_inline)) static inline bool
cache_is_open_with(const struct cpu *cpu, unsigned traits, unsigned wanted)
{
    return (lull_extensions.traits & (TRAIT_CACHE_IS_OPEN | traits)) ==
               (TRAIT_CACHE_IS_OPEN | wanted) &&
           (!SEVERAL_CPUS || cpu->joined);
}

static inline bool cache_is_open(const struct cpu *cpu)
{
    return cache_is_open_with(cpu, 0, 0);
}

/* An object of at most MOST_CACHED_GRANULES, ready for use; or NULL, also without that `trait`. It
 * counts the spare byte for a `size` that is not SIZE_MAX. Anywhere, but a caller that has not been
 * `vetted` must be the running mutator. */
__attribute__((always_inline)) static inline void *
cache_take_if(unsigned trait, size_t size, size_t granules, enum kind kind, bool vetted)
{
    if (is_reentered() || (!SEVERAL_CPUS && !vetted && UNLIKELY(!is_on_running_stack(this_cpu()))))
        return NULL;
    word saved = mask_local();
    struct cpu *cpu = this_cpu();
    struct cache *cache = cache_of(cpu);
    granule start = 0;
    if (LIKELY(cache_is_open_with(cpu, trait, trait)) &&
        (!SEVERAL_CPUS || vetted || is_on_running_stack(cpu)))
        start = cache_pop(cache, cache_list_for(granules, kind));
    if (UNLIKELY(!start)) {
        unmask_local(saved);
        return NULL;
    }
    RELEASE(cache->reused, cache->reused + granules);
    count_spare_byte_masked(cpu, size, granules);
    if (kind != CONSERVATIVE || SEVERAL_CPUS)
        break_seal(start);
    void *object = as_address(address_of(start));
    unmask_local(saved);
    if (kind == CONSERVATIVE)
        lull_zero_granules(object, granules);
    return object;
}

#define cache_take(granules, kind, vetted) cache_take_if(0, SIZE_MAX, granules, kind, vetted)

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
    if (RACED(version != tile_version(start) + tile_version(start + MOST_CACHED_GRANULES)))
        return SIZE_MAX;
    return lowest_bit(later);
}

/* For a granule that could be in the window. False leaves it to the slow path, as anything in doubt
 * is. Needs this CPU masked. */
__attribute__((always_inline)) static inline bool cache_put_at(struct cache *cache,
                                                               const struct row *row, granule start)
{
    const unsigned place = start % ROW_GRANULES;
    const word scan = ACQUIRE(row->kind_scan);
    if (UNLIKELY(!((ACQUIRE(row->kind_exact) ^ scan) >> place & 1)))
        return false;
    const size_t beyond = cacheable_length(row, start);
    if (UNLIKELY(beyond >= MOST_CACHED_GRANULES || cache_is_full(cache) || is_sealed(start)))
        return false;
    cache_push(cache, beyond + (scan >> place & 1) * MOST_CACHED_GRANULES, start, beyond + 1);
    return true;
}

/* Frees an object that lies in the window; or returns false, also without that `trait`, or if a
 * space may own some of the window. Anywhere. */
__attribute__((always_inline)) static inline bool cache_put_if(unsigned trait, const void *address)
{
    if (is_reentered())
        return false;
    /* Rotated, so that an address inside a granule lies in no window. */
    const granule start = granule_of((word)address) | (word)address << (WORD_BITS - GRANULE_SHIFT);
    word saved = mask_local();
    struct cpu *cpu = this_cpu();
    struct cache *cache = cache_of(cpu);
    if (UNLIKELY(!cache_is_open_with(cpu, TRAIT_SEES_FREES | TRAIT_HAS_SPACES | trait, trait) ||
                 start - cache->low >= cache->span ||
                 !cache_put_at(cache, (const struct row *)cache->row_bias + start / ROW_GRANULES,
                               start))) {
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
