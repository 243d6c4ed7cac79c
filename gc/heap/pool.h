/* The pool: all banks, and the blocks that are taken from them and released to them. It never
 * collects. It counts what it hands out, and the plan reads that count.
 *
 * Every free block but the wilderness is in its owner's lists, and two of one owner are never
 * neighbours. Everything here needs the lock, unless it says otherwise. */
#ifndef LULL_HEAP_POOL_H
#define LULL_HEAP_POOL_H

#include "../base/hooks.h"
#include "block.h"
#include "debug_hooks.h"

/* All blocks, the granule before each and the address after it, lie in [lowest, lowest + span). */
struct bounds {
    word lowest;
    word span;
};

/* The one test of whether a word may be a reference. */
static inline bool is_candidate(const struct bounds *bounds, word value)
{
    return value - bounds->lowest < bounds->span;
}

/* Tiles count granules in 32 bits. */
#define MOST_BANK_GRANULES (UINT32_MAX - 2 * TILE_GRANULES)

struct request;

/* What a program links only if it has more than one bank, or gives one a purpose. */
struct more_banks {
    struct bank *(*above)(word address, struct bank *first); /* `first` is a candidate, or NULL */
    struct bank *(*of)(granule at);
    granule (*take)(struct request *request); /* one pass over the banks */
};

struct pool {
    OWN_CACHE_LINE struct bank *SHARED banks; /* in the order added; the first stays */
    const struct more_banks *SHARED more;     /* or NULL */
    struct bounds bounds;
    SHARED size_t capacity; /* granules in all banks */
    bool allocates_black;   /* from the start of marking to the start of the sweep */
    SHARED bool unbuffered; /* every allocation is to take the slow path */
    bool refills_quickly;   /* buffers are short, so a quick refill matters more than a good fit */
    bool frees_nothing;     /* the sweep only takes the marks off */
    bool blacklist;         /* which of each bank's two is complete; marking fills the other */

    /* Objects that start and end on a multiple of 2 to this power have no spare byte; 0: none. */
    SHARED uint8_t tight_shift;

    OWN_CACHE_LINE size_t free; /* granules in free blocks, but for those `aside` */
    size_t aside;               /* in banks that the default heap keeps out of */
    intptr_t unbilled;   /* granules handed out since pool_take_bill; buffers give some back */
    size_t peak;         /* the most that were handed out at one time */
    size_t buffer_limit; /* the most granules to put in an allocation buffer */
    size_t kept;         /* of the wilderness, for large blocks */
    size_t passed_over;  /* granules in holes, when a request last found none that fits; or 0 */
    size_t last_asked;   /* of the lists */
    struct bank
        *quick; /* for take_quickly.h: the first, or with `refills_quickly` the latest used */
    struct bank *sweeping; /* NULL once the sweep is done */
    struct bank *grey;     /* the first with grey rows; changes with the mask held */
};

PLACE_STATE(POOL, struct pool, EXTENSIONS_END);
#define lull_pool STATE(POOL, struct pool)

/* Lays the first bank out, in a range whose first `taken` bytes are in use. */
static inline lull_status pool_start(word base, size_t size, size_t taken)
{
    struct bank *bank = (struct bank *)(base + taken);
    lull_status status = lull_bank_make(bank, base, size);
    if (status == LULL_OK) {
        lull_pool.banks = bank;
        if (FAVOUR_SPEED)
            lull_pool.quick = bank;
        lull_pool.bounds.lowest = (word)address_of(bank->floor - 1);
        lull_pool.bounds.span = (lull_pool.capacity + 1) * GRANULE_BYTES + 1;
    }
    return status;
}

/* The lowest bank that ends above `address`; the one whose tables cover `at`; and the one whose
 * range holds `address`. Or NULL. Anywhere. */
struct bank *lull_bank_above(word address);
struct bank *lull_bank_of(granule at);
struct bank *lull_bank_around(const void *address);

static inline struct bank *bank_of(granule at)
{
    struct bank *first = lull_pool.banks;
    return FAVOUR_SPEED && LIKELY(first && bank_has(first, at)) ? first : lull_bank_of(at);
}

/* A word that was taken for a pointer points into no object. A long object there would be kept for
 * as long as the word stays, so from the end of this marking they are put elsewhere. For markers.
 */
void lull_blacklist(word address);

static inline void pool_complete_blacklist(void)
{
    lull_pool.blacklist = !lull_pool.blacklist;
}

static inline bool is_tight_border(word address)
{
    unsigned shift = lull_pool.tight_shift;
    return shift && !(address << (WORD_BITS - shift));
}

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

static inline size_t pool_used(void)
{
    return lull_pool.capacity - lull_pool.free - lull_pool.aside;
}

static inline void pool_note_peak(void)
{
    if (pool_used() > lull_pool.peak)
        lull_pool.peak = pool_used();
}

static inline intptr_t pool_take_bill(void)
{
    intptr_t granules = lull_pool.unbilled;
    lull_pool.unbilled = 0;
    return granules;
}

static inline void pool_keep(size_t granules)
{
    lull_pool.kept = granules;
}

static inline void pool_limit_buffers(size_t granules)
{
    lull_pool.buffer_limit = granules;
}

static inline void pool_refill_quickly(bool quickly)
{
    lull_pool.refills_quickly = quickly;
    if (!quickly)
        lull_pool.quick = lull_pool.banks;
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

/* An extension's share of the pool, with free lists of its own. */
struct space {
    struct free_lists lists;
    struct lull_buffer *buffers;
    size_t buffer_count;
    /* Takes a new free block that has its start bits, in place of lull_list. */
    void (*recycle)(struct space *space, struct bank *bank, granule start, granule end);
    /* Points a request at it, if objects may be placed there by name; or NULL. */
    void (*direct)(struct space *space, struct request *request);
    /* With that: lists at least so much of the pool's free block at `start` as its own. False if it
     * can neither do that nor make progress. */
    bool (*annex)(struct space *space, struct bank *bank, granule start, size_t granules);
};

struct space_query {
    uint8_t owner;
    struct space *space;
};

/* NULL for the pool, and for an owner that nobody claims. */
struct space *lull_space_of(uint8_t owner);
struct space *lull_space_at(const struct bank *bank, granule start);

static inline struct space *space_at(const struct bank *bank, granule start)
{
    if (FAVOUR_SPEED && (LIKELY(!is_hooked(HOOK_FIND_SPACE)) || !owner_of(bank, start)))
        return NULL;
    return lull_space_at(bank, start);
}

/* `space` is NULL for the pool. */
static inline struct free_lists *lists_at(struct space *space, struct bank *bank, granule start)
{
    return space ? &space->lists : &bank->lists[start < bank->wild.start];
}

static inline bool is_wild(const struct bank *bank, granule start, granule end)
{
    return start == bank->wild.start && end == bank->wild.end;
}

static ALWAYS_INLINE void relist_with(struct space *space, struct bank *bank, granule start,
                                      granule end, bool joins)
{
    *(space ? &lull_pool.free : bank->tally) += joins ? end - start : start - end;
    if (!joins && UNLIKELY(is_wild(bank, start, end)))
        return;
    if (joins && UNLIKELY(start <= bank->wild.end && end >= bank->wild.start) && !space) {
        bank->wild.start = start;
        bank->wild.end = end;
        return;
    }
    struct free_lists *lists = lists_at(space, bank, start);
    DEBUG_HOOK((joins ? lull_debug_list : lull_debug_unlist)(lists, start, end));
    free_list_change(lists, start, end - start, joins);
    if (!joins)
        DEBUG_HOOK(lull_debug_unlisted(lists, start, end));
}

/* lull_list and lull_unlist, for a caller that knows the owner. */
static inline void list_with(struct space *space, struct bank *bank, granule start, granule end)
{
    block_index(bank, start, end);
    relist_with(space, bank, start, end, true);
}

/* Objects that an extension keeps black for good. */
struct immortals {
    const struct bank *bank;
    granule row;
    bool for_sweep;
    word starts;    /* of those in that row */
    granule mortal; /* for the sweep: the first row from there that may have others, or ALL_SWEPT */
};

/* False if the bank has none near that row. With the lock, in a handler, or with this CPU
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

/* The same for the sweep. Returns `mortal`. */
granule lull_skip_immortals(const struct bank *bank, granule at, word *starts);

/* The traits that follow from the hooks that it listens to. */
unsigned lull_traits_for_the_pool(const struct extension *extension);

static inline word immortals_in_row(const struct bank *bank, granule at)
{
    struct immortals found;
    if (!is_hooked(HOOK_IMMORTALS))
        return 0;
    find_immortals(&found, bank, row_start(at), false);
    return found.starts;
}

/* An allocation on its way through the slow path. The bytes come first, for Thumb's short offsets.
 */
struct request {
    enum kind kind; /* NO_OBJECT for a reserved block, which is never collected */
    lull_status why;
    uint8_t owner;
    bool thorough; /* look at every free block, not just the first of each class */

    /* The pool is searched twice. The first, `choosy` pass keeps small blocks off the large side
     * and out of what is kept, long objects off the blacklist, and all out of the banks to spill
     * into. A `sparing` request gets no second. */
    bool choosy;
    bool sparing;
    bool as_small;      /* whatever its size */
    bool collected;     /* the plan has, for this request */
    bool locked;        /* and holds the lock until it is served */
    uint16_t stack_use; /* an enum stack_use: see sync/entry.h */

    size_t granules;
    size_t alignment;           /* in granules */
    struct lull_buffer *buffer; /* to refill on the way, or NULL; see buffer_for */
    struct bank *only;          /* or NULL for any */

    /* Returns the new block. If it cannot, it returns 0 and sets `why`, to LULL_OK if it has made
     * progress and should be called again. */
    granule (*take)(struct request *request);
    void *volatile block; /* the result, where a scan of the stack sees its start */
    const void *sp;       /* from which to scan the caller's stack, or NULL for all of it */
    size_t began;         /* its first pause, by the clock; or 0 */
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

/* One pass over one bank, which leaves `kept` granules of its wilderness to large blocks. It sets
 * `why` only to LULL_OK. */
granule lull_take_from_bank(struct bank *bank, struct request *request, size_t kept);

static inline lull_status why_no_block(const struct request *request, size_t capacity, size_t free)
{
    lull_status why = request->granules > free ? LULL_NO_MEMORY : LULL_FRAGMENTED;
    return request->granules > capacity ? LULL_TOO_LARGE : why;
}

/* Takes from a set of lists in bounded time, unless the request is thorough; 0 if nothing fits. */
granule lull_take_from_lists(struct free_lists *lists, const struct request *request);

/* A short object of the default heap, counted, if the first bank has a free block that fits. */
void *lull_take_quickly(size_t granules, enum kind kind, bool sparing);

/* Sets up more of that bank's tables, if the next buffer might have to wait for that. */
bool lull_touch_ahead(void);

static inline void request_init(struct request *request, size_t granules, enum kind kind)
{
    /* Padding too, which could complete a stale pointer. */
    if (FAVOUR_SPEED) {
        request->only = NULL;
        request->block = NULL;
        request->sp = NULL;
        request->began = 0;
        ((any_word *)&request->granules)[-1] = 0;
        request->owner = POOL_OWNER;
        request->thorough = request->choosy = request->sparing = false;
        request->as_small = request->collected = request->locked = false;
        request->stack_use = 0;
    } else {
        zero_up_to(request, request + 1);
    }
    request->granules = granules;
    request->alignment = 1;
    request->buffer = kind == NO_OBJECT ? NULL : &lull_buffer;
    request->take = lull_take_from_pool;
    request->kind = kind;
    request->why = LULL_NO_MEMORY;
}

static inline bool minds_blacklist(const struct request *request)
{
    return request->granules > TILE_GRANULES && request->kind != NO_OBJECT;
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

/* Puts a free block that has its start bits already in its owner's lists, and takes it out. */
void lull_list(struct bank *bank, granule start, granule end);
void lull_unlist(struct bank *bank, granule start, granule end);

/* lull_list, unless its owner has another use for it. */
void lull_recycle(struct bank *bank, granule start, granule end);

/* Coalesces and lists. The second also takes the objects at `others`, which follow in the same row.
 */
void lull_release(struct bank *bank, granule start);
void lull_release_run(struct bank *bank, granule start, word others);

/* Makes an object a reserved block, which nothing marks, sweeps or finds. */
void lull_block_reserve(struct bank *bank, granule start);

/* Makes the reserved block at `start` a part of the block before it. The caller indexes the whole.
 */
void lull_block_join(struct bank *bank, granule start);

/* Cuts a reserved block from the start of the free one at `start`. False if that is too short, or
 * if the request's `why` is LULL_OK, which asks for another call. */
bool lull_take_at(struct bank *bank, granule start, struct request *request);

/* Shortens the object from `start` to `end` so that it ends `at`, and releases the rest. */
void lull_block_split(struct bank *bank, granule start, granule at, granule end);

#endif
