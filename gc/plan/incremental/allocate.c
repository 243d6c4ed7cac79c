/* What an allocation does when its buffer cannot serve it, mildest first. */
#include "allocate.h"
#include "../../base/debug.h"
#include "../../heap/cache.h"
#include "../../trace/extension.h"
#include "../../trace/object.h"
#include "../plan.h"
#include "with_settings.h"

enum {
    QUICKLY_ZEROED = 32 /* granules, for which the shorter loop matters in a handler */
};

/* Whether a collection should come before the pool's second pass. Not where assists have one under
 * way in time, nor more often than idle time would collect. */
static bool is_worth_sparing(const struct request *request)
{
    return !pauses_come_first() && !lull_cycle.inhibitions &&
           (is_reclaiming() ||
            (!request->collected &&
             lull_pool.free + lull_pacer.worthwhile < lull_pacer.headroom + request->granules));
}

static void flush_for(struct request *request)
{
    size_t free = lull_pool.free;
    call_hooks(HOOK_FLUSH, request);
    if (lull_pool.free > free)
        request->why = LULL_OK;
}

/* Tries what is free, then what the sweep has still to find, a bounded step at a time. That looks
 * at the first block of each list. The rest are searched where a collection is the last resort; and
 * for an aligned request, as whether a block fits that is a matter of luck. */
static bool take_or_sweep(struct request *request)
{
    for (;;) {
        if (!request->locked)
            lull_lock();
        const size_t began = begin_search();
        request->sparing = is_worth_sparing(request);
        bool taken = lull_take(request);
        if (taken)
            lull_pacer_charge();
        else if (!is_reclaiming() && request->why != LULL_OK)
            flush_for(request);
        end_search(began);
        bool unswept = is_reclaiming();
        unlock_if(!request->locked);

        if (taken || request->why == LULL_TOO_LARGE)
            return taken;
        if (request->why == LULL_OK)
            continue;
        if (unswept)
            lull_run_for(request, lull_job_sweep, LULL_BY_ALLOCATION);
        else if ((request->alignment > 1 || !request->sparing) && !request->thorough)
            request->thorough = true;
        else
            return false;
    }
}

static INLINE_IF_FAST bool run_and_take(struct request *request, job *each_pause)
{
    request->collected = true;
    request->thorough = false;
    lull_status status = lull_run_for(request, each_pause, LULL_BY_EXHAUSTION);
    bool taken = take_or_sweep(request);
    if (status != LULL_OK)
        request->why = status;
    return taken;
}

/* A cycle that was already under way keeps whatever died since it began, and other mutators may
 * have taken the room that it made. Either way a full collection may help, and that one holds them
 * off.
 */
static bool collect_and_take(struct request *request)
{
    size_t charges = ACQUIRE(lull_pacer.charges);
    bool old_marks = SEVERAL_CPUS || lull_cycle.phase != LULL_RESTING;
    if (run_and_take(request, lull_job_finish_marking))
        return true;
    if (request->why == LULL_INHIBITED || request->why == LULL_BAD_STACK ||
        (!old_marks && !lull_pacer.spared && ACQUIRE(lull_pacer.charges) == charges))
        return false;
    lull_lock();
    account_for(COLLECTED_FULLY);
    request->locked = true;
    bool taken = run_and_take(request, lull_job_collect);
    request->locked = false;
    lull_unlock();
    return taken;
}

/* The general path would add to the wait, and shut the parallel markers out a second time. */
NOINLINE_FOR_SPEED static bool take_after_assist(struct request *request)
{
    if (request->buffer != &lull_buffer || request->take != lull_take_from_pool || request->only ||
        request->granules >= TILE_GRANULES)
        return false;
    if (!SEVERAL_CPUS && TAKES_LISTED) {
        word saved = mask();
        if (may_take_masked(request->granules) &&
            (request->block = take_listed(request->granules, request->kind)))
            pacer_charge_quickly(request->granules);
        unmask(saved);
        if (request->block)
            return true;
    }
    lull_lock_to_allocate();
    request->block = take_quickly(request->granules, request->kind);
    lull_unlock();
    return request->block;
}

static bool is_unscouted(void)
{
    return !(lull_roots.scan.cycle | lull_pool.blacklist);
}

/* Until the first cycle there is no blacklist, so the first long object has the static ranges
 * looked through, a piece at a time. */
NOINLINE static void scout_ranges(void)
{
    struct marker *marker = &lull_marker;
    for (bool done = false; !done; lull_unlock()) {
        lull_lock();
        done = !is_unscouted();
        if (done)
            continue;
        if (lull_roots.scan.stage != STAGE_RANGES)
            lull_root_scan_enter(STAGE_RANGES);
        lull_marker_begin_slice(marker, 0);
        if (lull_ranges_scan())
            pool_complete_blacklist();
        while (marker->top != marker->bottom)
            lull_blacklist(*--marker->top);
    }
}

static void escalate(struct request *request)
{
    request->stack_use = USED_TO_TAKE;
    if (call_hooks(HOOK_ALLOCATE, request))
        return;

    if (minds_blacklist(request))
        scout_ranges();
    if (assist_may_be_owed()) {
        lull_run_for(request, lull_job_assist, LULL_BY_ALLOCATION);
        if ((SEVERAL_CPUS ? lull_marking : FAVOUR_SPEED) && take_after_assist(request))
            return;
    }

    while (!take_or_sweep(request)) {
        if (request->why != LULL_TOO_LARGE &&
            (collect_and_take(request) || call_hooks(HOOK_EXHAUSTED, request)))
            return;
        account_for(RAN_OUT);
        if (!lull_ask_program(request)) {
            account_for(FAILED);
            lull_refuse(request->why);
            return;
        }
    }
}

static inline void *allocate_with_lock(struct request *request)
{
    escalate(request);
    granule start = granule_of((word)request->block);
    if (start && request->granules > TILE_GRANULES && request->kind != NO_OBJECT)
        lull_block_index_inside(lull_bank_of(start), start, start, start + request->granules);
    return request->block;
}

NOINLINE static void *take_cached(struct request *request)
{
    bool fits = request->buffer == &lull_buffer && request->take == lull_take_from_pool;
    return request->block =
               fits ? cache_take(request->granules, request->kind, VETTED_USER, false) : NULL;
}

/* Saves a handler the call and the mask, which would mostly be for nothing. */
static inline bool may_be_cached(const struct request *request)
{
    if (!any_has_trait(TRAIT_CACHE_IS_OPEN) || request->kind == TYPED ||
        request->granules > MOST_CACHED_GRANULES)
        return false;
    return SEVERAL_CPUS ||
           cache_of(this_cpu())->first[cache_list_for(request->granules, request->kind)];
}

static inline void *allocate_from_reserve(struct request *request)
{
    if (FAVOUR_SPEED && may_be_cached(request) && take_cached(request))
        return request->block;
    bool served = INLINE_FOR_SPEED(call_hooks)(HOOK_ALLOCATE_IN_HANDLER, request);
    return served ? request->block : lull_refuse(LULL_RESERVE_EMPTY);
}

__attribute__((always_inline)) static inline void *allocate_in(bool handler,
                                                               struct request *request)
{
    if (!handler && !(FAVOUR_SPEED && is_started() && may_lock()) && lull_check_thread() != LULL_OK)
        return NULL;
    if (!handler && request->kind != NO_OBJECT && request->owner != UNCOLLECTABLE_OWNER &&
        !is_plainly_a_mutator() && lull_check_mutator() != LULL_OK) {
        DEBUG_HOOK(lull_debug_expect_mutator("an allocation"));
        return NULL;
    }
    if (!request->granules)
        return lull_refuse(LULL_TOO_LARGE);
    void *block = request->buffer
                      ? try_buffer(request->buffer, request->granules, request->kind, true)
                      : NULL;
    if (block)
        return request->block = block;
    return opaque(handler) ? allocate_from_reserve(request) : allocate_with_lock(request);
}

/* Apart, so that a thread does not pay for its frame. */
NOINLINE static void *allocate_in_handler(struct request *request)
{
    return allocate_in(true, request);
}

static ALWAYS_INLINE void *serve_handler(struct request *request)
{
    bool misses = request->buffer && !buffer_may_serve(request->buffer, request->granules);
    return misses && request->granules ? allocate_from_reserve(request)
                                       : allocate_in_handler(request);
}

NOINLINE_FOR_SPEED void *lull_allocate_in_handler(struct request *request)
{
    return serve_handler(request);
}

void *lull_allocate(struct request *request)
{
    bool handler = is_in_a_handler();
    if (!FAVOUR_SPEED)
        return allocate_in(handler, request);
    return handler ? lull_allocate_in_handler(request) : allocate_in(false, request);
}

/* A short conservative object has its kind from birth: a scan that meets it before it is zeroed can
 * at worst keep a little garbage for one cycle. A long one could keep much, so it starts as
 * pointer-free. */
static ALWAYS_INLINE void *make_untyped(struct request *request, bool known_handler)
{
    enum kind kind = request->kind;

    if (kind == CONSERVATIVE && !known_handler)
        pacer_note_plain_object();

    if (request->granules >= TILE_GRANULES)
        request->kind = POINTER_FREE;
    void *object = known_handler ? serve_handler(request) : lull_allocate(request);
    if (!object)
        return NULL;
    if (known_handler && kind == CONSERVATIVE && request->granules <= QUICKLY_ZEROED)
        lull_zero_granules(object, request->granules);
    else if (kind == CONSERVATIVE)
        zero_pairs(object, request->granules * GRANULE_BYTES);
    if (kind != request->kind)
        lull_become(object, CONSERVATIVE);
    return request->block; /* read only now, so that it keeps the object alive meanwhile */
}

void *lull_allocate_untyped(struct request *request)
{
    return make_untyped(request, false);
}

void *lull_allocate_for_handler(size_t size, enum kind kind)
{
    struct request request;
    request_init(&request, granules_for(size), kind);
    void *object = FAVOUR_SPEED ? make_untyped(&request, true) : lull_allocate_untyped(&request);
    return FENCED(object, size);
}
