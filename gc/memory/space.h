/* Turning holes into objects, and objects back into holes.
 *
 * Every hole that is not held is in its owner's lists, and two of one owner are never neighbours.
 * Chunks are cut from the top of a hole, so that the hole's own start stays where it is and a new
 * object needs only its own bits set. Everything here needs the lock, except buffer_bump. */
#ifndef LULL_MEMORY_SPACE_H
#define LULL_MEMORY_SPACE_H

#include "../debug/hooks.h"
#include "../smp/buffers.h"
#include "chunk.h"
#include <lull/inline.h>

/* The named heaps follow the first. */
enum {
    POOL_OWNER = 0,
    REGION_OWNER = UINT8_MAX - 1,
    RAW_OWNER = UINT8_MAX
};

_Static_assert(offsetof(struct bank, row_bias) == LULL_BANK_ROW_BIAS * sizeof(word) &&
                   offsetof(struct bank, swept) == LULL_BANK_SWEPT * sizeof(word) &&
                   offsetof(struct row, exact) == LULL_ROW_DATA * sizeof(word) &&
                   offsetof(struct row, scan) == LULL_ROW_PLAIN * sizeof(word) &&
                   sizeof(struct row) == LULL_ROW_WORDS * sizeof(word),
               "<lull/inline.h> knows these");

enum {
    LONGEST_BUFFER = OWN_BUFFER_TILES * TILE_GRANULES - 1
};

/* The last granule is never taken, as its bits are the hole's own. */
static inline bool buffer_serves(const struct lull_buffer *buffer, size_t granules)
{
    return granules < ACQUIRE(buffer->room) && may_be_bumped(granules);
}

/* These two need the mask, or for a CPU's own buffer its interrupts masked. The first leaves the
 * chunk to be born in the same step. */
static inline granule buffer_cut(struct lull_buffer *buffer, size_t granules, enum kind kind)
{
    size_t room = buffer->room - granules;
    RELEASE(buffer->room, room);
    claim_ahead(buffer, room);
    DEBUG_HOOK(lull_debug_take(buffer->start + room, granules, kind));
    (void)kind;
    return buffer->start + room;
}

static inline void *buffer_bump(struct lull_buffer *buffer, size_t granules, enum kind kind)
{
    if (UNLIKELY(!buffer_serves(buffer, granules)))
        return NULL;
    granule start = buffer_cut(buffer, granules, kind);
    chunk_be_born(buffer->bank, start, kind, false);
    return as_address(address_of(start));
}

/* Puts a held hole in a buffer, and gives what was left of the old one back to its heap. */
void lull_buffer_fill(struct lull_buffer *buffer, struct bank *bank, granule start, size_t room);

static inline void lull_buffer_retire(struct lull_buffer *buffer)
{
    lull_buffer_fill(buffer, NULL, 0, 0);
}

/* An allocation on its way through the slow path. */
struct request {
    size_t granules;
    size_t alignment; /* in granules */
    enum kind kind;   /* HOLE for memory that is held and never collected */
    uint8_t owner;
    bool thorough;              /* look at every hole, not just the first of each class */
    struct lull_buffer *buffer; /* to refill on the way, or NULL; see buffer_for */
    struct bank *only;          /* or NULL for any */

    /* Returns the new chunk. If it cannot, it returns 0 and sets `why`, to LULL_OK if it has made
     * progress and should be called again. */
    granule (*take)(struct request *request);
    lull_status why;
};

/* Takes from a set of holes in bounded time, unless the request is thorough; 0 if none fits. */
granule lull_take_hole(struct holes *holes, const struct request *request);

/* A request's `take` for the pool. */
granule lull_take_from_pool(struct request *request);

/* The same for an object of the default heap, if the first bank has a hole that fits. */
granule lull_take_quickly(size_t granules, enum kind kind);

/* Each unlists the neighbour of a hole in the making, if that is a listed hole of the same owner,
 * and returns the new border. The first leaves the bits at `start` to its caller. */
granule lull_absorb_previous(struct bank *bank, granule start);
granule lull_absorb_next(struct bank *bank, granule start, granule end);

/* Makes one hole of an object or held hole and such neighbours, and returns it unlisted. */
struct extent lull_merge(struct bank *bank, granule start);

/* Lists a hole that has its start bits already. */
void lull_list(struct bank *bank, struct holes *holes, granule start, granule end);

/* Merges and lists. */
void lull_release(struct bank *bank, granule start);

/* Shortens the object from `start` to `end` so that it ends `at`, and releases the rest. */
void lull_chunk_split(struct bank *bank, granule start, granule at, granule end);

/* The seam to named heaps: NULL in the core until the first is made. */
struct named_heaps {
    struct holes *(*holes)(uint8_t owner);
    void (*recycle)(struct bank *bank, granule start, granule end); /* in place of lull_list */
};

static inline struct holes *holes_of(const struct named_heaps *heaps, struct bank *bank,
                                     granule start)
{
    uint8_t owner = heaps ? *owner_of(bank, start) : POOL_OWNER;
    return owner == POOL_OWNER ? &bank->holes : heaps->holes(owner);
}

/* Lists a merged hole with its owner. */
static inline void recycle(const struct named_heaps *heaps, struct bank *bank, granule start,
                           granule end)
{
    if (heaps && *owner_of(bank, start) != POOL_OWNER) {
        heaps->recycle(bank, start, end);
    } else {
        chunk_note(bank, start, end);
        lull_holes_insert(&bank->holes, start, end);
    }
}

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
