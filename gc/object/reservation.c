/* A thread's reservation: one held hole that it alone cuts from. */
#include "../base/core.h"
#include "allocate.h"
#include "reserves.h"
#include <lull/reserve.h>

size_t lull_footprint(size_t size)
{
    return size > MOST_OBJECT_BYTES ? SIZE_MAX : round_up(size + sizeof(type_word), GRANULE_BYTES);
}

/* The hole keeps its first granule, so it is there until the section ends. */
static granule cut_reserved(granule held, const struct request *request)
{
    struct bank *bank = lull_bank_of(held);
    granule end = chunk_end(bank, held);
    granule start = round_down(end - request->granules, request->alignment);
    if (request->granules >= end - held || start <= held)
        return 0;

    DEBUG_HOOK(lull_debug_take(start, request->granules, request->kind));
    chunk_note(bank, held, start);
    chunk_note(bank, start, end);
    lull_chunk_begin(bank, start, POOL_OWNER, request->kind);
    if (start + request->granules < end)
        lull_chunk_split(bank, start, start + request->granules, end);
    return start;
}

/* Requests for other heaps or for raw pages get what is free now, if anything. */
static void *take_reserved(struct request *request)
{
    void *chunk;
    do {
        lull_lock();
        granule start = request->owner == POOL_OWNER
                            ? cut_reserved(current_thread()->lull_private.reservation, request)
                            : request->take(request);
        chunk = as_address(address_of(start));
        if (start)
            lull_pacing_count(request->granules, 0);
        lull_unlock();
    } while (!chunk && request->why == LULL_OK);
    return chunk ? chunk : fail(LULL_RESERVE_EMPTY);
}

/* The calling thread, if it is attached and is, or is not, in a section. */
static lull_status check_section(bool inside)
{
    const struct lull_thread *self = current_thread();
    if (!self || !self->stack_high)
        return lull_report(LULL_WRONG_CONTEXT);
    return !self->lull_private.reservation == inside ? lull_report(LULL_UNBALANCED) : LULL_OK;
}

lull_status lull_reservation_begin(size_t size)
{
    lull_status status = lull_reserves_prepare();
    if (status != LULL_OK || (status = check_section(false)) != LULL_OK)
        return status;
    if (size > MOST_OBJECT_BYTES)
        return lull_report(LULL_TOO_LARGE);

    struct request request;
    request_init(&request, granule_of(round_up(size, GRANULE_BYTES)) + 1, HOLE);
    void *held = lull_allocate(&request);
    if (!held)
        return request.why;
    DEBUG_HOOK(lull_debug_hold(granule_of((word)held), request.granules));
    lull_lock();
    lull_pacing_count(0, request.granules); /* the objects are counted as they come */
    lull_core->reserves->take_reserved = take_reserved;
    current_thread()->lull_private.reservation = granule_of((word)held);
    lull_unlock();
    return LULL_OK;
}

lull_status lull_reservation_end(void)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK || (status = check_section(true)) != LULL_OK)
        return status;
    lull_lock();
    lull_free_own(address_of(current_thread()->lull_private.reservation));
    current_thread()->lull_private.reservation = 0;
    lull_unlock();
    return LULL_OK;
}
