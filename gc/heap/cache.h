/* Each CPU's cache of short objects and single pages that were freed by hand.
 *
 * To the side table a cached block is still what it was, so it goes in and out with no write there,
 * no lock and no atomic instruction: masking this CPU is enough. Its colour stays right for as long
 * as no cycle marks, so the plan closes the caches for that, and empties them. */
#ifndef LULL_HEAP_CACHE_H
#define LULL_HEAP_CACHE_H

#include "buffer.h"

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

/* The most granules that one may hold. */
extern SHARED size_t lull_cache_limit;

static inline struct cached *cached_at(granule start)
{
    return address_of(start);
}

READS_ANYTHING static inline bool is_sealed(granule start)
{
    const any_word *words = address_of(start);
    return read_conservatively(words + 1) == ~(start + read_conservatively(words));
}

static inline size_t cache_list_for(size_t granules, enum kind kind)
{
    return 2 * (granules - 1) + (kind == CONSERVATIVE);
}

/* These two need what the lists do. */
__attribute__((always_inline)) static inline void cache_push(struct cache *cache, size_t list,
                                                             granule start, size_t granules)
{
    granule next = cache->first[list];
    RELEASE(cached_at(start)->next, next);
    RELEASE(cached_at(start)->seal, ~(start + next));
    RELEASE(cache->first[list], start);
    RELEASE(cache->granules, cache->granules + granules);
}

/* 0 if there is none. A damaged block ends its list, and the collector gets the rest. */
__attribute__((always_inline)) static inline granule cache_pop(struct cache *cache, size_t list,
                                                               size_t granules)
{
    granule start = cache->first[list];
    if (!start)
        return 0;
    if (UNLIKELY(!is_sealed(start))) {
        RELEASE(cache->first[list], 0);
        return 0;
    }
    RELEASE(cache->first[list], cached_at(start)->next);
    RELEASE(cached_at(start)->seal, 0);
    RELEASE(cache->granules, cache->granules - granules);
    return start;
}

/* Whether it is, with just the `wanted` ones of some further traits. With this CPU masked. A
 * callback's calls must be refused, which the slow paths do. */
__attribute__((always_inline)) static inline bool
cache_is_open_with(const struct cpu *cpu, unsigned traits, unsigned wanted)
{
    return (lull_extensions.traits & (TRAIT_CACHE_IS_OPEN | traits)) ==
               (TRAIT_CACHE_IS_OPEN | wanted) &&
           !cpu->locked && (!SEVERAL_CPUS || cpu->joined);
}

static inline bool cache_is_open(const struct cpu *cpu)
{
    return cache_is_open_with(cpu, 0, 0);
}

/* An object of at most MOST_CACHED_GRANULES, ready for use; or NULL, also without that `trait`. It
 * counts the spare byte for a `size` that is not 0. Anywhere, but a caller that has not been
 * `vetted` must be the running mutator. */
__attribute__((always_inline)) static inline void *
cache_take_if(unsigned trait, size_t size, size_t granules, enum kind kind, bool vetted)
{
    if (is_reentered())
        return NULL;
    word saved = mask_local();
    struct cpu *cpu = this_cpu();
    granule start = cache_is_open_with(cpu, trait, trait) && (vetted || is_on_running_stack(cpu))
                        ? cache_pop(cache_of(cpu), cache_list_for(granules, kind), granules)
                        : 0;
    if (UNLIKELY(!start)) {
        unmask_local(saved);
        return NULL;
    }
    RELEASE(cache_of(cpu)->reused, cache_of(cpu)->reused + granules);
    if (size == (granules - 1) * GRANULE_BYTES && size)
        RELEASE(spare_granules_of(cpu), spare_granules_of(cpu) + 1);
    void *object = as_address(address_of(start));
    unmask_local(saved);
    if (kind == CONSERVATIVE)
        zero_pairs(object, granules * GRANULE_BYTES);
    return object;
}

#define cache_take(granules, kind, vetted) cache_take_if(0, 0, granules, kind, vetted)

/* The length of the block at `start`, if it is at most MOST_CACHED_GRANULES; otherwise more. Needs
 * this CPU masked, but no tile's lock. */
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
    return lowest_bit(later) + 1;
}

/* False leaves it to the slow path, as anything in doubt is. Needs this CPU masked. */
__attribute__((always_inline)) static inline bool
cache_put_in(struct cache *cache, const struct bank *bank, granule start)
{
    const struct row *row = row_of(bank, start);
    const unsigned place = start % ROW_GRANULES;
    const word conservative = ACQUIRE(row->kind_scan) >> place;
    if (!((ACQUIRE(row->kind_exact) >> place ^ conservative) & 1) || bank->use ||
        UNLIKELY(any_has_trait(TRAIT_HAS_SPACES) && ACQUIRE(*owner_of(bank, start))) ||
        UNLIKELY(start >= ACQUIRE(bank->swept) && !(row_marks(row) >> place & 1)))
        return false;
    const size_t granules = cacheable_length(row, start);
    if (granules > MOST_CACHED_GRANULES || cache->granules > lull_cache_limit || is_sealed(start))
        return false;
    cache_push(cache, 2 * (granules - 1) + (conservative & 1), start, granules);
    return true;
}

bool lull_cache_put_in_later_bank(struct cache *cache, granule start);

/* Frees an object into the cache; or returns false, also without that `trait`. Anywhere. */
__attribute__((always_inline)) static inline bool cache_put_if(unsigned trait, const void *address)
{
    if ((word)address % GRANULE_BYTES || is_reentered())
        return false;
    const granule start = granule_of((word)address);
    bool put = false;
    word saved = mask_local();
    struct cpu *cpu = this_cpu();
    if (cache_is_open_with(cpu, TRAIT_SEES_FREES | trait, trait)) {
        const struct bank *first = lull_pool.banks;
        put = LIKELY(bank_has(first, start)) ? cache_put_in(cache_of(cpu), first, start)
                                             : lull_cache_put_in_later_bank(cache_of(cpu), start);
    }
    unmask_local(saved);
    return put;
}
bool lull_cache_put(const void *address);

/* Whether an object is in any CPU's cache. Anywhere, on block_end's terms. */
bool lull_is_cached(const struct bank *bank, granule start);

/* In all caches. Needs the lock. */
size_t lull_cached_granules(void);

#endif
