/* Finding a free block for a request, and cutting the new block from it. */
#include "buffer.h"

/* How much of the `spare` granules below a new object should become the buffer. A refill costs as
 * much as a few allocations, and spoils the best fit. */
static size_t room_to_reserve(const struct request *request, size_t spare)
{
    if (!request->buffer)
        return 0;
    size_t room = min_of(spare, lull_pool.buffer_limit);
    /* Buffers may have been turned off while the caller waited for the lock. */
    if (SEVERAL_CPUS && (lull_pool.unbuffered || request->granules >= TILE_GRANULES))
        return 0;
    if (SEVERAL_CPUS && request->buffer != &lull_buffer)
        room = min_of(room, TILE_GRANULES - 1);
    size_t left = ACQUIRE(buffer_for(request->buffer)->room);
    return room >= 3 * request->granules && room > 2 * left ? room : 0;
}

/* From the top down, the free block becomes: alignment's remainder, the new block, a buffer, and
 * what is still free. */
static void cut(struct bank *bank, struct free_lists *lists, struct extent gap, granule start,
                const struct request *request)
{
    granule end = start + request->granules;
    size_t room = room_to_reserve(request, start - gap.start);
    granule reserved = start - room;

    lull_free_list_remove(lists, gap.start, gap.end);
    DEBUG_HOOK(lull_debug_take(start, request->granules, request->kind));
    if (end < gap.end) {
        lull_block_begin(bank, end, *owner_of(bank, gap.start), NO_OBJECT);
        lull_list(bank, lists, end, gap.end);
    }
    block_index(bank, start, end);
    block_begin(bank, start, request->owner, request->kind);
    if (gap.start < reserved) {
        block_index(bank, gap.start, reserved);
        lull_free_list_insert(lists, gap.start, reserved);
    }
    if (room) {
        lull_block_begin(bank, reserved, request->owner, NO_OBJECT);
        lull_buffer_fill(buffer_for(request->buffer), bank, reserved, room);
    }
}

/* Cutting from such a block would strand the buffer's last few granules between two objects. */
static bool borders_buffer(const struct request *request, struct extent gap)
{
    const struct lull_buffer *buffer = buffer_for(request->buffer);
    return buffer && buffer->start == gap.end && ACQUIRE(buffer->room);
}

/* Only the request's own class may hold blocks that are too short, so without alignment the first
 * block of the next class always fits. */
static inline granule take_from_lists(struct free_lists *lists, struct bank *only,
                                      const struct request *request)
{
    ASSERT_LOCKED();
    const size_t granules = request->granules;
    const unsigned least_class = class_in(lists, granules);
    for (unsigned size_class = least_class; (size_class = next_size_class(lists, size_class));
         size_class++) {
        granule at = lists->first[size_class];
        do {
            struct bank *bank = only ? only : lull_bank_of(at);
            struct extent gap = {at, block_end(bank, at)};
            granule start = round_down(gap.end - granules, request->alignment);
            if (gap.end - at >= granules && start >= at) {
                if (UNLIKELY(borders_buffer(request, gap))) {
                    lull_buffer_retire(buffer_for(request->buffer));
                    size_class = least_class - 1;
                    break;
                }
                cut(bank, lists, gap, start, request);
                return start;
            }
        } while ((request->thorough || size_class == lists->last_class) &&
                 (at = links_of(at)->next));
    }
    return 0;
}

granule lull_take_from_lists(struct free_lists *lists, const struct request *request)
{
    return take_from_lists(lists, NULL, request);
}

/* Flattened, so that the compiler drops all that this request does not ask for. */
__attribute__((flatten)) void *lull_take_quickly(size_t granules, enum kind kind)
{
    struct request request;
    request_init(&request, granules, kind);
    struct bank *bank = lull_pool.banks;
    granule start = take_from_lists(&bank->lists, bank, &request);
    if (start)
        pool_count(granules, 0);
    return as_address(address_of(start));
}

/* Fills the banks in order, so that a scarce one that is added last is used last. */
granule lull_take_from_pool(struct request *request)
{
    size_t free = 0;
    request->why = LULL_TOO_LARGE;
    for (struct bank *bank = lull_pool.banks; bank; bank = bank->next) {
        if ((request->only && bank != request->only) || request->granules > bank->end - bank->floor)
            continue;
        granule start = lull_take_from_lists(&bank->lists, request);
        if (start)
            return start;
        if (lull_bank_grow(bank, request->granules)) {
            request->why = LULL_OK;
            break;
        }
        free += bank->lists.granules + (bank->low - bank->floor);
        request->why = free >= request->granules ? LULL_FRAGMENTED : LULL_NO_MEMORY;
    }
    return 0;
}

bool lull_take(struct request *request)
{
    granule start = request->take(request);
    request->block = address_of(start);
    if (start)
        pool_count(request->granules, 0);
    return start;
}

void *lull_take_fully(struct request *request)
{
    while (!lull_take(request) && request->why == LULL_OK)
        continue;
    return request->block;
}

void *lull_take_record(size_t bytes)
{
    struct request request;
    request_init(&request, granule_of(bytes + GRANULE_BYTES - 1), NO_OBJECT);
    return lull_take_fully(&request);
}
