/* Allocation and free in interrupt handlers.
 *
 * A handler may interrupt any operation on the free lists, so it touches none. It allocates from a
 * stock of reserved blocks, one after another, and puts its frees in a ring. Mutators refill the
 * one and drain the other, as deferred work. */
#include "../plan/incremental/termination.h"
#include "../plan/plan.h"
#include "../trace/object.h"
#include "reserves.h"
#include <lull/reserve.h>
#include <lull/roots.h>

enum {
    /* A block keeps its own first granule. This much serves one largest object. */
    FULL_ROOM = (LULL_HANDLER_MAX_SIZE + sizeof(type_word)) / GRANULE_BYTES + 2,
    MOST_ROOM = TILE_GRANULES - 1,
    LEAST_FREES = 8,
    DRY_SHARE = 4,
    STEPS_IN_A_PAUSE = 4 /* of which one may be a refill */
};

/* The places in use run from `first` for `count`. The mask covers those two members, and what is in
 * those places. */
struct ring {
    size_t first;
    SHARED size_t count;
    size_t length;
};

/* The first granule of a block that waits to be used, or to be given back. */
struct stocked {
    struct stocked *next;
    uint16_t room;
    uint16_t worth; /* the granules that objects are likely to get of it */
} __attribute__((may_alias));

struct shelf {
    struct stocked *SHARED top;
    SHARED size_t worth;
};

/* The mask covers the buffer and the shelves. */
struct handler_reserve {
    struct extension extension;
    struct lull_buffer buffer;
    struct shelf full;    /* blocks of FULL_ROOM or more */
    struct shelf small;   /* holes, for when there are none of those; they are used first */
    struct shelf spent;   /* what was left of either */
    size_t wanted;        /* in the first two */
    size_t room;          /* to ask for in each block */
    SHARED size_t latest; /* the last request that needed another block */
    struct ring freed;
    volatile SHARED bool has_work; /* a refill or a free waits for a mutator; handlers set it */
    volatile SHARED bool runs_dry; /* little is left, and only a cycle can refill it */
    size_t cycles_seen;
    size_t free_seen;
    void **objects; /* to be freed; roots, or a sweep could free one first and reuse it */
};

static inline void defer_work(struct handler_reserve *reserve)
{
    reserve->has_work = true;
    want_idle_time();
}

static size_t ring_place(const struct ring *ring, size_t after_first)
{
    size_t place = ring->first + after_first;
    return place < ring->length ? place : place - ring->length;
}

static void ring_drop_first(struct ring *ring)
{
    ring->first = ring_place(ring, 1);
    ring->count--;
}

static inline void shelve(struct shelf *shelf, granule start, size_t room, size_t worth)
{
    struct stocked *block = address_of(start);
    block->next = shelf->top;
    block->room = (uint16_t)room;
    block->worth = (uint16_t)worth;
    shelf->top = block;
    shelf->worth += worth;
}

static inline void unshelve(struct shelf *shelf, struct lull_buffer *buffer)
{
    const struct stocked *block = shelf->top;
    shelf->top = block->next;
    shelf->worth -= block->worth;
    buffer->start = granule_of((word)block);
    const struct bank *last = buffer->bank;
    if (UNLIKELY(!buffer->room || buffer->start - last->floor >= bank_capacity(last)))
        buffer->bank = lull_bank_of(buffer->start);
    buffer->room = block->room;
}

static inline void use_next_block(struct handler_reserve *reserve, size_t granules)
{
    struct lull_buffer *buffer = &reserve->buffer;
    const struct stocked *hole = reserve->small.top;
    struct shelf *shelf = hole && granules < hole->room ? &reserve->small : &reserve->full;
    if (shelf->top) {
        if (buffer->room)
            shelve(&reserve->spent, buffer->start, buffer->room, 0);
        unshelve(shelf, buffer);
    }
    reserve->latest = granules;
    defer_work(reserve);
}

static bool take_in_handler(struct extension *self, void *event)
{
    struct handler_reserve *reserve = (struct handler_reserve *)self;
    struct request *request = event;
    const size_t granules = request->granules;
    if (request->buffer != &lull_buffer) /* aligned, or for another heap */
        return false;

    word saved = mask();
    if (granules >= reserve->buffer.room && (granules < FULL_ROOM || !reserve->buffer.room))
        use_next_block(reserve, granules);
    void *object = buffer_allocate(&reserve->buffer, granules, request->kind);
    unmask(saved);
    request->block = object;
    return object;
}

static bool free_in_handler(struct extension *self, void *event)
{
    struct handler_reserve *reserve = (struct handler_reserve *)self;
    struct handler_free *request = event;
    void *address = (void *)request->address;
    struct release release;
    if ((request->status = find_to_release(address, &release, HOOK_MAY_FREE)) != LULL_OK)
        return true;

    word saved = mask();
    void **slot = NULL;
    if (reserve->freed.count < reserve->freed.length) {
        slot = &reserve->objects[ring_place(&reserve->freed, reserve->freed.count++)];
        *slot = address;
    }
    defer_work(reserve);
    unmask(saved);
    if (slot && LULL_BARRIER_ON())
        lull_barrier(slot, address);
    return true;
}

static bool free_one(struct handler_reserve *reserve)
{
    ASSERT_LOCKED();
    if (!reserve->freed.count)
        return false;
    word saved = mask();
    void *object = reserve->objects[reserve->freed.first];
    reserve->objects[reserve->freed.first] = NULL;
    ring_drop_first(&reserve->freed);
    unmask(saved);
    lull_plan_free(object); /* refused only if a handler freed it twice */
    return true;
}

static bool free_all(struct extension *self, void *event)
{
    (void)event;
    struct handler_reserve *reserve = (struct handler_reserve *)self;
    for (size_t waiting = reserve->freed.count; waiting; waiting--)
        free_one(reserve);
    return false;
}

static size_t stock_of(const struct handler_reserve *reserve)
{
    return reserve->full.worth + reserve->small.worth;
}

/* Only a cycle can help, and a new one only if the last was abandoned, or something has been
 * allocated since. */
static void call_for_memory(struct handler_reserve *reserve)
{
    bool resting = lull_cycle.phase == LULL_RESTING;
    bool may_help =
        !resting || lull_pacer.idle_rests || lull_pool.free + reserve->room < lull_pacer.headroom;
    if (resting && may_help && !lull_pacer.idle_rests)
        pacer_request_cycle();
    reserve->runs_dry = stock_of(reserve) * DRY_SHARE <= reserve->wanted && may_help;
}

static bool give_back_one(struct shelf *shelf)
{
    struct lull_buffer buffer;
    buffer.room = 0;
    buffer.bank = NULL;
    word saved = mask();
    const bool has_one = shelf->top;
    if (has_one)
        unshelve(shelf, &buffer);
    unmask(saved);
    if (has_one) {
        DEBUG_HOOK(lull_debug_release(buffer.bank, buffer.start));
        lull_buffer_retire(&buffer);
    }
    return has_one;
}

/* The longest block that is to be had, of at least `least`. Its length is then the request's.
 * Where the stock `is_low`, a long search is better than a forced round. */
static granule take_block(struct request *request, size_t most, size_t least, bool is_low)
{
    request_init(request, most, NO_OBJECT);
    request->as_small = true; /* as what it is cut into */
    for (;;) {
        request->thorough = is_low && request->granules <= least;
        granule start = lull_take_from_pool(request);
        if (!start && request->why == LULL_OK) /* a bank grew: use that before a mutator does */
            start = lull_take_from_pool(request);
        if (start || request->why == LULL_OK || request->granules <= least)
            return start;
        request->granules =
            request->granules > FULL_ROOM ? FULL_ROOM : max_of(request->granules / 2, least);
    }
}

/* True if it made progress. Needs the lock. */
static bool refill_one(struct handler_reserve *reserve)
{
    ASSERT_LOCKED();
    reserve->runs_dry = false;
    const size_t each = min_of(reserve->latest, FULL_ROOM - 1);
    if (reserve->full.worth >= reserve->wanted)
        return false;

    const bool has_enough = stock_of(reserve) >= reserve->wanted;
    struct request request;
    granule start = take_block(&request, reserve->room, has_enough ? FULL_ROOM : each + 1,
                               stock_of(reserve) < reserve->wanted / 2);
    if (!start) {
        if (request.why != LULL_OK && !has_enough)
            call_for_memory(reserve);
        return request.why == LULL_OK;
    }
    struct lull_buffer buffer;
    buffer.room = 0;
    lull_buffer_fill(&buffer, lull_bank_of(start), start, request.granules);
    DEBUG_HOOK(lull_debug_take(start, 1, NO_OBJECT));
    lull_pacer_charge();

    const size_t room = request.granules;
    const bool is_full = room >= FULL_ROOM;
    const size_t worth = is_full ? room - 1 : lull_divide(room - 1, each) * each;
    word saved = mask();
    shelve(is_full ? &reserve->full : &reserve->small, start, room, worth);
    unmask(saved);
    return true;
}

/* A hole that is too short for what handlers now ask would hide those below it. */
static bool give_back_useless(struct handler_reserve *reserve)
{
    word saved = mask();
    const struct stocked *hole = reserve->small.top;
    const bool is_useless = hole && hole->room <= reserve->latest;
    unmask(saved);
    return give_back_one(is_useless ? &reserve->small : &reserve->spent);
}

/* Alternates, so that a stream of frees cannot starve the refills. Needs the lock. */
static void free_and_refill(struct handler_reserve *reserve)
{
    ASSERT_LOCKED();
    reserve->has_work = false;
    compiler_fence(); /* a handler that defers work from here on raises the flag again */
    bool freed = give_back_useless(reserve);
    for (int i = freed + (reserve->full.worth < reserve->wanted); i < STEPS_IN_A_PAUSE; i++)
        freed |= free_one(reserve);
    if (refill_one(reserve) || freed)
        defer_work(reserve);
}

static bool work_in_idle(struct extension *self, void *event)
{
    struct handler_reserve *reserve = (struct handler_reserve *)self;
    if (reserve->has_work) {
        free_and_refill(reserve);
        return true;
    }
    const bool is_urgent = stock_of(reserve) * DRY_SHARE <= reserve->wanted / 2;
    return reserve->runs_dry && !lull_cycle.inhibitions && lull_relieve_handlers(event, is_urgent);
}

/* For handlers memory is as good as exhausted, and idle time has not helped. */
static bool work_for_handlers(struct run *run)
{
    struct handler_reserve *reserve = run->arg;
    if (is_reclaiming() || (lull_marking && lull_roots.scan.all_barriered))
        lull_slice_or_force();
    else if (lull_cycle.phase == LULL_RESTING && lull_cycle.config.strict)
        lull_cycle_begin();
    else
        lull_mark_at_once();
    if (!lull_marking)
        free_and_refill(reserve);
    return reserve->runs_dry && lull_cycle.phase != LULL_RESTING;
}

static bool work_in_allocation(struct extension *self, void *event)
{
    const struct request *request = event;
    struct handler_reserve *reserve = (struct handler_reserve *)self;
    if (reserve->has_work) {
        lull_lock();
        free_and_refill(reserve);
        lull_unlock();
    }
    if (reserve->runs_dry) {
        struct run run;
        run_init(&run, work_for_handlers, LULL_BY_EXHAUSTION);
        run.forcing = LULL_FORCED_BY_HANDLERS;
        run.arg = reserve;
        run.sp = request->sp;
        lull_run(&run);
    }
    return false;
}

/* A refill may have been waiting for the memory that a cycle frees. */
static bool ask_for_time(struct extension *self, void *event)
{
    (void)event;
    struct handler_reserve *reserve = (struct handler_reserve *)self;
    const bool may_have_come = reserve->cycles_seen != lull_cycle.counters.cycles ||
                               (reserve->runs_dry && lull_pool.free > reserve->free_seen);
    if (reserve->has_work || may_have_come)
        defer_work(reserve);
    else if (reserve->runs_dry)
        want_idle_time();
    reserve->free_seen = lull_pool.free;
    reserve->cycles_seen = lull_cycle.counters.cycles;
    return false;
}

static const struct extension_ops reserve_ops = {
    .name = "reserve for handlers",
    .rank = RANK_ROOTS,
    .on = {[HOOK_ALLOCATE_IN_HANDLER] = take_in_handler,
           [HOOK_FREE_IN_HANDLER] = free_in_handler,
           [HOOK_ALLOCATE] = work_in_allocation,
           [HOOK_IDLE] = work_in_idle,
           [HOOK_PAUSE_ENDS] = ask_for_time,
           [HOOK_FLUSH] = free_all},
};

static struct handler_reserve *make_handler_reserve(size_t granules)
{
    size_t frees = max_of(granules / 8, LEAST_FREES);
    struct handler_reserve *reserve =
        lull_allocate_record(sizeof *reserve + frees * sizeof(void *));
    if (reserve) {
        /* Several blocks, so that most of the reserve is there while one waits for its refill. */
        reserve->room = min_of(max_of(granules / 4, FULL_ROOM), MOST_ROOM);
        reserve->wanted = granules + 1;
        reserve->latest = FULL_ROOM / 4;

        reserve->freed.length = frees;
        reserve->objects = (void **)(reserve + 1);
    }
    return reserve;
}

static bool refill_all(struct handler_reserve *reserve)
{
    for (bool more = true; more;) {
        lull_lock();
        more = refill_one(reserve);
        lull_unlock();
    }
    return stock_of(reserve) >= reserve->wanted;
}

static lull_status install_reserve(struct handler_reserve *reserve)
{
    if (lull_extension_of(&reserve_ops))
        return LULL_ALREADY_STARTED;
    reserve->cycles_seen = lull_cycle.counters.cycles;
    lull_extend(&reserve->extension, &reserve_ops, 0);
    return LULL_OK;
}

static void discard_reserve(struct handler_reserve *reserve)
{
    lull_remove_roots(reserve->objects);

    for (bool more = true; more;) {
        lull_lock();
        more = give_back_one(&reserve->full) || give_back_one(&reserve->small);
        lull_unlock();
    }
    lull_lock();
    lull_free_record(reserve);
    lull_unlock();
}

/* A program that makes no typed object does not link the real one, nor any code for types. */
#ifndef LULL_SINGLE_FILE
__attribute__((weak)) bool lull_types_prepare_ahead(void)
{
    return true;
}
#endif

lull_status lull_reserve_for_handlers(size_t size)
{
    lull_status status = size ? prepare_for_reserves() : lull_report(LULL_BAD_ARGUMENT);
    if (status != LULL_OK)
        return status;
    if (granule_of(size) > lull_pool.capacity)
        return lull_report(LULL_TOO_LARGE);
    struct handler_reserve *reserve = make_handler_reserve(granule_of(size));
    if (!reserve)
        return reported_error();

    status = lull_add_root_slots(reserve->objects, reserve->freed.length);
    if (status == LULL_OK && !refill_all(reserve)) {
        lull_collect();
        status = refill_all(reserve) ? LULL_OK : LULL_NO_MEMORY;
    }
    if (status == LULL_OK) {
        lull_lock();
        status = install_reserve(reserve);
        lull_unlock();
    }
    if (status != LULL_OK)
        discard_reserve(reserve);
    return lull_report(status);
}
