/* Resizing an object that may move. */
#include "realloc.h"
#include "../plan/plan.h"
#include "alignment.h"
#include "new.h"
#include "resize.h"
#include <lull/store.h>

/* An object that has had to move once is likely to grow again. */
struct roomy_request {
    struct request request;
    granule (*take)(struct request *request); /* its heap's */

    /* On the large side its room is the wilderness, where the next large block goes. If that has
     * happened once, it tries the small side, where the room is a hole that is cut from the top. */
    bool was_blocked;
};

/* Leaves half as much again free after the block, if that is to be had with no effort. So growing
 * by small steps moves an object only a logarithmic number of times. */
static granule take_with_room(struct request *request)
{
    struct roomy_request *roomy = (struct roomy_request *)request;
    const size_t granules = request->granules;
    const size_t room = granules / 2;
    if (room) {
        const bool sparing = request->sparing;
        request->granules += room;
        request->sparing = true;
        request->as_small = roomy->was_blocked;
        granule start = roomy->take(request);
        request->granules = granules;
        request->sparing = sparing;
        request->as_small = false;
        if (start) {
            struct bank *bank = lull_bank_of(start);
            lull_block_split(bank, start, start + granules, start + granules + room);
        }
        /* If a collection is due, it comes first: with no room, each step would be a move. */
        if (start || request->why == LULL_OK || (sparing && request->why != LULL_TOO_LARGE))
            return start;
    }
    return roomy->take(request);
}

static void *allocate_like(const struct resizing *resizing, struct roomy_request *roomy)
{
    if (resizing->contents.shape & HAS_WEAK_FIELDS) /* a copy could escape being cleared */
        return fail(LULL_BAD_LAYOUT);
    struct request *request = &roomy->request;
    request->kind = resizing->kind;
    lull_lock();
    request_direct(request, space_at(resizing->object.bank, resizing->object.start));
    roomy->was_blocked = resizing->object.start < resizing->object.bank->wild.start;
    lull_unlock();
    request->alignment = lull_alignment_of(resizing->object.start);
    if (resizing->kind != TYPED || !any_has_trait(TRAIT_MOVES_OBJECTS) || request->alignment > 1) {
        roomy->take = request->take;
        request->take = take_with_room;
        request->buffer = NULL;
    }
    if (resizing->kind == TYPED)
        return lull_allocate_typed(request, resizing->contents.type, resizing->count);
    if (resizing->contents.bytes % ROW_BYTES == 0 && lull_goes_tight(request, resizing->size))
        request->granules = granule_of(resizing->size);
    else
        count_spare_byte(resizing->size);
    return FENCED(lull_allocate_untyped(request), resizing->size);
}

/* Gives an object's new copy its finalizers, weak references and table entries. */
static void hand_attachments_on(const void *object, const void *copy)
{
    if (!is_hooked(HOOK_OBJECT_MOVED))
        return;
    const void *volatile old = object; /* or either could move before the lock is taken */
    const void *volatile moved = copy;
    struct record_event move;
    lull_lock();
    move.object = granule_of((word)old);
    move.copy = granule_of((word)moved);
    move.resized = true;
    move.found = false;
    lull_call_hooks(HOOK_OBJECT_MOVED, &move);
    move.object = move.copy;
    if (move.found)
        lull_call_hooks(HOOK_RECORD_ADDED, &move);
    lull_unlock();
}

static void *resize_or_copy(void *address, size_t size, struct roomy_request *roomy)
{
    if (lull_check_thread() != LULL_OK)
        return NULL;
    /* Volatile, as this may be the last pointer to it, and the rest works in granules. */
    void *volatile old = address;
    struct resizing resizing;
    lull_status status = lull_resize_in_place(address, size, &resizing);
    if (status != LULL_IN_USE)
        return status == LULL_OK ? old : fail(status);

    void *volatile moved = allocate_like(&resizing, roomy);
    if (moved) {
        /* The copy bypasses the barrier. Until it is done the old object keeps everything alive,
         * and then the new one is scanned, even if it was born marked. */
        if (resizing.kind == TYPED &&
            any_has_trait(TRAIT_MOVES_OBJECTS)) /* its children may move */
            lull_copy(moved, old, resizing.contents.bytes);
        else
            publish_bytes(moved, old, resizing.contents.bytes);
        lull_scan_again(moved);
        hand_attachments_on(old, moved);
    }
    return moved;
}

/* Its third argument says whether to free an object that has been copied. */
static void realloc_entered(void *words, const void *sp)
{
    void *old = (void *)argument(words, 0);
    const size_t size = argument(words, 1);
    if (!OPTIMISED && !old) {
        ((word *)words)[0] = size;
        ((word *)words)[1] = CONSERVATIVE;
        lull_plan_allocate_entered(words, sp);
        return;
    }
    struct roomy_request roomy;
    request_init(&roomy.request, granules_for(size), CONSERVATIVE);
    roomy.request.sp = sp;
    void *volatile moved = resize_or_copy(old, size, &roomy);
    if (moved && moved != old && argument(words, 2))
        lull_free(old);
    leave_with_block(words, &roomy.request, moved);
    moved = NULL;
}

DOORWAY void *lull_resize_or_copy(void *address, size_t size)
{
    return ENTER(realloc_entered, address, size, false);
}

DOORWAY void *lull_realloc(void *address, size_t size)
{
    if (OPTIMISED && !address)
        return lull_alloc(size);
    return ENTER(realloc_entered, address, size, true);
}
