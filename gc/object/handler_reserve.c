/* Allocation and free in interrupt handlers.
 *
 * A handler may interrupt any list operation, so it touches no list. It bumps through a ring of
 * buffers that threads have filled, and leaves what it frees in a second ring for them. */
#include "../base/core.h"
#include "allocate.h"
#include "object.h"
#include "reserves.h"
#include <lull/reserve.h>
#include <lull/roots.h>

enum {
    /* A buffer serves at least one largest object, and keeps its own first granule. */
    LEAST_ROOM = (LULL_HANDLER_MAX_SIZE + sizeof(type_word)) / GRANULE_BYTES + 2,
    MOST_ROOM = TILE_GRANULES - 1,
    LEAST_FREES = 8
};

/* Rings run from `first` for `count` places. The mask covers those four, and the buffers in use. */
struct ring {
    size_t first;
    SHARED size_t count;
    size_t length;
};

struct handler_reserve {
    struct ring full; /* buffers that handlers may use */
    struct ring freed;
    size_t room; /* to ask for in each buffer */
    struct lull_buffer *buffers;
    void **objects; /* root slots, or a sweep could free one first and reuse its place */
};

static struct handler_reserve *handler_reserve(void)
{
    return lull_core->reserves->for_handlers;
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

static void *take_in_handler(struct request *request)
{
    struct handler_reserve *reserve = handler_reserve();
    if (request->buffer != &lull_buffer) /* aligned, or for another heap */
        return fail(LULL_RESERVE_EMPTY);

    word saved = mask();
    void *object = NULL;
    for (unsigned tries = 0; tries < 2 && reserve->full.count; tries++) {
        struct lull_buffer *buffer = &reserve->buffers[reserve->full.first];
        object = buffer_bump(buffer, request->granules, request->kind);
        if (object || request->granules >= LEAST_ROOM)
            break;
        ring_drop_first(&reserve->full);
        lull_core->chores = true;
    }
    unmask(saved);
    return object ? object : fail(LULL_RESERVE_EMPTY);
}

static lull_status free_in_handler(void *address)
{
    struct handler_reserve *reserve = handler_reserve();
    struct object object;
    lull_status status = lull_object_find_mortal(address, &object);
    if (status != LULL_OK)
        return status;

    word saved = mask();
    void **slot = NULL;
    if (reserve->freed.count < reserve->freed.length) {
        slot = &reserve->objects[ring_place(&reserve->freed, reserve->freed.count++)];
        *slot = address;
    }
    lull_core->chores = true;
    unmask(saved);
    if (slot && LULL_BARRIER_ON())
        lull_barrier(slot, address);
    return LULL_OK;
}

static bool free_one(struct handler_reserve *reserve)
{
    if (!reserve->freed.count)
        return false;
    word saved = mask();
    void *object = reserve->objects[reserve->freed.first];
    reserve->objects[reserve->freed.first] = NULL;
    ring_drop_first(&reserve->freed);
    unmask(saved);
    lull_object_free(object); /* refused only if a handler freed it twice */
    return true;
}

static void free_all(void)
{
    struct handler_reserve *reserve = handler_reserve();
    for (size_t waiting = reserve->freed.count; waiting; waiting--)
        free_one(reserve);
}

/* Handlers leave the place after the ring's last alone, and dropping its first does not move it. */
static bool refill_one(struct handler_reserve *reserve)
{
    word saved = mask();
    bool wanted = reserve->full.count < reserve->full.length;
    struct lull_buffer *buffer = &reserve->buffers[ring_place(&reserve->full, reserve->full.count)];
    unmask(saved);
    if (!wanted)
        return false;
    lull_buffer_retire(buffer);

    struct request request;
    request_init(&request, reserve->room, HOLE);
    granule start = lull_take_from_pool(&request);
    if (!start && request.why == LULL_OK) /* a bank grew; a thread would soon have that too */
        start = lull_take_from_pool(&request);
    if (!start && request.why != LULL_OK) {
        request.granules = LEAST_ROOM;
        start = lull_take_from_pool(&request);
    }
    if (!start) {
        if (request.why != LULL_OK && lull_marking) /* only the end of this marking can help */
            lull_core->pacing.debt = 1;
        return request.why == LULL_OK;
    }
    lull_buffer_fill(buffer, lull_bank_of(start), start, request.granules);
    saved = mask();
    reserve->full.count++;
    unmask(saved);
    return true;
}

/* Takes turns, so that a stream of frees cannot starve the refills. If memory is short, the end of
 * the next cycle raises `chores` again. */
static void do_chore(void)
{
    struct handler_reserve *reserve = handler_reserve();
    lull_core->chores = false;
    compiler_fence(); /* a handler that adds a chore from here on raises it again */
    bool freed = false;
    for (unsigned i = 0; i < 4; i++)
        freed |= free_one(reserve);
    if (refill_one(reserve) || freed)
        lull_core->chores = true;
}

static struct handler_reserve *make_handler_reserve(size_t granules)
{
    /* Several buffers, so that most of the reserve is full while one waits for its refill. */
    size_t room = min_of(max_of(granules / 4, LEAST_ROOM), MOST_ROOM);
    size_t buffers = lull_divide(granules, room) + 1;
    size_t frees = max_of(granules / 8, LEAST_FREES);
    struct handler_reserve *reserve = lull_allocate_own(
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
    struct reserves *reserves = lull_core->reserves;
    if (reserves->for_handlers)
        return LULL_ALREADY_STARTED;
    reserves->for_handlers = reserve;
    compiler_fence(); /* a handler that finds the hooks finds the reserve */
    reserves->take_in_handler = take_in_handler;
    reserves->free_in_handler = free_in_handler;
    reserves->do_chore = do_chore;
    reserves->free_all = free_all;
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
    lull_free_own(reserve);
    lull_unlock();
}

lull_status lull_reserve_for_handlers(size_t size)
{
    lull_status status = size ? lull_reserves_prepare() : lull_report(LULL_BAD_ARGUMENT);
    if (status != LULL_OK)
        return status;
    if (granule_of(size) > lull_core->capacity)
        return lull_report(LULL_TOO_LARGE);
    struct handler_reserve *reserve = make_handler_reserve(granule_of(size));
    if (!reserve)
        return lull_report(lull_take_error());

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
