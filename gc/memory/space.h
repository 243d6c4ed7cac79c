/* Turning holes into objects, and objects back into holes.
 *
 * Every hole that is not held is in its owner's lists, and two of one owner are never neighbours.
 * Chunks are cut from the top of a hole, so that the hole's own start stays where it is and a new
 * object needs only its own bits set. Everything here needs the lock, except buffer_bump. */
#ifndef LULL_MEMORY_SPACE_H
#define LULL_MEMORY_SPACE_H

#include "../debug/hooks.h"
#include "chunk.h"

/* Between these two are the named heaps. */
enum {
    POOL_OWNER = 0,
    RAW_OWNER = UINT8_MAX
};

/* A held hole, shorter than a tile, that allocation bumps through. Changed with the mask held. */
struct buffer {
    size_t room; /* granules; 0 if there is no hole */
    granule start;
    struct bank *bank;
    size_t rounding; /* in lull_buffer alone: what is added to a size, the spare byte included */
};

/* The default heap's. It is static so that the fast path need not test for lull_init. */
extern struct buffer lull_buffer;

/* Needs the mask. Never takes the last granule, whose bits are the hole's own. */
static inline void *buffer_bump(struct buffer *buffer, size_t granules, enum kind kind)
{
    if (UNLIKELY(granules >= buffer->room))
        return NULL;
    buffer->room -= granules;
    granule start = buffer->start + buffer->room;
    DEBUG_HOOK(lull_debug_take(start, granules, kind));
    chunk_be_born(buffer->bank, start, kind);
    return as_address(address_of(start));
}

/* Puts a held hole in a buffer, and gives what was left of the old one back to its heap. */
void lull_buffer_fill(struct buffer *buffer, struct bank *bank, granule start, size_t room);

static inline void lull_buffer_retire(struct buffer *buffer)
{
    lull_buffer_fill(buffer, NULL, 0, 0);
}

/* An allocation on its way through the slow path. */
struct request {
    size_t granules;
    size_t alignment; /* in granules */
    enum kind kind;   /* HOLE for memory that is held and never collected */
    uint8_t owner;
    bool thorough;         /* look at every hole, not just the first of each class */
    struct buffer *buffer; /* to refill on the way, or NULL */
    struct bank *only;     /* or NULL for any */

    /* Returns the new chunk. If it cannot, it returns 0 and sets `why`, to LULL_OK if it has made
     * progress and should be called again. */
    granule (*take)(struct request *request);
    lull_status why;
};

/* Takes from a set of holes in bounded time, unless the request is thorough; 0 if none fits. */
granule lull_take_hole(struct holes *holes, const struct request *request);

/* A request's `take` for the pool. */
granule lull_take_from_pool(struct request *request);

/* Makes one hole of the chunks from `first` to `last`, and of any listed hole of their owner next
 * to them, and returns it unlisted. They are unreachable objects and listed holes, or one held
 * hole; the cost follows the rows between the two starts. */
struct extent lull_merge(struct bank *bank, granule first, granule last);

/* Lists a hole that has its start bits already. */
void lull_list(struct bank *bank, struct holes *holes, granule start, granule end);

/* Merges and lists. Returns where the hole ends. */
granule lull_release(struct bank *bank, granule first, granule last);

/* Shortens the object from `start` to `end` so that it ends `at`, and releases the rest. */
void lull_chunk_split(struct bank *bank, granule start, granule at, granule end);

/* The seam to named heaps: NULL in the core until the first is made. */
struct named_heaps {
    struct holes *(*holes)(uint8_t owner);
    void (*recycle)(struct bank *bank, granule start, granule end); /* in place of lull_list */
};

static inline void request_init(struct request *request, size_t granules, enum kind kind)
{
    request->granules = granules;
    request->alignment = 1;
    request->kind = kind;
    request->owner = POOL_OWNER;
    request->thorough = false;
    request->buffer = kind == HOLE ? NULL : &lull_buffer;
    request->only = NULL;
    request->take = lull_take_from_pool;
    request->why = LULL_NO_MEMORY;
}

#endif
