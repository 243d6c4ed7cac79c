#include "cache.h"

#ifndef LULL_SMP
struct cache lull_cache;
#endif
SHARED size_t lull_cache_limit;

NOINLINE bool lull_cache_put_in_later_bank(struct cache *cache, granule start)
{
    const struct bank *bank = lull_bank_of(start);
    return bank && cache_put_in(cache, bank, start);
}

bool lull_cache_put(const void *address)
{
    return cache_put_if(0, address);
}

/* The list's own CPU may be changing it, so each link is checked before it is followed. */
static bool list_has(granule at, granule start)
{
    for (size_t left = lull_cache_limit; left && at != start; left--) {
        if (!lull_bank_of(at) || !is_sealed(at))
            return false;
        at = read_conservatively((const any_word *)address_of(at));
    }
    return at == start;
}

/* A program's own data may look like a seal, so only the lists can tell. */
bool lull_is_cached(const struct bank *bank, granule start)
{
    if (!any_has_trait(TRAIT_HAS_CACHE) || !is_sealed(start))
        return false;
    size_t granules = block_end(bank, start) - start;
    size_t list = cache_list_for(granules, block_kind(bank, start));
    for (struct cpu *cpu = first_cpu(); cpu && list < CACHED_PAGES; cpu = next_cpu(cpu)) {
        if (list_has(ACQUIRE(cache_of(cpu)->first[list]), start))
            return true;
    }
    return false;
}

size_t lull_cached_granules(void)
{
    size_t granules = 0;
    for (struct cpu *cpu = first_cpu(); cpu && any_has_trait(TRAIT_HAS_CACHE); cpu = next_cpu(cpu))
        granules += ACQUIRE(cache_of(cpu)->granules);
    return granules;
}
