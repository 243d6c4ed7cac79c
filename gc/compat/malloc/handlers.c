#include "handlers.h"
#include "../../features/deferred_free.h"
#include "../../plan/incremental/cache.h"
#include "../../plan/incremental/pacer.h"
#include "../../plan/incremental/run.h"
#include "../../plan/plan.h"
#include "../../sync/context.h"
#include "../../trace/object.h"
#include <lull/reserve.h>

enum {
    /* Handlers cannot collect, so threads do before less than this part of the pool is free. */
    HANDLERS_SHARE = 16,
    MOST_RESERVE_BYTES = 4096
};

static SHARED bool handlers_allocate;
static SHARED bool has_reserve;

#ifndef LULL_SMP
/* From before main, as a handler may call malloc while a thread is in some other call of Lull's. */
__attribute__((constructor)) static void want_lock(void)
{
    lull_cpu.handlers_want_lock = true;
}
#else
#define want_lock() ((void)0)
#endif

void lull_malloc_reset_handlers(void)
{
    want_lock();
    lull_deferred_frees_start(NULL);
    handlers_allocate = has_reserve = false;
}

/* The mask keeps a more urgent handler from finding the lock taken. */
bool lull_malloc_with_lock(void (*body)(void *arg), void *arg)
{
    bool in_handler = lull_port_in_handler();
    if (!may_lock() || (in_handler && SEVERAL_CPUS))
        return false;
    if (!in_handler) {
        lull_lock();
        body(arg);
        lull_unlock();
        return true;
    }
    word saved = lull_port_mask();
    bool has_lock = lull_lock_if_free();
    if (has_lock) {
        body(arg);
        lull_unlock_masked();
    }
    lull_port_unmask(saved);
    return has_lock;
}

static void free_all_waiting(void *unused)
{
    (void)unused;
    lull_free_all_waiting();
}

static void free_now(void *block)
{
    if (lull_report(lull_plan_free(block)) == LULL_OK && !any_has_trait(TRAIT_SEES_FREES))
        lull_cache_open();
}

void lull_malloc_free_soon(void *block)
{
    struct object object;
    if (!lull_malloc_with_lock(free_now, block) &&
        lull_report(lull_object_find_held(block, &object)) == LULL_OK)
        lull_free_later(block, 0);
}

/* It sweeps if it must, as that needs no roots. */
static void take_for_handler(void *arg)
{
    struct request *request = arg;
    struct run run;
    run_init(&run, lull_job_sweep, LULL_BY_ALLOCATION);
    free_all_waiting(NULL);
    while (!lull_take_fully(request) && lull_cycle.phase == LULL_SWEEPING)
        lull_pause(&run);
    if (!request->block && lull_cached_granules()) {
        lull_cache_close();
        lull_take_fully(request);
    }
    granule start = granule_of((word)request->block);
    if (start && request->granules > TILE_GRANULES)
        lull_block_index_inside(lull_bank_of(start), start, start, start + request->granules);
    lull_pacer_charge();
    want_idle_time();
}

bool lull_malloc_serve_handler(struct extension *self, void *request)
{
    (void)self;
    handlers_allocate = true;
    return lull_malloc_with_lock(take_for_handler, request) && ((struct request *)request)->block;
}

static bool is_short_for_handlers(void)
{
    size_t share = lull_pool.capacity / HANDLERS_SHARE;
    return handlers_allocate && lull_pool.free < share && lull_pacer.headroom > 2 * share &&
           !lull_cycle.inhibitions;
}

static void check_share(void *is_short)
{
    *(bool *)is_short = is_short_for_handlers();
}

bool lull_malloc_relieve_handlers(struct extension *self, void *run)
{
    (void)self;
    return is_short_for_handlers() && lull_relieve_handlers(run, false);
}

void lull_malloc_provide_for_handlers(void)
{
    if (SEVERAL_CPUS && !has_reserve &&
        !(lull_cycle.config.promises & LULL_HANDLERS_CALL_NO_MALLOC)) {
        has_reserve = true;
        lull_reserve_for_handlers(
            min_of(lull_pool.capacity * GRANULE_BYTES / HANDLERS_SHARE, MOST_RESERVE_BYTES));
        lull_take_error(); /* the program may have made one */
    }
    if (lull_frees_are_waiting())
        lull_malloc_with_lock(free_all_waiting, NULL);
    bool is_short = false;
    if (handlers_allocate && lull_malloc_with_lock(check_share, &is_short) && is_short)
        lull_collect();
}
