/* What an allocation does when its buffer cannot serve it, mildest first. */
#include "allocate.h"
#include "../base/core.h"
#include "../collect/cycle.h"
#include "at_once.h"
#include "reserves.h"

/* Tries what is free, then what the sweep has still to find, a bounded step at a time. */
static void *take_or_sweep(struct request *request)
{
    for (;;) {
        lull_lock();
        granule start = request->take(request);
        void *chunk = as_address(address_of(start));
        if (start)
            lull_pacing_count(request->granules, 0);
        bool unswept = is_reclaiming(lull_core->phase);
        lull_unlock();

        if (start || request->why == LULL_TOO_LARGE)
            return chunk;
        if (request->why != LULL_OK) {
            if (!unswept)
                return NULL;
            lull_run(PAY_SWEEP);
        }
    }
}

static void *force_and_take(struct request *request, enum job job)
{
    lull_status status = lull_run(job);
    if (status == LULL_OK)
        return take_or_sweep(request);
    request->why = status;
    return NULL;
}

static bool lacks_room(lull_status why)
{
    return why == LULL_NO_MEMORY || why == LULL_FRAGMENTED || why == LULL_OVER_QUOTA;
}

/* A cycle that was already under way keeps whatever died since it began, so one more may help. */
static void *collect_afresh_and_take(struct request *request)
{
    bool old_marks = may_be_marking(lull_core);
    void *chunk = force_and_take(request, FORCE_MARKING);
    if (!chunk && old_marks && lacks_room(request->why))
        chunk = force_and_take(request, FORCE_AFRESH);
    return chunk;
}

static size_t bytes_handed_out(const struct core *core)
{
    lock_among_cpus();
    size_t bytes = (size_t)core->counters.allocated - buffered_granules() * GRANULE_BYTES;
    unlock_among_cpus();
    return bytes;
}

/* If other threads took the room, it may be garbage by now. The second try holds them off. */
static void *collect_and_take(struct request *request)
{
    size_t before = bytes_handed_out(lull_core);
    void *chunk = collect_afresh_and_take(request);
    if (chunk || !lacks_room(request->why) || bytes_handed_out(lull_core) == before)
        return chunk;
    lull_lock();
    chunk = collect_afresh_and_take(request);
    lull_unlock();
    return chunk;
}

static void count(size_t *counter)
{
    lull_lock();
    ++*counter;
    lull_unlock();
}

static void *escalate(struct request *request)
{
    struct core *core = lull_core;
    for (;;) {
        void *chunk = request->why == LULL_TOO_LARGE ? NULL : collect_and_take(request);
        if (chunk || (core->regions && (chunk = core->regions->make_room(request))))
            return chunk;
        lull_status why = request->why;
        if (why != LULL_NO_MEMORY && why != LULL_TOO_LARGE) {
            request->thorough = true;
            if ((chunk = take_or_sweep(request)))
                return chunk;
            request->why = why;
        }

        count(&core->counters.out_of_memory);
        if (!core->config.out_of_memory ||
            !core->config.out_of_memory(request->granules * GRANULE_BYTES, request->why,
                                        core->config.out_of_memory_arg))
            break;
        if ((chunk = take_or_sweep(request)))
            return chunk;
    }
    count(&core->counters.failures);
    return fail(request->why);
}

static void *allocate_in_thread(struct core *core, struct request *request)
{
    const struct lull_thread *self = current_thread();
    if (self && self->lull_private.reservation)
        return (*core->reserves->take_reserved)(request);
    void (*stress)(struct request *) = core->stress; /* once: another thread may turn it off */
    if (UNLIKELY(stress))
        stress(request);
    if (core->chores && !holds_lock()) {
        lull_lock();
        core->reserves->do_chore();
        lull_unlock();
    }
    if (allocation_owes(core))
        lull_run(PAY_DEBT);
    void *chunk = take_or_sweep(request);
    return chunk ? chunk : escalate(request);
}

void *lull_allocate(struct request *request)
{
    struct core *core = lull_core;
    if (!core)
        return fail(LULL_NOT_STARTED);
    if (!request->granules)
        return fail(LULL_TOO_LARGE);
    bool in_handler = lull_port_in_handler();
    if (!may_lock() && !in_handler)
        return fail(why_not_lock());
    void *object =
        request->buffer ? try_buffer(request->buffer, request->granules, request->kind) : NULL;
    if (object)
        return object;
    if (in_handler)
        return core->reserves ? (*core->reserves->take_in_handler)(request)
                              : fail(LULL_RESERVE_EMPTY);

    /* Volatile, so that the start stays in sight until searches from inside can find it. */
    void *volatile chunk = allocate_in_thread(core, request);
    if (chunk && request->granules > TILE_GRANULES && request->kind != HOLE) {
        granule start = granule_of((word)chunk);
        lull_chunk_note_inside(lull_bank_of(start), start, start + request->granules);
    }
    return chunk;
}

void *lull_allocate_own(size_t size)
{
    struct request request;
    request_init(&request, granule_of(round_up(size, GRANULE_BYTES)), HOLE);
    void *memory = lull_allocate(&request);
    if (memory)
        zero_pairs(memory, request.granules * GRANULE_BYTES);
    return memory;
}

void lull_free_own(void *memory)
{
    granule start = granule_of((word)memory);
    lull_release(lull_bank_of(start), start);
}
