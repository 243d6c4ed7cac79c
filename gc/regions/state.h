/* What the parts of regions share.
 *
 * A region is an aligned stretch of a bank. While it has the role of eden, survivor or old, it is
 * *owned*: taken from the pool, and holding only typed objects. These are ordinary chunks, so a
 * cycle marks and sweeps them like any other. The region's first granule is a held hole, so that no
 * chunk ever crosses its border.
 *
 * The lock covers everything, unless a comment says otherwise. */
#ifndef LULL_REGIONS_STATE_H
#define LULL_REGIONS_STATE_H

#include "../base/core.h"
#include "../memory/chunk.h"

enum {
    CARD_GRANULES = LULL_CARD_SIZE / GRANULE_BYTES,
    /* Old regions are listed by how many eighths of them are live. */
    EIGHTHS = 8,
    FULL = EIGHTHS - 1,
    MOST_FEATURES = 8
};

/* In rising order, so that a scan can ask for one and all above it. */
enum standing {
    UNOWNED,
    OWNED,
    COLLECTED /* by the collection under way */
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
    bool coarse;
    bool busy;      /* a cursor or a collection is in it, so it stays owned even if it is empty */
    bool forwarded; /* some of its objects have just moved */
    bool stuck;     /* a collection has failed to empty it since candidates were last counted */
};

/* Sets of cards. The mask covers them all. */
enum card_set {
    DIRTY,    /* may point into an old region whose remembered set does not say so */
    TO_YOUNG, /* may point into a young region: the remembered set that those share */
    NOTED,    /* may hold the start of an object that a feature has a note about */
    WANTED,   /* has the start of an object that a handler has stored, during the trace */
    PENDING,  /* has reached objects that did not fit on the trace's stack */
    CARD_SETS
};

/* The tables for one bank. */
struct zone {
    granule floor; /* these two bound the bank's chunks */
    size_t extent;
    granule first; /* and these the regions, of which the first and last may stick out */
    size_t span;
    struct region *regions;
    struct zone *SHARED next; /* only ever appended to; the barrier reads it */
    struct bank *bank;
    size_t first_card; /* remembered sets number the cards of all zones in one sequence */
    uint32_t *remembered;
    struct rowset cards[CARD_SETS];
    struct rowset unowned; /* these two are of regions */
    struct rowset changed; /* old ones whose `live` is out of date */
};

/* Goes up through the holes of one region after another. */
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
    size_t cards;    /* that would take up all of */
    size_t budget;   /* the pause target */
};

struct regions {
    struct region_seam seam;
    struct zone *SHARED zones;
    unsigned shift;               /* from a granule to its region */
    volatile SHARED bool moving;  /* a collection is under way */
    volatile SHARED bool tracing; /* it has yet to find all that is alive */
    volatile SHARED bool outward; /* some type has fields that lead beyond its objects */
    size_t cards[CARD_SETS];      /* the sizes of those sets; under the mask */

    size_t capacity;       /* entries in each remembered set: a power of two */
    unsigned coarse_shift; /* from a card to its bit in a coarse one */

    struct region *young;
    struct region *spare[2];        /* young too, with holes for eden; by `movable` */
    struct region *old[2][EIGHTHS]; /* likewise; FULL also has those whose holes are of no use */
    struct cursor allocating[2];    /* likewise */
    struct cursor promoting;

    size_t eden_used; /* granules allocated since the last collection */
    size_t eden_size;
    bool starved[2];      /* eden wanted a region, and the pool had none; by `movable` */
    bool desperate;       /* since then not even compaction has helped, so any hole will do */
    bool allocation_pays; /* idle time did nothing between the last two collections */
    uint64_t idle_work;   /* the core's count, at the last */
    size_t cycles_seen;
    bool choosing;     /* a cycle has ended, and its candidates are yet to be counted */
    size_t candidates; /* old regions that mixed collections have yet to take, */
    size_t share;      /* and how many each may */
    struct costs costs;

    granule *stack;
    size_t stack_entries;
    struct feature *features[MOST_FEATURES]; /* those that have noted an object in a region */

    struct extension extension;
    struct lull_region_config config; /* with the defaults filled in */
    struct lull_region_counters counters;
    size_t card_bytes;
    size_t own_bytes;
};

static inline struct regions *the_regions(void)
{
    return (struct regions *)lull_core->regions;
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

/* The seam's `recycle`. It gives an empty region back to the pool. */
void lull_region_recycle(struct bank *bank, granule start, granule end);

/* The granules from `from` to `to` that are not free. Linear in their number. */
size_t lull_granules_in_use(const struct bank *bank, granule from, granule to);

/* Counts what is live in a region that is no longer busy, and lists it by that if it is old. One
 * that is `spent` has no holes worth trying. One that is empty goes back to the pool. */
void lull_region_settle(struct regions *all, struct region *region, bool spent);

/* Settles one of the regions that have changed; false if there is none. */
bool lull_region_settle_next(struct regions *all);

/* In cursor.c. The next hole of at least that many granules in the cursor's region. */
bool lull_cursor_find(const struct regions *all, struct cursor *cursor, size_t granules,
                      struct extent *hole);

/* Leaves its region, if it has one, for `next`, which may be NULL. */
void lull_cursor_move(struct regions *all, struct cursor *cursor, struct region *next, bool spent);

/* Of the old regions whose holes are worth trying, one of the fullest; or NULL. */
struct region *lull_roomy_region(const struct regions *all, bool movable);

/* Empties allocation's buffers, and takes its cursors out of their regions. */
void lull_allocation_stop(struct regions *all);

/* An object that is longer would make a cursor pass many holes for nothing. */
static inline bool fits_most_holes(const struct regions *all, size_t granules)
{
    return granules <= region_granules(all) / 16;
}

/* Makes tables for the banks that have none; false if there is no room for some. */
bool lull_zones_adopt(struct regions *all);

/* Whether the caller may use regions; if not, reports why. */
lull_status lull_regions_check(void);

/* These serve the seam. */
void *lull_regions_new(const struct type_slot *slot);
void lull_regions_direct(struct request *request, const struct type_slot *slot);
void *lull_regions_make_room(struct request *request);
bool lull_regions_do_job(struct core *core, struct run *run);
void lull_regions_noted(struct feature *feature, granule object);
enum lull_role lull_regions_role(const struct bank *bank, granule chunk);
void lull_regions_count(struct lull_region_stats *stats);

#endif
