/* Allocation and free in interrupt handlers.
 *
 * A handler may interrupt any operation on the free lists, so it touches none. It allocates from a
 * ring of buffers, and queues its frees in a second ring. Mutators refill the one and drain the
 * other, as deferred work. */
#include "../plan/incremental/termination.h"
#include "../plan/plan.h"
#include "../trace/object.h"
#include "reserves.h"
#include <lull/reserve.h>
#include <lull/roots.h>

enum {
    /* A buffer serves at least one largest object, and keeps its own first granule. */
    LEAST_ROOM = (LULL_HANDLER_MAX_SIZE + sizeof(type_word)) / GRANULE_BYTES + 2,
    MOST_ROOM = TILE_GRANULES - 1,
    LEAST_FREES = 8,
    DRY_SHARE = 4,
    STEPS_IN_A_PAUSE = 4 /* frees, or one fewer and a refill */
};

/* The places in use run from `first` for `count`. The mask covers those two members, and what is in
 * those places. */
struct ring {
    size_t first;
    SHARED size_t count;
    size_t length;
};

struct handler_reserve {
    struct extension extension;
    struct ring full; /* buffers that handlers may use */
    struct ring freed;
    volatile SHARED bool has_work; /* a refill or a free waits for a mutator; handlers set it */
    volatile SHARED bool runs_dry; /* little is left, and only a cycle can refill it */
    size_t cycles_seen;
    size_t room; /* to ask for in each buffer */
    struct lull_buffer *buffers;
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

static bool take_in_handler(struct extension *self, void *event)
{
    struct handler_reserve *reserve = (struct handler_reserve *)self;
    struct request *request = event;
    if (request->buffer != &lull_buffer) /* aligned, or for another heap */
        return false;

    word saved = mask();
    void *object = NULL;
    for (unsigned tries = 0; tries < 2 && reserve->full.count; tries++) {
        struct lull_buffer *buffer = &reserve->buffers[reserve->full.first];
        object = buffer_allocate(buffer, request->granules, request->kind);
        if (object || request->granules >= LEAST_ROOM)
            break;
        ring_drop_first(&reserve->full);
        defer_work(reserve);
    }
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

/* Only a cycle can help, and a new one only if something has been allocated since the last. */
static void call_for_memory(struct handler_reserve *reserve)
{
    bool resting = lull_cycle.phase == LULL_RESTING;
    if (!resting)
        pacer_demand_assist();
    reserve->runs_dry = reserve->full.count * DRY_SHARE <= reserve->full.length &&
                        (!resting || lull_pool.free + reserve->room < lull_pacer.headroom);
    if (reserve->runs_dry)
        want_idle_time();
}

/* Fills the buffer just past those in use, without the mask: handlers never touch that place, and
 * dropping the ring's first does not move it. True if it made progress. Needs the lock. */
static bool refill_one(struct handler_reserve *reserve)
{
    ASSERT_LOCKED();
    word saved = mask();
    bool wanted = reserve->full.count < reserve->full.length;
    struct lull_buffer *buffer = &reserve->buffers[ring_place(&reserve->full, reserve->full.count)];
    unmask(saved);
    reserve->runs_dry = false;
    if (!wanted)
        return false;
    lull_buffer_retire(buffer);

    struct request request;
    request_init(&request, reserve->room, NO_OBJECT);
    granule start = lull_take_from_pool(&request);
    if (!start && request.why == LULL_OK) /* a bank grew: use that before a mutator does */
        start = lull_take_from_pool(&request);
    if (!start && request.why != LULL_OK) {
        request.granules = LEAST_ROOM;
        start = lull_take_from_pool(&request);
    }
    if (!start) {
        if (request.why != LULL_OK)
            call_for_memory(reserve);
        return request.why == LULL_OK;
    }
    lull_buffer_fill(buffer, lull_bank_of(start), start, request.granules);
    lull_pacer_charge();

    saved = mask();
    reserve->full.count++;
    unmask(saved);
    return true;
}

/* Alternates, so that a stream of frees cannot starve the refills. Needs the lock. */
static void free_and_refill(struct handler_reserve *reserve)
{
    ASSERT_LOCKED();
    reserve->has_work = false;
    compiler_fence(); /* a handler that defers work from here on raises the flag again */
    bool freed = false;
    for (unsigned i = reserve->full.count < reserve->full.length; i < STEPS_IN_A_PAUSE; i++)
        freed |= free_one(reserve);
    if (refill_one(reserve) || freed)
        defer_work(reserve);
}

/* For handlers memory is as good as exhausted, and they cannot collect. So others do. */
static void collect_for_handlers(struct handler_reserve *reserve)
{
    if (lull_cycle.phase == LULL_RESTING)
        lull_cycle_begin();
    if (lull_marking)
        lull_termination_force(SIZE_MAX);
    for (free_and_refill(reserve); reserve->runs_dry && is_reclaiming(); free_and_refill(reserve))
        lull_cycle_slice();
}

static bool work_in_idle(struct extension *self, void *event)
{
    (void)event;
    struct handler_reserve *reserve = (struct handler_reserve *)self;
    bool works = reserve->has_work || reserve->runs_dry;
    if (works)
        free_and_refill(reserve);
    if (reserve->runs_dry)
        collect_for_handlers(reserve);
    return works;
}

static const struct extension_ops reserve_ops;

static bool work_for_handlers(struct run *run)
{
    work_in_idle(lull_extension_of(&reserve_ops), run);
    return false;
}

static bool work_in_allocation(struct extension *self, void *event)
{
    (void)event;
    struct handler_reserve *reserve = (struct handler_reserve *)self;
    if (reserve->has_work) {
        lull_lock();
        free_and_refill(reserve);
        lull_unlock();
    }
    if (reserve->runs_dry)
        lull_run_job(work_for_handlers, LULL_BY_EXHAUSTION, false);
    return false;
}

/* A refill may have been waiting for the memory that a cycle frees. */
static bool ask_for_time(struct extension *self, void *event)
{
    (void)event;
    struct handler_reserve *reserve = (struct handler_reserve *)self;
    if (reserve->has_work || reserve->runs_dry ||
        reserve->cycles_seen != lull_cycle.counters.cycles)
        defer_work(reserve);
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
    /* Several buffers, so that most of the reserve is full while one waits for its refill. */
    size_t room = min_of(max_of(granules / 4, LEAST_ROOM), MOST_ROOM);
    size_t buffers = lull_divide(granules, room) + 1;
    size_t frees = max_of(granules / 8, LEAST_FREES);
    struct handler_reserve *reserve = lull_allocate_record(
        sizeof *reserve + buffers * sizeof(struct lull_buffer) + frees * sizeof(void *));
    if (reserve) {
        reserve->room = room;
        reserve->full.length = buffers;
        reserve->freed.length = frees;
        reserve->buffers = (struct lull_buffer *)(reserve + 1);
        reserve->objects = (void **)(reserve->buffers + buffers);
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
    return reserve->full.count == reserve->full.length;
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
    for (size_t i = 0; i < reserve->full.length; i++) {
        lull_lock();
        lull_buffer_retire(&reserve->buffers[i]);
        lull_unlock();
    }
    lull_lock();
    lull_free_record(reserve);
    lull_unlock();
}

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
