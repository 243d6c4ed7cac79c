/* The pool: all banks, and the blocks that are taken from them and released to them. It never
 * collects. It counts what it hands out, and the plan reads that count.
 *
 * Every free block is in its owner's lists, and two of one owner are never neighbours. Blocks are
 * cut from the top of a free one, so that its start stays where it is and a new object needs only
 * its own bits set. Everything here needs the lock, unless it says otherwise. */
#ifndef LULL_HEAP_POOL_H
#define LULL_HEAP_POOL_H

#include "../base/hooks.h"
#include "block.h"
#include "debug_hooks.h"

/* All blocks, and the granule before each, lie in [lowest, lowest + span). */
struct bounds {
    word lowest;
    word span;
};

/* The one test of whether a word may be a reference. */
static inline bool is_candidate(const struct bounds *bounds, word value)
{
    return value - bounds->lowest < bounds->span;
}

struct pool {
    OWN_CACHE_LINE struct bank *SHARED banks; /* in the order added; only ever appended to */
    struct bounds bounds;
    SHARED size_t capacity; /* granules in all banks */
    bool allocates_black;   /* from the start of marking to the start of the sweep */
    SHARED bool unbuffered; /* every allocation is to take the slow path */

    OWN_CACHE_LINE size_t free; /* granules in free blocks, and never used yet */
    intptr_t unbilled;     /* granules handed out since pool_take_bill; buffers give some back */
    size_t buffer_limit;   /* the most granules to put in an allocation buffer */
    struct bank *sweeping; /* NULL once the sweep is done */
};

PLACE_STATE(POOL, struct pool, EXTENSIONS_END);
#define lull_pool STATE(POOL, struct pool)

/* Lays the first bank out, in a range whose first `taken` bytes are in use; and adds a further one.
 */
lull_status lull_pool_start(word base, size_t size, size_t taken);
lull_status lull_pool_add(word base, size_t size);

/* The bank that has a block at `at`, and the one whose range holds `address`; or NULL. Anywhere. */
struct bank *lull_bank_of(granule at);
struct bank *lull_bank_around(const void *address);

/* A copy for a loop, which can stay in registers whatever that stores. */
static inline void read_bounds(struct bounds *bounds)
{
    bounds->lowest = lull_pool.bounds.lowest;
    bounds->span = lull_pool.bounds.span;
}

static inline bool may_be_in_pool(word value)
{
    return is_candidate(&lull_pool.bounds, value);
}

static inline void pool_count(size_t taken, size_t given_back)
{
    lull_pool.unbilled += (intptr_t)(taken - given_back);
    COUNT_ON_CPU(allocated, ((uint64_t)taken - given_back) * GRANULE_BYTES);
}

static inline intptr_t pool_take_bill(void)
{
    intptr_t granules = lull_pool.unbilled;
    lull_pool.unbilled = 0;
    return granules;
}

static inline void pool_limit_buffers(size_t granules)
{
    lull_pool.buffer_limit = granules;
}

static inline void pool_set_unbuffered(bool unbuffered)
{
    lull_pool.unbuffered = unbuffered;
}

/* From now until the sweep passes, objects are born marked. */
static inline void pool_allocate_black(void)
{
    lull_pool.allocates_black = true;
    for (struct bank *bank = lull_pool.banks; bank; bank = bank->next)
        RELEASE(bank->swept, 0);
}

/* Owners of rows. Those in between are spaces. */
enum {
    POOL_OWNER = 0,
    LAST_SPACE = LULL_MAX_HEAPS + 1,
    RAW_OWNER = UINT8_MAX /* reserved blocks that belong to the program */
};

struct request;

/* An extension's share of the pool, with free lists of its own. */
struct space {
    struct free_lists lists;
    struct lull_buffer *buffers;
    size_t buffer_count;
    /* Takes a new free block that has its start bits, in place of lull_list. */
    void (*recycle)(struct space *space, struct bank *bank, granule start, granule end);
    /* Points a request at it, if objects may be placed there by name; or NULL. */
    void (*direct)(struct space *space, struct request *request);
};

struct space_query {
    uint8_t owner;
    struct space *space;
};

/* NULL for the pool, and for an owner that nobody claims. */
struct space *lull_space_of(uint8_t owner);

static inline struct space *space_at(const struct bank *bank, granule start)
{
    if (FAVOUR_SPEED && (LIKELY(!is_hooked(HOOK_FIND_SPACE)) || !*owner_of(bank, start)))
        return NULL;
    return lull_space_of(*owner_of(bank, start));
}

static inline struct free_lists *lists_at(struct bank *bank, granule start)
{
    struct space *space = space_at(bank, start);
    return space ? &space->lists : &bank->lists;
}

/* Objects that an extension keeps black for good. */
struct immortals {
    const struct bank *bank;
    granule row;
    bool for_sweep;
    word starts;    /* of those in that row */
    granule mortal; /* for the sweep: the first row from there that may have others, or ALL_SWEPT */
};

/* False if the bank has none in that row or below it. With the lock, in a handler, or with this CPU
 * masked. */
static inline bool find_immortals(struct immortals *found, const struct bank *bank, granule at,
                                  bool for_sweep)
{
    found->for_sweep = for_sweep;
    found->bank = bank;
    found->row = found->mortal = at;
    found->starts = 0;
    return call_hooks(HOOK_IMMORTALS, found);
}

static inline word immortals_in_row(const struct bank *bank, granule at)
{
    struct immortals found;
    if (!is_hooked(HOOK_IMMORTALS))
        return 0;
    find_immortals(&found, bank, row_start(at), false);
    return found.starts;
}

/* An allocation on its way through the slow path. */
struct request {
    size_t granules;
    size_t alignment;           /* in granules */
    struct lull_buffer *buffer; /* to refill on the way, or NULL; see buffer_for */
    struct bank *only;          /* or NULL for any */

    /* Returns the new block. If it cannot, it returns 0 and sets `why`, to LULL_OK if it has made
     * progress and should be called again. */
    granule (*take)(struct request *request);
    void *volatile block; /* the result, where a scan of the stack sees its start */
    enum kind kind;       /* NO_OBJECT for a reserved block, which is never collected */
    lull_status why;
    uint8_t owner;
    bool thorough; /* look at every free block, not just the first of each class */
};

/* Calls the request's `take`, and counts and sets its `block`; false if there is none. */
bool lull_take(struct request *request);

/* The same, again for as long as that makes progress. */
void *lull_take_fully(struct request *request);

/* A reserved block, not zeroed; NULL if only a collection could make room. */
void *lull_take_record(size_t bytes);
void lull_free_record(void *record);

/* A request's `take` for the pool. */
granule lull_take_from_pool(struct request *request);

/* Takes from a set of lists in bounded time, unless the request is thorough; 0 if nothing fits. */
granule lull_take_from_lists(struct free_lists *lists, const struct request *request);

/* A short object of the default heap, counted, if the first bank has a free block that fits. */
void *lull_take_quickly(size_t granules, enum kind kind);

static inline void request_init(struct request *request, size_t granules, enum kind kind)
{
    ((any_word *)(request + 1))[-1] = 0; /* or its padding could complete a stale pointer */
    request->granules = granules;
    request->alignment = 1;
    request->buffer = kind == NO_OBJECT ? NULL : &lull_buffer;
    request->only = NULL;
    request->take = lull_take_from_pool;
    request->kind = kind;
    request->why = LULL_NO_MEMORY;
    request->owner = POOL_OWNER;
    request->thorough = false;
}

/* `space` may be NULL. */
static inline void request_direct(struct request *request, struct space *space)
{
    if (space && space->direct)
        space->direct(space, request);
}

/* Each unlists the neighbour of a free block in the making, if that is free and has the same owner,
 * and returns the new border. The first leaves the bits at `start` to its caller. */
granule lull_absorb_previous(struct bank *bank, granule start);
granule lull_absorb_next(struct bank *bank, granule start, granule end);

/* Coalesces an object or reserved block with such neighbours, and returns the result unlisted. */
struct extent lull_merge(struct bank *bank, granule start);

/* Lists a free block that has its start bits already: in these lists, and with its owner. */
void lull_list(struct bank *bank, struct free_lists *lists, granule start, granule end);
void lull_recycle(struct bank *bank, granule start, granule end);

/* Coalesces and lists. The second also takes the objects at `others`, which follow in the same row.
 */
void lull_release(struct bank *bank, granule start);
void lull_release_run(struct bank *bank, granule start, word others);

/* Makes an object a reserved block, which nothing marks, sweeps or finds. */
void lull_block_reserve(struct bank *bank, granule start);

/* Shortens the object from `start` to `end` so that it ends `at`, and releases the rest. */
void lull_block_split(struct bank *bank, granule start, granule at, granule end);

#endif
