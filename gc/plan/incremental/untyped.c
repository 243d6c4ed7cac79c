/* The way to a conservative or pointer-free object: the cache, the buffer, a listed block, and then
 * the general path. Each step is a function of its own, so that none pays for the next one's frame.
 */
#include "../../heap/cache.h"
#include "../../trace/types.h"
#include "../plan.h"
#include "allocate.h"
#include "run.h"

NOINLINE static void *allocate_slowly(size_t size, enum kind kind)
{
    struct request request;
    request_init(&request, granules_for(size), kind);
    return FENCED(lull_allocate_untyped(&request), size);
}

static inline bool is_short(size_t size)
{
    return size - 1 < (size_t)(TILE_GRANULES - 2) * GRANULE_BYTES;
}

NOINLINE static void *allocate_quickly(size_t size, enum kind kind)
{
    if (!is_short(size))
        return NULL;
    size_t granules = granule_of(size + lull_gate.rounding);
    void *object = try_buffer(&lull_buffer, granules, kind, false);
    if (!object && lock_to_take_quickly()) {
        object = take_quickly(granules, kind);
        lull_unlock();
    }
    if (object && kind == CONSERVATIVE)
        zero_pairs(object, granules * GRANULE_BYTES);
    return FENCED(as_address(object), size);
}

static ALWAYS_INLINE void *allocate_uncached(size_t size, enum kind kind)
{
    count_spare_byte(size);
    if (FAVOUR_SPEED && UNLIKELY(is_in_a_handler()))
        return lull_allocate_for_handler(size, kind);
    void *object = allocate_quickly(size, kind);
    return object ? object : allocate_slowly(size, kind);
}

NOINLINE static void *allocate_with_the_lock(size_t size, enum kind kind)
{
    return allocate_uncached(size, kind);
}

/* Whether lull_pacer_charge would only count so many granules. */
static inline bool is_free_of_charge(size_t granules)
{
    const size_t free = lull_pool.free - granules; /* if that wraps, there is no such block */
    return !lull_pacer.idle_work && !assist_is_owed() && free >= lull_pacer.force_below &&
           (!(lull_cycle.config.strict | lull_types.last) || free >= lull_pacer.assist_below);
}

/* On one CPU the mask keeps others from the lock, and costs less than the port's hold. */
static inline bool may_take_masked(size_t granules)
{
    return !this_cpu()->locked && !any_has_trait(TRAIT_SEES_ALLOCATIONS) &&
           is_free_of_charge(granules);
}

/* For a thread. */
__attribute__((always_inline)) static inline void *take_masked(size_t size, enum kind kind)
{
    const size_t granules = granule_of(size + lull_gate.rounding);
    void *object = NULL;
    word saved = mask();
    if (UNLIKELY(buffer_serves(&lull_buffer, granules))) {
        object = buffer_allocate(&lull_buffer, granules, kind);
    } else if (LIKELY(may_take_masked(granules)) && (object = take_listed(granules, kind))) {
        pacer_count_free_of_charge(granules);
    }
    if (LIKELY(object))
        count_spare_byte_masked(this_cpu(), size, granules);
    unmask(saved);
    if (LIKELY(object) && kind == CONSERVATIVE)
        zero_pairs(object, granules * GRANULE_BYTES);
    return as_address(object);
}

NOINLINE static void *take_masked_again(size_t size, enum kind kind)
{
    return take_masked(size, kind);
}

/* The buffer needs no more than that while it works its way down a long free block. */
static inline void *extend_buffer_and_take(size_t size, enum kind kind)
{
    const size_t granules = granule_of(size + lull_gate.rounding);
    if (!lull_buffer.room || !lock_to_take_quickly())
        return NULL;
    void *object = NULL;
    if (lull_buffer_extend(granules)) {
        word saved = mask();
        if ((object = buffer_allocate(&lull_buffer, granules, kind)))
            count_spare_byte_masked(this_cpu(), size, granules);
        unmask(saved);
        lull_pacer_charge();
    }
    lull_unlock();
    if (object && kind == CONSERVATIVE)
        zero_pairs(object, granules * GRANULE_BYTES);
    return as_address(object);
}

/* That and a lazy sweep are the commonest reasons for a miss, and need none of the general path. */
NOINLINE static void *allocate_after_miss(size_t size, enum kind kind)
{
    void *object = extend_buffer_and_take(size, kind);
    while (!object && lull_cycle.phase == LULL_SWEEPING && may_lock() && !lull_assists_help() &&
           !any_has_trait(TRAIT_SEES_ALLOCATIONS) && has_no_short_block(granules_for(size))) {
        lull_run_job(lull_job_sweep, LULL_BY_ALLOCATION, false);
        object = take_masked_again(size, kind);
    }
    return object ? object : allocate_with_the_lock(size, kind);
}

__attribute__((always_inline)) static inline void *allocate_masked(size_t size, enum kind kind)
{
    if (UNLIKELY(lull_port_in_handler()))
        return allocate_with_the_lock(size, kind);
    void *object = take_masked(size, kind);
    return LIKELY(object) ? object : allocate_after_miss(size, kind);
}

NOINLINE static void *allocate_plain_masked(size_t size)
{
    return allocate_masked(size, CONSERVATIVE);
}

NOINLINE static void *allocate_data_masked(size_t size)
{
    return allocate_masked(size, POINTER_FREE);
}

__attribute__((always_inline)) static inline void *allocate_of_kind(size_t size, enum kind kind)
{
    if (!SEVERAL_CPUS && UNLIKELY(is_reentered() || !is_on_running_stack(this_cpu())))
        return allocate_with_the_lock(size, kind);
    if (any_has_trait(TRAIT_CACHE_IS_OPEN) && size - 1 < MOST_CACHED_BYTES) {
        void *object = cache_take(granule_of(size + lull_gate.rounding), kind,
                                  SEVERAL_CPUS ? ANY_USER : VETTED_USER,
                                  size % GRANULE_BYTES == 0 && spare_bytes());
        if (LIKELY(object))
            return object;
    }
    if (SEVERAL_CPUS || UNLIKELY(!is_short(size)))
        return allocate_with_the_lock(size, kind);
    return kind == CONSERVATIVE ? allocate_plain_masked(size) : allocate_data_masked(size);
}

NOINLINE static void *take_from_cache(size_t size, enum kind kind)
{
    if (!any_has_trait(TRAIT_CACHE_IS_OPEN) || size - 1 >= MOST_CACHED_BYTES)
        return NULL;
    return cache_take(granule_of(size + lull_gate.rounding), kind, ANY_USER,
                      size % GRANULE_BYTES == 0 && spare_bytes());
}

/* The first way is for small CPUs and their stacks: some have no tail calls either. */
void *lull_plan_allocate(size_t size, enum kind kind)
{
    if (!TAKES_LISTED) {
        void *object = FAVOUR_SPEED ? take_from_cache(size, kind) : NULL;
        return object ? object : allocate_uncached(size, kind);
    }
    return kind == CONSERVATIVE ? allocate_of_kind(size, CONSERVATIVE)
                                : allocate_of_kind(size, POINTER_FREE);
}
