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

/* A free block, and where in it a new one is to start. */
struct fit {
    struct bank *bank;
    struct extent gap;
    granule start;
    bool large; /* so the wilderness is what lies above it */
};

/* From the top down, the free block becomes: a remainder, the new block, a buffer, and what is
 * still free. Cut from the top, a new object needs only its own bits set. */
static granule cut(const struct fit *fit, const struct request *request)
{
    struct bank *bank = fit->bank;
    const granule start = fit->start;
    const granule end = start + request->granules;
    const granule reserved = start - room_to_reserve(request, start - fit->gap.start);

    lull_unlist(bank, fit->gap.start, fit->gap.end);
    if (is_wild(bank, fit->gap.start, fit->gap.end))
        bank->wild.start = bank->wild.end = fit->large ? end : reserved;
    DEBUG_HOOK(lull_debug_take(start, request->granules, request->kind));
    if (end < fit->gap.end) {
        lull_block_begin(bank, end, owner_of(bank, fit->gap.start), NO_OBJECT);
        lull_list(bank, end, fit->gap.end);
    }
    block_index(bank, start, end);
    block_begin(bank, start, request->owner, request->kind);
    if (fit->gap.start < reserved)
        lull_list(bank, fit->gap.start, reserved);
    if (reserved < start) {
        lull_block_begin(bank, reserved, request->owner, NO_OBJECT);
        lull_buffer_fill(buffer_for(request->buffer), bank, reserved, start - reserved);
    }
    return start;
}

static bool is_large(const struct bank *bank, const struct request *request)
{
    return request->granules + request->alignment > bank->large && !request->as_small;
}

/* The first granule after a blacklisted row that a block at `start` would cover; or 0. */
static granule past_blacklisted(const struct bank *bank, granule start, size_t granules)
{
    size_t number =
        lull_bitset_next(&bank->blacklists[lull_pool.blacklist], row_number(bank, start));
    return number > row_number(bank, start + granules - 1) ? 0 : numbered_row(bank, number + 1);
}

/* Sets `start` and `large`; false if the new block does not fit. */
static bool place_in(struct fit *fit, const struct request *request)
{
    granule from = fit->gap.start;
    fit->large = is_large(fit->bank, request);
    if (length_of(fit->gap) < request->granules)
        return false;
    const granule last = fit->start =
        round_down(fit->gap.end - request->granules, request->alignment);
    for (unsigned steps = MOST_BLACKLISTED; from <= last; steps--) {
        if (!fit->large)
            return true;
        /* A hole's top comes first, as an object below it may be growing into it. */
        const bool tries_top = steps == MOST_BLACKLISTED && fit->gap.start != fit->bank->wild.start;
        fit->start = tries_top ? last : round_up(from, request->alignment);
        granule past = request->choosy && minds_blacklist(request)
                           ? past_blacklisted(fit->bank, fit->start, request->granules)
                           : 0;
        if (!past)
            return true;
        from = tries_top ? from : past;
        if (!steps)
            break;
    }
    return false;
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
    struct fit fit;
    const unsigned least_class = class_in(lists, request->granules);
    for (unsigned size_class = least_class; (size_class = next_size_class(lists, size_class));
         size_class++) {
        granule at = lists->first[size_class];
        do {
            fit.bank = bank_of(fit.gap.start = at);
            fit.gap.end = block_end(fit.bank, at);
            if (place_in(&fit, request)) {
                if (!retire_buffer_at(request, fit.gap.end))
                    return cut(&fit, request);
                size_class = least_class - 1;
                break;
            }
        } while ((request->thorough || size_class == lists->last_class) &&
                 (at = links_of(at)->next));
    }
    return 0;
}

/* All from the nearer end of the wilderness to the new block's far end must be touched first. */
static ALWAYS_INLINE granule cut_wilderness(const struct fit *fit, struct request *request)
{
    struct bank *bank = fit->bank;
    if (!bank->untouched.end || (fit->large ? fit->start + request->granules < bank->untouched.start
                                            : fit->start > bank->untouched.end + LONGEST_BUFFER))
        return cut(fit, request);
    lull_bank_touch(bank, fit->large);
    request->why = LULL_OK;
    return 0;
}

static granule take_from_wilderness(struct bank *bank, struct request *request, size_t kept)
{
    retire_buffer_at(request, bank->wild.end);

    struct fit fit;
    fit.bank = bank;
    fit.gap.start = bank->wild.start;
    fit.gap.end = bank->wild.end;
    if (!place_in(&fit, request) ||
        (request->choosy && !fit.large && !request->as_small && fit.start - fit.gap.start < kept))
        return 0;
    return cut_wilderness(&fit, request);
}

/* A large block that took the small side's holes first would let that side spread over its own. */
granule lull_take_from_bank(struct bank *bank, struct request *request, size_t kept)
{
    const bool large = is_large(bank, request);
    granule start = lull_take_from_lists(&bank->lists[large], request);
    if (!start && !large && (!request->choosy || (request->as_small && request->kind != NO_OBJECT)))
        start = lull_take_from_lists(&bank->lists[LARGE_SIDE], request);
    if (!start) {
        lull_pool.passed_over = bank->lists[SMALL_SIDE].granules;
        start = take_from_wilderness(bank, request, kept);
    }
    if (!start && large && request->why != LULL_OK)
        start = lull_take_from_lists(&bank->lists[SMALL_SIDE], request);
    return start;
}

bool lull_take_at(struct bank *bank, granule start, struct request *request)
{
    struct fit fit;
    fit.bank = bank;
    fit.start = fit.gap.start = start;
    fit.gap.end = block_end(bank, start);
    fit.large = true;
    if (length_of(fit.gap) < request->granules ||
        !(is_wild(bank, start, fit.gap.end) ? cut_wilderness(&fit, request) : cut(&fit, request)))
        return false;
    pool_count(request->granules, 0);
    return true;
}

granule lull_take_from_pool(struct request *request)
{
    lull_pool.last_asked = request->granules;
    for (request->choosy = true;; request->choosy = false) {
        struct bank *bank = lull_pool.banks;
        const struct more_banks *more = lull_pool.more;
        request->why = why_no_block(request, bank_capacity(bank), bank_free(bank));
        granule start =
            more ? more->take(request) : lull_take_from_bank(bank, request, lull_pool.kept);
        if (start || request->why == LULL_OK || !request->choosy || request->sparing)
            return start;
    }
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
