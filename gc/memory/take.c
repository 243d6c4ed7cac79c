/* Finding a hole for a request, and cutting the chunk from it. */
#include "../base/core.h"
#include "space.h"

struct lull_buffer lull_buffer;

__attribute__((noinline)) void lull_buffer_fill(struct lull_buffer *buffer, struct bank *bank,
                                                granule start, size_t room)
{
    DEBUG_HOOK(lull_debug_hold(start, room));
    note_buffer(bank, start, room);
    for (granule at = row_start(start); at < start + room; at += ROW_GRANULES)
        *owner_of(bank, at) = *owner_of(bank, start); /* for the objects to come */

    word saved = mask();
    struct bank *old_bank = buffer->bank;
    granule old = buffer->start;
    size_t left = buffer->room;
    buffer->bank = bank;
    buffer->start = start;
    RELEASE(buffer->room, room);
    unmask(saved);

    DEBUG_HOOK(lull_debug_hold(old, left));
    lull_pacing_count(room, left);
    note_buffer(old_bank, old, left);
    if (left)
        lull_release(old_bank, old);
}

/* How much of the `spare` granules below a new object should become the buffer. Changing it
 * costs as much as a few allocations, and spoils the best fit. */
static size_t room_to_hold(const struct request *request, size_t spare)
{
    if (!request->buffer)
        return 0;
    size_t room = min_of(min_of(spare, lull_core->pacing.buffer_granules),
                         most_buffer_room(request->buffer, request->granules));
    size_t left = ACQUIRE(buffer_for(request->buffer)->room);
    return room >= 3 * request->granules && room > 2 * left ? room : 0;
}

static void cut(struct bank *bank, struct holes *holes, struct extent hole, granule start,
                const struct request *request)
{
    granule end = start + request->granules;
    size_t room = room_to_hold(request, start - hole.start);
    granule held = start - room;

    lull_holes_remove(holes, hole.start, hole.end);
    DEBUG_HOOK(lull_debug_take(start, request->granules, request->kind));
    if (end < hole.end) {
        lull_chunk_begin(bank, end, *owner_of(bank, hole.start), HOLE);
        lull_list(bank, holes, end, hole.end);
    }
    chunk_note(bank, start, end);
    word saved = mask_here();
    chunk_begin(bank, start, request->owner, request->kind);
    unmask_here(saved);
    if (hole.start < held) {
        chunk_note(bank, hole.start, held);
        lull_holes_insert(holes, hole.start, held);
    }
    if (room) {
        lull_chunk_begin(bank, held, request->owner, HOLE);
        lull_buffer_fill(buffer_for(request->buffer), bank, held, room);
    }
}

/* Cutting from such a hole would strand the buffer's last few granules between two objects. */
static bool borders_buffer(const struct request *request, struct extent hole)
{
    const struct lull_buffer *buffer = buffer_for(request->buffer);
    return buffer && buffer->start == hole.end && ACQUIRE(buffer->room);
}

/* Only the request's own class may hold holes that are too short, so without alignment the second
 * hole looked at always fits. */
static inline granule take_hole(struct holes *holes, struct bank *only,
                                const struct request *request)
{
    size_t granules = request->granules;
    for (unsigned size_class = hole_class(granules);
         (size_class = lull_holes_next_class(holes, size_class)); size_class++) {
        granule at = holes->first[size_class];
        do {
            struct bank *bank = only ? only : lull_bank_of(at);
            struct extent hole = {at, chunk_end(bank, at)};
            granule start = round_down(hole.end - granules, request->alignment);
            if (hole.end - at >= granules && start >= at) {
                if (UNLIKELY(borders_buffer(request, hole))) {
                    lull_buffer_retire(buffer_for(request->buffer));
                    size_class = hole_class(granules) - 1;
                    break;
                }
                cut(bank, holes, hole, start, request);
                return start;
            }
        } while (request->thorough && (at = links_of(at)->next));
    }
    return 0;
}

granule lull_take_hole(struct holes *holes, const struct request *request)
{
    return take_hole(holes, NULL, request);
}

/* Flattened, so that the compiler drops all that this request does not ask for. */
__attribute__((flatten)) granule lull_take_quickly(size_t granules, enum kind kind)
{
    struct request request;
    request_init(&request, granules, kind);
    struct bank *bank = lull_core->banks;
    return take_hole(&bank->holes, bank, &request);
}

/* Fills the banks in order, so that a scarce one that is added last is used last. */
granule lull_take_from_pool(struct request *request)
{
    size_t free = 0;
    request->why = LULL_TOO_LARGE;
    for (struct bank *bank = lull_core->banks; bank; bank = bank->next) {
        if ((request->only && bank != request->only) || request->granules > bank->end - bank->floor)
            continue;
        granule start = lull_take_hole(&bank->holes, request);
        if (start)
            return start;
        if (lull_bank_grow(bank, request->granules)) {
            request->why = LULL_OK;
            break;
        }
        free += bank->holes.granules + (bank->low - bank->floor);
        request->why = free >= request->granules ? LULL_FRAGMENTED : LULL_NO_MEMORY;
    }
    return 0;
}
