/* A collection of regions, in one pause. It takes all young regions, and in a *mixed* collection or
 * a compaction some old ones too.
 *
 *   trace     marks what is alive in them, and finds what is pinned. Nothing has changed yet, so if
 *             this takes too long the collection is *abandoned*, and all becomes old where it lies.
 *   evacuate  copies the survivors of movable regions, and gives the other regions their new roles
 *   update    redirects references to the copies, and rebuilds the remembered sets
 *   reclaim   turns the rest into free blocks
 *
 * Meanwhile `black` means "reached" in these regions, and a cycle's marks wait in `grey`. */
#ifndef LULL_PLAN_GENERATIONAL_COLLECTION_H
#define LULL_PLAN_GENERATIONAL_COLLECTION_H

#include "scan.h"

#define NO_LIMIT (SIZE_MAX / 16)

struct collection {
    struct scan scan;
    struct region *regions;
    struct region *last[2]; /* where allocation was, or NULL */
    size_t budget;
    bool compacts; /* it must evacuate all its regions, and none becomes young */

    granule *top; /* of the trace's stack */
    size_t limit; /* of the work, when the trace gives up */
    size_t hits;  /* references into its regions */

    /* What it found and did. Sizes are in granules. */
    size_t old_regions;
    size_t old_work; /* as predicted for those */
    size_t reclaim_work;
    size_t root_work;
    size_t cards;
    size_t card_work;
    size_t reached;
    size_t copied;
    size_t copy_work;
    size_t promoted;
    bool saw_white;     /* an object that the marking under way had not reached */
    bool near_limit;    /* the trace would not have had time in a larger eden */
    bool short_of_room; /* these two: it left objects unmoved for that reason */
    bool short_of_time;
    bool in_vain; /* a compaction has met a pin, so nothing is worth moving */
};

/* The budget that is left after the roots, but at least half of their cost. If they alone come
 * close to the pause target, a few long pauses are better than many that just miss it. */
static inline size_t spare_budget(size_t budget, size_t root_work)
{
    return root_work >= budget ? root_work : max_of(budget - root_work, root_work / 2);
}

/* In collection.c. All of this needs the lock, and a caller that has come in through lull_run. */

/* Stops the world, and adds all young regions to the collection set. */
void lull_collection_begin(struct collection *collection, struct regions *all, size_t budget);

/* False if the region cannot be collected, as it has permanent objects. */
bool lull_collection_add(struct collection *collection, struct region *region);

/* Either of these ends the collection. The first returns false if it had to abandon it, and sets
 * `*why` if a stack was the reason. */
bool lull_collection_finish(struct collection *collection, lull_status *why);
void lull_collection_abandon(struct collection *collection);

/* The steps. */
bool lull_collection_trace(struct collection *collection, lull_status *why);
void lull_collection_evacuate(struct collection *collection);
void lull_collection_update(struct collection *collection);
void lull_collection_reclaim(struct collection *collection, struct region *region);

/* In marks.c. The first moves a row's marks to the grey plane, so that the collection can use the
 * black one. The second clears that again; it also removes the blocks that start at `going`, and
 * starts free blocks at `heads`. */
void lull_marks_borrow(struct collection *collection, struct bank *bank, granule at);
void lull_marks_return(struct bank *bank, granule at, word going, word heads);

/* While a cycle is marking. The first shades in place of lull_shade, which would mistake "reached"
 * for marked. The second scans the mark stacks as roots. The third gives a copy the colour of its
 * original. */
void lull_marks_shade(struct bank *bank, granule start);
void lull_marks_scan(struct collection *collection);
void lull_marks_follow(struct bank *bank, granule start, struct bank *copy_bank, granule copy);

/* Has the markers drop their visits to objects that have died or moved. */
void lull_marks_end(const struct collection *collection);

/* In records.c. The first treats a region's objects that have side records as roots. The second
 * moves an object's records to its copy. */
void lull_records_keep(struct collection *collection, struct region *region);
void lull_records_move(struct regions *all, struct zone *zone, granule start, granule copy);

/* Marks the object around `at` as reached, if there is one, and queues it for scanning. */
void lull_reach(struct collection *collection, struct region *region, granule at, bool pins);

/* A region's pins are listed where its remembered set was. If they overflow, all of it is
 * pinned. */
static inline bool all_is_pinned(const struct regions *all, const struct region *region)
{
    return region->entries > all->capacity;
}

/* The pinned objects of a row. */
static inline word pins_in_row(const struct regions *all, const struct region *region, granule at)
{
    if (all_is_pinned(all, region))
        return UINTPTR_MAX;
    const uint32_t *pins = entries_of(all, region);
    word bits = 0;
    for (size_t i = 0; i < region->entries; i++)
        bits |= row_start(region->start + pins[i]) == row_start(at) ? bit_of(pins[i]) : 0;
    return bits;
}

static inline bool is_pinned(const struct regions *all, const struct region *region, granule start)
{
    return pins_in_row(all, region, start) & bit_of(start);
}

static inline bool is_sparse(const struct regions *all, const struct region *region)
{
    return region->live < region_granules(all) / 2;
}

static inline word row_reached(const struct row *row)
{
    return ACQUIRE(row->black) & row_objects(row);
}

/* A forwarded object has this in place of its type word, which then fails its check, and the
 * granule of its copy in its first word. */
static inline uint32_t forwarding_word(granule start)
{
    return type_word_seal(start, UINT16_MAX) ^ (uint32_t)1 << 31;
}

/* The copy, or 0. */
static inline granule copy_of(const struct bank *bank, granule start)
{
    bool moved = *type_word_of(block_end(bank, start)) == forwarding_word(start);
    return moved && block_kind(bank, start) == TYPED ? *(const any_word *)address_of(start) : 0;
}

#endif
