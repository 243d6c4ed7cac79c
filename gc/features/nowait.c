/* The calls that never wait. Each tries this CPU's cache and buffer, then the pool if the lock is
 * free, and then a stock that idle time keeps. */
#include "../plan/incremental/allocate.h"
#include "../plan/incremental/cache.h"
#include "../plan/plan.h"
#include "../trace/object.h"
#include "deferred_free.h"
#include "pages.h"
#include <lull/nowait.h>

enum {
    STOCK_SHARE = 64, /* of the pool, for objects and again for pages, unless the program says */
    MOST_DEFAULT_PAGES = 8,
    MOST_STOCKED_GRANULES = TILE_GRANULES - 1,
    MOST_TOUCHES = 2 /* of the wilderness, in one call */
};

/* The mask covers the buffer and the pages. */
static struct {
    struct extension extension;
    struct lull_buffer buffer;
    granule pages; /* linked through their first words */
    SHARED size_t page_count;

    SHARED size_t wanted_granules;
    SHARED size_t wanted_pages;
    SHARED size_t refused; /* the granules of a request that found no block in the pool, or 0 */
    SHARED bool is_due;
    size_t cycles_seen;
} stock;

static void call_for_stock(void)
{
    stock.is_due = true;
    want_idle_time();
}

/* False if it is full, or there is no room. A request for more says that it has made progress. */
static bool stock_pages(struct request *request)
{
    lull_request_pages(request, 1);
    if (stock.page_count >= stock.wanted_pages || !lull_take(request))
        return request->why == LULL_OK;
    word saved = mask();
    *(any_word *)request->block = stock.pages;
    stock.pages = granule_of((word)request->block);
    stock.page_count++;
    unmask(saved);
    return true;
}

static bool has_room_enough(void)
{
    return !stock.wanted_granules || ACQUIRE(stock.buffer.room) > stock.wanted_granules / 2;
}

static bool stock_room(struct request *request)
{
    request_init(request, stock.wanted_granules, NO_OBJECT);
    granule start = has_room_enough() ? 0 : lull_take_from_pool(request);
    if (start)
        lull_buffer_fill(&stock.buffer, lull_bank_of(start), start, request->granules);
    return start || request->why == LULL_OK;
}

/* Sets up the tables for a request that is too long for the stock, or asks for a cycle. */
static bool prepare_for_refused(struct request *request)
{
    request_init(request, stock.refused, NO_OBJECT);
    if (!request->granules)
        return false;
    granule start = lull_take_from_pool(request);
    if (start)
        lull_release(lull_bank_of(start), start);
    else if (request->why == LULL_OK)
        return true;
    else if (request->why != LULL_TOO_LARGE)
        pacer_request_cycle();
    stock.refused = 0;
    return false;
}

/* One bounded step; false if there is nothing more that it can do. */
static bool restock(void)
{
    struct request request;
    bool more = stock_pages(&request) || stock_room(&request) || prepare_for_refused(&request);
    lull_pacer_charge();
    return more;
}

static bool restock_in_idle(struct extension *self, void *run)
{
    (void)self;
    (void)run;
    if (!stock.is_due)
        return false;
    stock.is_due = false;
    compiler_fence(); /* a handler that draws on it from here on raises the flag again */
    if (restock())
        call_for_stock();
    return true;
}

static bool is_stocked(void)
{
    return stock.page_count >= stock.wanted_pages && has_room_enough();
}

/* It may have been waiting for the memory that a cycle frees. */
static bool ask_to_restock(struct extension *self, void *event)
{
    (void)self;
    (void)event;
    if (stock.is_due || (stock.cycles_seen != lull_cycle.counters.cycles && !is_stocked()))
        call_for_stock();
    stock.cycles_seen = lull_cycle.counters.cycles;
    return false;
}

static void start_stock(void)
{
    static const struct extension_ops ops = {
        .name = "stock",
        .rank = RANK_ROOTS,
        .on = {[HOOK_IDLE] = restock_in_idle, [HOOK_PAUSE_ENDS] = ask_to_restock}};
    if (is_extended_by(&stock.extension))
        return;
    stock.buffer.room = stock.pages = 0;
    stock.page_count = 0;
    stock.wanted_granules = stock.wanted_pages = stock.refused = 0;
    lull_deferred_frees_start(NULL);
    lull_extend(&stock.extension, &ops, 0);
}

/* Masks this CPU and takes the lock, if that is free. */
static bool lock_if_free(word *saved)
{
    if (!is_started() || is_reentered())
        return false;
    *saved = mask_local();
    if (!lull_lock_if_free()) {
        unmask_local(*saved);
        return false;
    }
    start_stock();
    return true;
}

static void unlock_and_unmask(word saved)
{
    lull_unlock_masked();
    unmask_local(saved);
}

static void *take_if_free(struct request *request)
{
    word saved;
    request->block = NULL;
    if (!lock_if_free(&saved))
        return NULL;
    for (unsigned tries = 0; tries <= MOST_TOUCHES; tries++) {
        if (lull_take(request) || request->why != LULL_OK)
            break;
    }
    lull_pacer_charge();
    unlock_and_unmask(saved);
    return request->block;
}

/* What failed once is stocked from then on. */
static void *refuse_for_now(const struct request *request, SHARED size_t *wanted, size_t by_default)
{
    if (request->why == LULL_TOO_LARGE)
        return lull_refuse(LULL_TOO_LARGE);
    if (is_extended_by(&stock.extension)) {
        *wanted = *wanted ? *wanted : by_default;
        stock.refused = request->granules + request->alignment - 1;
        call_for_stock();
    }
    return lull_refuse(LULL_RESERVE_EMPTY);
}

static void *take_stocked(size_t granules, enum kind kind)
{
    if (!is_extended_by(&stock.extension) || is_reentered())
        return NULL;
    word saved = mask();
    void *object = buffer_allocate(&stock.buffer, granules, kind);
    unmask(saved);
    if (object && !has_room_enough())
        call_for_stock();
    return object;
}

static lull_status check_nowait_caller(bool keeps_objects)
{
    if (!is_started())
        return LULL_NOT_STARTED;
    if (!cpu_has_joined())
        return LULL_NOT_JOINED;
    if (lull_port_in_handler())
        return LULL_OK;
    if (holds_lock())
        return LULL_IN_CALLBACK;
    return !keeps_objects || is_plainly_a_mutator() ? LULL_OK : LULL_WRONG_CONTEXT;
}

static void *allocate_nowait(size_t size, enum kind kind)
{
    const size_t granules = granules_for(size);
    lull_status status = granules ? check_nowait_caller(true) : LULL_TOO_LARGE;
    if (status != LULL_OK)
        return lull_refuse(status);
    count_spare_byte(size);
    void *volatile object =
        granules <= MOST_CACHED_GRANULES ? cache_take(granules, kind, VETTED_USER, false) : NULL;
    if (object)
        return object;

    struct request request;
    request_init(&request, granules, kind);
    if (granules >= TILE_GRANULES || (SEVERAL_CPUS && lull_port_in_handler()))
        request.buffer = NULL;
    if (!(object = try_buffer(&lull_buffer, granules, kind, true)) &&
        !(object = take_if_free(&request)) && !(object = take_stocked(granules, kind)))
        return refuse_for_now(
            &request, &stock.wanted_granules,
            min_of(lull_pool.capacity / STOCK_SHARE + granules + 1, MOST_STOCKED_GRANULES));
    granule start = granule_of((word)object);
    if (granules > TILE_GRANULES)
        lull_block_index_inside(lull_bank_of(start), start, start, start + granules);
    if (kind == CONSERVATIVE)
        zero_pairs(object, granules * GRANULE_BYTES);
    return FENCED(object, size);
}

void *lull_alloc_nowait(size_t size)
{
    return allocate_nowait(size, CONSERVATIVE);
}

void *lull_alloc_data_nowait(size_t size)
{
    return allocate_nowait(size, POINTER_FREE);
}

static void *take_stocked_page(void)
{
    if (!is_extended_by(&stock.extension) || is_reentered())
        return NULL;
    word saved = mask();
    any_word *page = address_of(stock.pages);
    if (page) {
        stock.pages = *page;
        stock.page_count--;
        call_for_stock();
    }
    unmask(saved);
    return page;
}

void *lull_alloc_page_nowait(void)
{
    lull_status status = check_nowait_caller(false);
    if (status != LULL_OK)
        return fail(status);
    void *page = lull_page_from_cache();
    if (page)
        return page;
    struct request request;
    lull_request_pages(&request, 1);
    if ((page = take_if_free(&request)) || (page = take_stocked_page()))
        return page;
    size_t pages = lull_divide(lull_pool.capacity / STOCK_SHARE, request.granules);
    return refuse_for_now(&request, &stock.wanted_pages,
                          min_of(max_of(pages, 1), MOST_DEFAULT_PAGES));
}

/* On several CPUs that lock does not keep the markers out. With a count of 0 it is an object. */
static bool free_if_free(void *block, size_t pages)
{
    word saved;
    if (!lock_if_free(&saved))
        return false;
    bool may = !SEVERAL_CPUS || !lull_marking;
    if (may)
        lull_report(pages ? lull_release_pages(block, pages) : lull_plan_free(block));
    if (may && !any_has_trait(TRAIT_SEES_FREES))
        lull_cache_open();
    unlock_and_unmask(saved);
    return may;
}

/* In a process, where no mask keeps a signal out of a step that changes the list. */
static void refuse_reentry(void)
{
    lull_port_panic(
        "a signal's handler interrupted Lull, and freed pages or an uncollectable object");
}

void lull_free_nowait(void *address)
{
    if (!address || lull_cache_put(address) || free_if_free(address, 0) ||
        lull_free_later(address, 0))
        return;
    struct object object;
    word saved = mask_local(); /* as the tables may move */
    lull_status status = is_started() ? lull_object_find_held(address, &object) : LULL_NOT_STARTED;
    bool would_stay =
        status == LULL_OK && owner_of(object.bank, object.start) == UNCOLLECTABLE_OWNER;
    unmask_local(saved);
    if (would_stay)
        refuse_reentry();
    lull_report(status);
}

void lull_free_pages_nowait(void *pages, size_t count)
{
    if (!is_started() || !count || !lull_bank_of(granule_of((word)pages))) {
        lull_report(!is_started() ? LULL_NOT_STARTED : count ? LULL_NOT_IN_HEAP : LULL_BAD_SIZE);
        return;
    }
    if (is_reentered())
        refuse_reentry();
    if (!(count == 1 && lull_page_to_cache(pages)) && !free_if_free(pages, count) &&
        !lull_free_later(pages, count))
        lull_report(LULL_NOT_ALLOCATED); /* no page has ever been */
}

static bool fill_stock(void)
{
    for (bool more = true; more;) {
        lull_lock();
        more = restock();
        lull_unlock();
    }
    return is_stocked();
}

lull_status lull_stock(size_t size, size_t pages)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    lull_lock();
    start_stock();
    stock.wanted_granules =
        size ? min_of(2 * granule_of(min_of(size, SIZE_MAX / 4)) + 4, MOST_STOCKED_GRANULES) : 0;
    stock.wanted_pages = pages;
    lull_unlock();
    if (fill_stock())
        return LULL_OK;
    lull_collect();
    return fill_stock() ? LULL_OK : lull_report(LULL_NO_MEMORY);
}
