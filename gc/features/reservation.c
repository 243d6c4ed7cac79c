/* Reservations. Between lull_reservation_begin and its end, in a *section*, a mutator allocates
 * from a reserved block of its own, and never collects. */
#include "reserves.h"
#include <lull/reserve.h>

/* Listens to HOOK_ALLOCATE only while some section is open. */
struct reservations {
    struct extension extension;
    size_t open;
};

size_t lull_footprint(size_t size)
{
    return size > MOST_OBJECT_BYTES ? SIZE_MAX : round_up(size + sizeof(type_word), GRANULE_BYTES);
}

/* Cuts from the top. The reserved block keeps its first granule, so it lasts until the section
 * ends. */
static granule cut_reserved(granule reserved, const struct request *request)
{
    struct bank *bank = lull_bank_of(reserved);
    granule end = block_end(bank, reserved);
    granule start = round_down(end - request->granules, request->alignment);
    if (request->granules >= end - reserved || start <= reserved)
        return 0;

    DEBUG_HOOK(lull_debug_take(start, request->granules, request->kind));
    block_index(bank, reserved, start);
    block_index(bank, start, end);
    lull_block_begin(bank, start, POOL_OWNER, request->kind);
    if (start + request->granules < end)
        lull_block_split(bank, start, start + request->granules, end);
    return start;
}

static granule take_reserved(struct request *request)
{
    return cut_reserved(current_mutator()->lull_private.reservation, request);
}

/* Requests for other heaps or for raw pages get what is free now, if anything. */
static bool allocate_reserved(struct extension *self, void *event)
{
    (void)self;
    struct request *request = event;
    const struct lull_thread *thread = current_mutator();
    if (!thread || !thread->lull_private.reservation)
        return false;
    if (request->owner == POOL_OWNER)
        request->take = take_reserved;
    bool taken;
    do {
        lull_lock();
        if ((taken = lull_take(request)))
            lull_pacer_charge();
        lull_unlock();
    } while (!taken && request->why == LULL_OK);
    if (!taken)
        lull_refuse(LULL_RESERVE_EMPTY);
    return true;
}

/* Also HOOK_DETACH. Needs the lock. */
static bool close_section(struct extension *self, void *event)
{
    ASSERT_LOCKED();
    struct lull_thread *thread = event;
    if (thread->lull_private.reservation) {
        lull_free_record(address_of(thread->lull_private.reservation));
        thread->lull_private.reservation = 0;
        see_allocations(self, --((struct reservations *)self)->open);
    }
    return false;
}

static const struct extension_ops reservation_ops = {
    .name = "reservations",
    .rank = RANK_FIRST,
    .on = {[HOOK_ALLOCATE] = allocate_reserved, [HOOK_DETACH] = close_section},
};

/* Checks that the caller is an attached mutator, and in a section if and only if `inside`. */
static lull_status check_section(bool inside)
{
    const struct lull_thread *self = current_mutator();
    if (!self || !self->stack_high)
        return lull_report(LULL_WRONG_CONTEXT);
    return !self->lull_private.reservation == inside ? lull_report(LULL_UNBALANCED) : LULL_OK;
}

lull_status lull_reservation_begin(size_t size)
{
    lull_status status = prepare_for_reserves();
    if (status != LULL_OK || (status = check_section(false)) != LULL_OK)
        return status;
    if (size > MOST_OBJECT_BYTES)
        return lull_report(LULL_TOO_LARGE);
    struct reservations *all =
        lull_extension_start(&reservation_ops, sizeof *all, hook_bit(HOOK_ALLOCATE));
    if (!all)
        return reported_error();

    struct request request;
    request_init(&request, granule_of(round_up(size, GRANULE_BYTES)) + 1, NO_OBJECT);
    void *reserved = lull_allocate(&request);
    if (!reserved)
        return request.why;
    DEBUG_HOOK(lull_debug_reserve(granule_of((word)reserved), request.granules));
    lull_lock();
    pool_count(0, request.granules); /* the objects are counted as they come */
    lull_pacer_charge();
    all->open++;
    see_allocations(&all->extension, true);
    current_mutator()->lull_private.reservation = granule_of((word)reserved);
    lull_unlock();
    return LULL_OK;
}

lull_status lull_reservation_end(void)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK || (status = check_section(true)) != LULL_OK)
        return status;
    lull_lock();
    close_section(lull_extension_of(&reservation_ops), current_mutator());
    lull_unlock();
    return LULL_OK;
}
