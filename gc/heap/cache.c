#include "cache.h"

#ifndef LULL_SMP
struct cache lull_cache;
#endif

static void aim_window(struct cache *cache, const struct bank *bank, granule start)
{
    struct extent side =
        touched_side(bank, start < ACQUIRE(bank->untouched.end) ? LARGE_SIDE : SMALL_SIDE);
    side.end = min_of(side.end, ACQUIRE(bank->swept));
    if (side.start < side.end && traits_allow_a_window()) {
        cache->low = side.start;
        cache->span = length_of(side);
        cache->malloc_span = any_has_trait(TRAIT_MALLOC_FREES) && spare_bytes() ? cache->span : 0;
        cache->row_bias = bank->row_bias;
    }
}

/* Ahead of the sweep, a white object is garbage that a dangling pointer names. */
static bool put_in_bank(struct cache *cache, const struct bank *bank, granule start)
{
    const struct row *row = row_of(bank, start);
    if (bank->use || owner_of(bank, start) != POOL_OWNER ||
        (start >= ACQUIRE(bank->swept) && !(row_marks(row) & bit_of(start))) ||
        !cache_put_at(cache, row, start, false))
        return false;
    aim_window(cache, bank, start);
    return true;
}

bool lull_cache_put(const void *address)
{
    if ((word)address % GRANULE_BYTES || is_reentered() || !any_has_trait(TRAIT_CACHE_IS_OPEN))
        return false;
    const granule start = granule_of((word)address);
    word saved = mask_local();
    struct cpu *cpu = this_cpu();
    const struct bank *bank =
        cache_is_open(cpu) && !any_has_trait(TRAIT_SEES_FREES) ? bank_of(start) : NULL;
    bool put = bank && put_in_bank(cache_of(cpu), bank, start);
    unmask_local(saved);
    return put;
}

/* The list's own CPU may be changing it, so each link is checked before it is followed. */
static bool list_has(granule at, granule start)
{
    for (size_t left = MOST_CACHED + 1; left && at != start; left--) {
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
    for (struct cpu *cpu = first_cpu(); cpu && granules <= MOST_CACHED_GRANULES;
         cpu = next_cpu(cpu)) {
        if (list_has(ACQUIRE(cache_of(cpu)->first[list]), start))
            return true;
    }
    return false;
}

size_t lull_cached_granules(void)
{
    size_t granules = 0;
    for (struct cpu *cpu = first_cpu(); cpu && any_has_trait(TRAIT_HAS_CACHE); cpu = next_cpu(cpu))
        granules += granules_in_cache(cache_of(cpu));
    return granules;
}
