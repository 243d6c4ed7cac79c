/* The state of the generational plan, a region-based collector in the manner of G1.
 *
 * A region is an aligned stretch of a bank. While it has the role of eden, survivor or old, it is
 * *owned*: taken from the pool, and holding only typed objects. These are ordinary blocks, so an
 * incremental cycle marks and sweeps them like any other. The region's first granule is a reserved
 * block, so that no block ever crosses its border. A region is for *movable* types or for *fixed*
 * ones, which are promoted in place.
 *
 * The lock covers everything, unless a comment says otherwise. */
#ifndef LULL_PLAN_GENERATIONAL_STATE_H
#define LULL_PLAN_GENERATIONAL_STATE_H

#include "space.h"

enum {
    CARD_GRANULES = LULL_CARD_SIZE / GRANULE_BYTES,
    /* Old regions are listed by how many eighths of them are live. */
    EIGHTHS = 8,
    FULL = EIGHTHS - 1
};

/* In rising order, so that a scan can ask for one and all above it. */
enum standing {
    UNOWNED,
    OWNED,
    COLLECTED /* in the collection set */
};

struct region {
    struct region *next;
    struct region **link; /* what points to it in its list */
    struct zone *zone;
    granule start;
    uint32_t live;           /* granules; while it is collected, those that have been reached */
    uint16_t entries;        /* in its remembered set; while it is collected, its pins */
    SHARED uint8_t standing; /* the barrier reads this and the role */
    SHARED uint8_t role;
    uint8_t age;
    bool movable;
    bool coarse;    /* its remembered set has overflowed into a bitmap */
    bool busy;      /* a cursor or a collection is in it, so it stays owned even if it is empty */
    bool forwarded; /* some of its objects have just moved */
    bool stuck;     /* a collection has failed to empty it since candidates were last counted */
};

/* Sets of cards. The mask covers them all. */
enum card_set {
    DIRTY,    /* may point into an old region whose remembered set does not say so */
    TO_YOUNG, /* may point into a young region: the remembered set that those share */
    RECORDED, /* may hold the start of an object that has a side record */
    WANTED,   /* has the start of an object that a handler has stored, during the trace */
    PENDING,  /* has reached objects that did not fit on the trace's stack */
    CARD_SETS
};

/* The tables for one bank. */
struct zone {
    granule floor; /* these two bound the bank's blocks */
    size_t extent;
    granule first; /* and these the regions, of which the first and last may stick out */
    size_t span;
    struct region *regions;
    struct zone *SHARED next; /* only ever appended to; the barrier reads it */
    struct bank *bank;
    bool knows_plain_rows; /* the bank's `rescan_rows` has those from before regions, too */
    size_t first_card;     /* remembered sets number the cards of all zones in one sequence */
    uint32_t *remembered;
    struct bitset cards[CARD_SETS];
    struct bitset unowned; /* these two are of regions */
    struct bitset changed; /* old ones whose `live` is out of date */
};

/* An allocation cursor: goes up through the free blocks of one region after another. */
struct cursor {
    struct region *region; /* or NULL */
    granule at;
};

/* What collections have cost, in units of work. */
struct costs {
    size_t roots;
    size_t card;     /* for each that is scanned */
    size_t survivor; /* for each 16 granules that are traced and updated, */
    size_t copy;     /* and copied */
    size_t work;     /* of recent collections, */
    size_t time;     /* and how long that took */
    size_t cards;    /* how many it takes to use up the budget */
    size_t budget;   /* the pause target, in work */
};

struct regions {
    struct extension extension;
    struct region_space space;
    struct lull_buffer buffers[2]; /* by `movable` */
    struct zone *SHARED zones;
    unsigned shift;               /* from a granule to its region */
    volatile SHARED bool moving;  /* a collection is under way */
    volatile SHARED bool tracing; /* it has yet to find all that is alive */
    volatile SHARED bool outward; /* some type has fields that lead beyond its objects */
    size_t cards[CARD_SETS];      /* the sizes of those sets; under the mask */

    size_t capacity;       /* entries in each remembered set: a power of two */
    unsigned coarse_shift; /* from a card to its bit in a coarse one */

    struct region *young;
    struct region *spare[2];        /* young too, with free blocks for eden; by `movable` */
    struct region *old[2][EIGHTHS]; /* likewise; FULL also has those with no useful free block */
    struct cursor allocating[2];    /* likewise */
    struct cursor promoting;

    size_t eden_used; /* granules allocated since the last collection */
    size_t eden_size;
    bool starved[2];         /* eden wanted a region, and the pool had none; by `movable` */
    bool desperate;          /* not even compaction has helped since, so any free block will do */
    bool allocation_assists; /* idle time did nothing between the last two collections */
    uint64_t idle_work;      /* the cycle's counter, at the last collection */
    size_t cycles_seen;
    bool choosing;     /* a cycle has ended, and its candidates are yet to be counted */
    size_t candidates; /* old regions that mixed collections have yet to take, */
    size_t share;      /* and how many each may take */
    struct costs costs;
    intptr_t balance;       /* of work: see payback.c */
    size_t unpaid_granules; /* allocated, and not yet in that */
    bool pretenures;        /* it has run out, so objects are born old */

    granule *stack;
    size_t stack_entries;

    struct lull_region_config config; /* with the defaults filled in */
    struct lull_region_counters counters;
    size_t card_bytes;
    size_t own_bytes;
};

/* Meaningful only once regions have been started. */
extern struct regions *lull_regions;

static inline struct regions *the_regions(void)
{
    return lull_regions;
}

static inline size_t cards_in(const struct regions *all, enum card_set set)
{
    return ACQUIRE(all->cards[set]);
}

static inline size_t region_granules(const struct regions *all)
{
    return (size_t)1 << all->shift;
}

static inline granule region_end(const struct regions *all, const struct region *region)
{
    return region->start + region_granules(all);
}

static inline size_t region_number(const struct regions *all, const struct region *region)
{
    return (region->start - region->zone->first) >> all->shift;
}

static inline struct region *region_in(const struct regions *all, const struct zone *zone,
                                       granule at)
{
    return &zone->regions[(at - zone->first) >> all->shift];
}

/* Or NULL, if there was no room for its tables. */
static inline struct zone *zone_of(const struct regions *all, const struct bank *bank)
{
    struct zone *zone = all->zones;
    while (zone && zone->bank != bank)
        zone = zone->next;
    return zone;
}

/* Both are NULL outside the zones. Anywhere. */
static inline struct zone *zone_at(const struct regions *all, granule at)
{
    struct zone *zone = all->zones;
    while (zone && at - zone->floor >= zone->extent)
        zone = zone->next;
    return zone;
}

static inline struct region *region_at(const struct regions *all, granule at)
{
    const struct zone *zone = zone_at(all, at);
    return zone ? region_in(all, zone, at) : NULL;
}

static inline bool is_young(const struct region *region)
{
    unsigned role = region->role;
    return role == LULL_ROLE_EDEN || role == LULL_ROLE_SURVIVOR;
}

/* Moves a region to the front of a list, or to none. */
void lull_region_move(struct region *region, struct region **list);

/* Takes a region from the pool, busy and empty; NULL if there is none. */
struct region *lull_region_take(struct regions *all, enum lull_role role, bool movable);

/* Lists a new free block in a region. It gives an empty region back to the pool. */
void lull_region_recycle(struct bank *bank, granule start, granule end);

/* The granules from `from` to `to` that are not free. Linear in their number. */
size_t lull_granules_in_use(const struct bank *bank, granule from, granule to);

/* Ends a region's `busy`. An empty one goes back to the pool. An old one is listed by how much of
 * it is live, or as FULL if it is `exhausted`: has no free blocks worth trying. */
void lull_region_relist(struct regions *all, struct region *region, bool exhausted);

/* Relists one of the regions in `changed`; false if there is none. */
bool lull_region_relist_next(struct regions *all);

/* In cursor.c. The next free block of at least that many granules in the cursor's region. */
bool lull_cursor_find(const struct regions *all, struct cursor *cursor, size_t granules,
                      struct extent *block);

/* Moves a cursor to `next`, which may be NULL, and relists the region that it leaves. */
void lull_cursor_move(struct regions *all, struct cursor *cursor, struct region *next,
                      bool exhausted);

/* Of the old regions whose free blocks are worth trying, one of the fullest; or NULL. */
struct region *lull_roomy_region(const struct regions *all, bool movable);

/* Retires the allocation buffers, and takes allocation's cursors out of their regions. */
void lull_allocation_stop(struct regions *all);

/* A longer object would make a cursor skip many free blocks for nothing. */
static inline bool fits_most_free_blocks(const struct regions *all, size_t granules)
{
    return granules <= region_granules(all) / 16;
}

/* Makes tables for the banks that have none; false if there is no room for some. */
bool lull_zones_adopt(struct regions *all);

/* Returns `checked`, the result of a context check, or reports that regions have not been
 * started. */
lull_status lull_regions_check(lull_status checked);

/* The hooks, and the functions of struct region_space. */
bool lull_regions_new(struct extension *self, void *event);
bool lull_regions_place(struct extension *self, void *event);
bool lull_regions_make_room(struct extension *self, void *event);
bool lull_regions_idle(struct extension *self, void *event);
bool lull_regions_pause_ends(struct extension *self, void *event);
bool lull_regions_cycle_begins(struct extension *self, void *event);
bool lull_regions_record_added(struct extension *self, void *event);
enum lull_role lull_regions_role(const struct bank *bank, granule block);
void lull_regions_count(struct lull_region_stats *stats);

/* The debug build checks each store into a region, and the end of each trace. */
void lull_debug_check_store(const volatile void *slot, word value);
void lull_debug_check_cards(void);

#endif
