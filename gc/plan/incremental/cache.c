/* A cached block is white and unreachable once marking begins, so the caches close for that. The
 * first root scan empties them: by then each CPU has seen that they are closed. */
#include "cache.h"
#include "../../trace/object.h"
#include "cycle.h"
#include "world.h"

enum {
    CACHE_SHARE = 32, /* of the pool, for each CPU */
    EVICTION_WORK = 40,
    EVICTIONS_FOR_A_REQUEST = 8
};

static struct {
    struct extension extension;
    void (*release_page)(granule page);
    size_t victim; /* the list that gives way when a cache is full */
} caches;

static bool evict_from(struct cache *cache, size_t list)
{
    size_t granules = list == CACHED_PAGES ? granule_of(lull_cycle.config.page_size)
                                           : list % MOST_CACHED_GRANULES + 1;
    word saved = mask_local();
    granule start = cache_pop(cache, list);
    if (start) {
        break_seal(start);
        RELEASE(cache->filled, cache->filled - granules);
    }
    unmask_local(saved);
    if (start && list == CACHED_PAGES) {
        caches.release_page(start);
    } else if (start) {
        struct bank *bank = lull_bank_of(start);
        lull_forget_object(bank, start);
        lull_release(bank, start);
    }
    return start;
}

/* What is still counted when all lists are empty was in one that was damaged. */
static void forget_lost(struct cache *cache)
{
    word saved = mask_local();
    word any = 0;
    for (size_t list = 0; list < CACHE_LISTS; list++)
        any |= cache->first[list];
    if (!any)
        RELEASE(cache->filled, cache->filled - granules_in_cache(cache));
    unmask_local(saved);
}

/* False if it is empty. The lists take turns, so that sizes that are no longer asked for leave. */
static bool evict_one(struct cache *cache)
{
    if (!granules_in_cache(cache))
        return false;
    for (size_t tries = 0; tries < CACHE_LISTS; tries++) {
        caches.victim = caches.victim ? caches.victim - 1 : CACHE_LISTS - 1;
        if (ACQUIRE(cache->first[caches.victim]) && evict_from(cache, caches.victim))
            return true;
    }
    forget_lost(cache);
    return false;
}

bool lull_cache_evict_like(const struct bank *bank, granule start)
{
    size_t list = cache_list_for(block_end(bank, start) - start, block_kind(bank, start));
    return evict_from(cache_of(this_cpu()), list);
}

static bool evict_anywhere(void)
{
    struct cpu *cpu = first_cpu();
    while (cpu && !evict_one(cache_of(cpu)))
        cpu = next_cpu(cpu);
    return cpu;
}

static bool close_caches(struct extension *self, void *event)
{
    (void)event;
    if (self->traits & TRAIT_CACHE_IS_OPEN)
        lull_set_trait(self, TRAIT_CACHE_IS_OPEN, false);
    return false;
}

static bool empty_caches(struct extension *self, void *event)
{
    (void)self;
    (void)event;
    bool evicted = evict_anywhere();
    lull_marker.work += evicted ? EVICTION_WORK : 0;
    return !evicted;
}

static bool flush_own_cache(struct extension *self, void *request)
{
    (void)self;
    size_t left = request ? EVICTIONS_FOR_A_REQUEST : SIZE_MAX;
    while (left-- && evict_one(cache_of(this_cpu())))
        continue;
    return false;
}

static bool refuse_cached(struct extension *self, void *event)
{
    (void)self;
    struct release *release = event;
    if (!lull_is_cached(release->object.bank, release->object.start))
        return false;
    release->status = LULL_NOT_ALLOCATED;
    return true;
}

static const struct extension_ops cache_ops = {
    .name = "cache",
    .rank = RANK_FIRST,
    .traits = TRAIT_HAS_CACHE,
    .on = {[HOOK_CYCLE_BEGINS] = close_caches,
           [HOOK_SCAN_ROOTS] = empty_caches,
           [HOOK_FLUSH] = flush_own_cache,
           [HOOK_MAY_FREE] = refuse_cached,
           [HOOK_FREE] = refuse_cached},
};

/* While it is closed. */
static void reset_cache(struct cache *cache, size_t limit)
{
    cache->span = cache->malloc_span = 0;
    RELEASE(cache->filled, cache->filled + cache->limit - limit);
    cache->limit = limit;
}

void lull_cache_open(void)
{
    ASSERT_LOCKED();
    if (DEBUG_BUILD || lull_pool.unbuffered || lull_cycle.phase == LULL_MARKING ||
        lull_cycle.phase == LULL_CLEARING)
        return;
    struct cache *own = cache_of(this_cpu());
    if (any_has_trait(TRAIT_CACHE_IS_OPEN)) {
        if (cache_is_full(own))
            evict_one(own);
        return;
    }
    if (!is_extended_by(&caches.extension)) {
        zero_words(own, sizeof *own); /* on one CPU it is static, and may be from an earlier heap */
        caches.victim = 0;
        lull_extend(&caches.extension, &cache_ops, 0);
    }
    const size_t limit = min_of(lull_pool.capacity / CACHE_SHARE, MOST_CACHED);
    for (struct cpu *cpu = first_cpu(); cpu; cpu = next_cpu(cpu))
        reset_cache(cache_of(cpu), limit);
    lull_set_trait(&caches.extension, TRAIT_CACHE_IS_OPEN, true);
}

void lull_cache_takes_pages(void (*release)(granule page))
{
    caches.release_page = release;
}

void lull_cache_close(void)
{
    if (!is_extended_by(&caches.extension))
        return;
    close_caches(&caches.extension, NULL);
    lull_world_synchronize(); /* a CPU that is stopped still runs handlers */
    lull_world_synchronize(); /* a stopped CPU's handler may be in its cache */
    while (evict_anywhere())
        continue;
}
