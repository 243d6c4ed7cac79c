/* Finding a free block for a request, and cutting the new block from it. */
#include "buffer.h"

enum {
    MOST_BLACKLISTED = 32 /* rows that one search steps over */
};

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

/* From the top down, the free block becomes: a remainder, the new block, a buffer, and what is
 * still free. Cut from the top, a new object needs only its own bits set. */
static void cut(struct bank *bank, struct extent gap, granule start, bool large,
                const struct request *request)
{
    granule end = start + request->granules;
    size_t room = room_to_reserve(request, start - gap.start);
    granule reserved = start - room;
    uint8_t owner = *owner_of(bank, gap.start);

    lull_unlist(bank, gap.start, gap.end);
    if (is_wild(bank, gap.start, gap.end))
        bank->wild.start = bank->wild.end = large ? end : reserved;
    DEBUG_HOOK(lull_debug_take(start, request->granules, request->kind));
    if (end < gap.end) {
        lull_block_begin(bank, end, owner, NO_OBJECT);
        lull_list(bank, end, gap.end);
    }
    block_index(bank, start, end);
    block_begin(bank, start, request->owner, request->kind);
    if (gap.start < reserved)
        lull_list(bank, gap.start, reserved);
    if (room) {
        lull_block_begin(bank, reserved, request->owner, NO_OBJECT);
        lull_buffer_fill(buffer_for(request->buffer), bank, reserved, room);
    }
}

static bool is_large(const struct bank *bank, const struct request *request)
{
    return request->granules + request->alignment > bank->large;
}

/* Where in a free block the new one would start, or 0. */
static granule place_in(const struct bank *bank, struct extent gap, const struct request *request)
{
    const size_t granules = request->granules;
    if (length_of(gap) < granules)
        return 0;
    if (!is_large(bank, request)) {
        granule start = round_down(gap.end - granules, request->alignment);
        return start >= gap.start ? start : 0;
    }
    for (unsigned steps = 0; steps <= MOST_BLACKLISTED; steps++) {
        granule start = round_up(gap.start, request->alignment);
        if (start + granules > gap.end)
            break;
        if (!request->choosy || !minds_blacklist(request))
            return start;
        size_t number =
            lull_bitset_next(&bank->blacklists[lull_pool.blacklist], row_number(bank, start));
        if (number > row_number(bank, start + granules - 1))
            return start;
        gap.start = numbered_row(bank, number + 1);
    }
    return 0;
}

/* Cutting from the block below would strand the buffer's last few granules between two objects. */
static bool retire_buffer_at(const struct request *request, granule start)
{
    struct lull_buffer *buffer = buffer_for(request->buffer);
    bool is_there = buffer && buffer->start == start && ACQUIRE(buffer->room);
    if (UNLIKELY(is_there))
        lull_buffer_retire(buffer);
    return is_there;
}

/* Only the request's own class may hold blocks that are too short, so without alignment the first
 * block of the next class always fits. */
granule lull_take_from_lists(struct free_lists *lists, const struct request *request)
{
    ASSERT_LOCKED();
    const unsigned least_class = class_in(lists, request->granules);
    for (unsigned size_class = least_class; (size_class = next_size_class(lists, size_class));
         size_class++) {
        granule at = lists->first[size_class];
        do {
            struct bank *bank = bank_of(at);
            struct extent gap = {at, block_end(bank, at)};
            granule start = place_in(bank, gap, request);
            if (start) {
                if (retire_buffer_at(request, gap.end)) {
                    size_class = least_class - 1;
                    break;
                }
                cut(bank, gap, start, is_large(bank, request), request);
                return start;
            }
        } while ((request->thorough || size_class == lists->last_class) &&
                 (at = links_of(at)->next));
    }
    return 0;
}

static granule take_from_wilderness(struct bank *bank, struct request *request, size_t kept)
{
    const bool large = is_large(bank, request);
    retire_buffer_at(request, bank->wild.end);
    granule start = place_in(bank, bank->wild, request);
    if (!start || (!large && start - bank->wild.start < kept))
        return 0;
    /* All from the nearer end of the wilderness to the new block's far end must be touched. */
    if (bank->untouched.end && (large ? start + request->granules >= bank->untouched.start
                                      : start < bank->untouched.end + LONGEST_BUFFER)) {
        lull_bank_touch(bank, large);
        request->why = LULL_OK;
        return 0;
    }
    cut(bank, bank->wild, start, large, request);
    return start;
}

/* A large block that took the small side's holes first would let that side spread over its own. */
granule lull_take_from_bank(struct bank *bank, struct request *request, size_t kept)
{
    const bool large = is_large(bank, request);
    granule start = lull_take_from_lists(&bank->lists[large], request);
    if (!start && !large && !request->choosy)
        start = lull_take_from_lists(&bank->lists[LARGE_SIDE], request);
    if (!start)
        start = take_from_wilderness(bank, request, request->choosy ? kept : 0);
    if (!start && large && request->why != LULL_OK)
        start = lull_take_from_lists(&bank->lists[SMALL_SIDE], request);
    return start;
}

bool lull_take_at(struct bank *bank, granule start, struct request *request)
{
    struct extent gap = {start, block_end(bank, start)};
    granule end = start + request->granules;
    if (length_of(gap) < request->granules)
        return false;
    if (is_wild(bank, gap.start, gap.end) && bank->untouched.end && end >= bank->untouched.start) {
        lull_bank_touch(bank, true);
        request->why = LULL_OK;
        return false;
    }
    cut(bank, gap, start, true, request);
    pool_count(request->granules, 0);
    return true;
}

granule lull_take_from_pool(struct request *request)
{
    struct bank *bank = lull_pool.banks;
    const struct more_banks *more = lull_pool.more;
    granule start;
    request->choosy = false;
    do {
        request->choosy = !request->choosy;
        request->why = why_no_block(request, bank_capacity(bank), bank_free(bank));
        start = more ? more->take(request) : lull_take_from_bank(bank, request, lull_pool.kept);
    } while (!start && request->why != LULL_OK && request->choosy && !request->sparing);
    return start;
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
