/* The way to a conservative or pointer-free object: the cache, the buffer, a listed block, and then
 * the general path. Each step is a function of its own, so that none pays for the next one's frame.
 */
#include "../../heap/cache.h"
#include "../../trace/types.h"
#include "../plan.h"
#include "allocate.h"
#include "run.h"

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
    if (FAVOUR_SPEED && object && kind == CONSERVATIVE)
        pacer_note_plain_object();
    if (object && kind == CONSERVATIVE)
        zero_pairs(object, granules * GRANULE_BYTES);
    return FENCED(as_address(object), size);
}

NOINLINE static void *take_from_cache(size_t size, enum kind kind)
{
    if (!any_has_trait(TRAIT_CACHE_IS_OPEN) || size - 1 >= MOST_CACHED_BYTES)
        return NULL;
    return cache_take(granule_of(size + lull_gate.rounding), kind, ANY_USER,
                      size % GRANULE_BYTES == 0 && spare_bytes());
}

/* Without an optimiser, every allocation comes here first. */
void lull_plan_allocate_entered(void *words, const void *sp)
{
    const size_t size = argument(words, 0);
    const enum kind kind = (enum kind)argument(words, 1);
    struct request request;
    request_init(&request, granules_for(size), kind);
    request.sp = sp;
    void *object = OPTIMISED ? NULL : take_from_cache(size, kind);
    if (!OPTIMISED && !object) {
        count_spare_byte(size);
        object = is_in_a_handler() ? NULL : allocate_quickly(size, kind);
    }
    leave_with_block(words, &request,
                     object ? object : FENCED(lull_allocate_untyped(&request), size));
}

static ALWAYS_INLINE void *allocate_uncached(size_t size, enum kind kind)
{
    if (!OPTIMISED)
        return ENTER(lull_plan_allocate_entered, size, kind, 0);
    if (FAVOUR_SPEED || size % GRANULE_BYTES == 0)
        account(ASKED_FOR, size);
    if (FAVOUR_SPEED && UNLIKELY(is_in_a_handler()))
        return lull_allocate_for_handler(size, kind);
    void *object = allocate_quickly(size, kind);
    return object ? object : ENTER(lull_plan_allocate_entered, size, kind, 0);
}

NOINLINE static void *allocate_with_the_lock(size_t size, enum kind kind)
{
    return allocate_uncached(size, kind);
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
        pacer_charge_quickly(granules);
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

static inline void *take_by_extending(size_t size, enum kind kind)
{
    const size_t granules = granule_of(size + lull_gate.rounding);
    if (!lull_buffer.room || !lock_to_take_quickly())
        return NULL;
    void *object = extend_buffer_and_take(granules, kind);
    if (object) {
        lull_pool.last_asked = granules;
        lull_pacer_charge();
    }
    lull_unlock();
    if (!object)
        return NULL;
    count_spare_byte(size);
    if (kind == CONSERVATIVE)
        zero_pairs(object, granules * GRANULE_BYTES);
    return as_address(object);
}

/* A short buffer and a lazy sweep are the commonest reasons for a miss, and need none of the
 * general path. */
NOINLINE static void *allocate_after_miss(size_t size, enum kind kind)
{
    void *object = take_by_extending(size, kind);
    while (!object && lull_cycle.phase == LULL_SWEEPING && may_lock() && !pauses_come_first() &&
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
    pacer_note_plain_object();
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
