/* A collection of regions, in one pause. It takes all young regions, and in a *mixed* collection or
 * a compaction some old ones too.
 *
 *   trace     marks what is alive in them, and finds what is pinned. Nothing has changed yet, so if
 *             this takes too long the collection is *abandoned*, and all becomes old where it lies.
 *   evacuate  copies the survivors of movable regions, and gives the other regions their new roles
 *   update    makes references follow, and remembers them
 *   reclaim   turns the rest into holes
 *
 * Meanwhile `black` means "reached" in these regions, and a cycle's marks wait in `grey`. */
#ifndef LULL_REGIONS_COLLECTION_H
#define LULL_REGIONS_COLLECTION_H

#include "scan.h"

#define NO_LIMIT (SIZE_MAX / 16)

struct collection {
    struct scan scan;
    struct region *regions;
    struct region *last[2]; /* where allocation was, or NULL */
    size_t budget;
    bool compacts; /* it must empty all its regions, and none becomes young */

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
    bool short_of_room; /* these two: to move all that it might have */
    bool short_of_time;
    bool in_vain; /* a compaction has met a pin, so nothing need move */
};

/* What is left for the rest when the roots have had theirs. Where they alone come close to the
 * target, it is better to miss it seldom than narrowly. */
static inline size_t spare_budget(size_t budget, size_t root_work)
{
    return root_work >= budget ? root_work : max_of(budget - root_work, root_work / 2);
}

/* In collection.c. All of this needs the lock, and a caller that has come in through lull_run. */

/* Stops the other CPUs, and adds all young regions. */
void lull_collection_begin(struct collection *collection, struct regions *all, size_t budget);

/* False if the region cannot be collected, as it has permanent objects. */
bool lull_collection_add(struct collection *collection, struct region *region);

/* Either of these ends it. The first returns false if it had to resort to the second, and sets
 * `*why` if time was not the reason. */
bool lull_collection_finish(struct collection *collection, lull_status *why);
void lull_collection_abandon(struct collection *collection);

/* The steps. */
bool lull_collection_trace(struct collection *collection, lull_status *why);
void lull_collection_evacuate(struct collection *collection);
void lull_collection_update(struct collection *collection);
void lull_collection_reclaim(struct collection *collection, struct region *region);

/* In marks.c: lending the black plane of a row to a collection, and giving it back. The second also
 * takes the chunks at `going` out of the row, and starts holes at `heads`. */
void lull_marks_borrow(struct collection *collection, struct bank *bank, granule at);
void lull_marks_return(struct bank *bank, granule at, word going, word heads);

/* While marking: the barrier's shading, which could take "reached" for marked; the marker's stack,
 * as roots; and giving a copy the colour of its original. */
void lull_marks_shade(struct bank *bank, granule start);
void lull_marks_scan(struct collection *collection);
void lull_marks_follow(struct bank *bank, granule start, struct bank *copy_bank, granule copy);

/* Tells the markers what is gone. */
void lull_marks_end(const struct collection *collection);

/* In notes.c. The first has the trace keep the objects of a region that have notes. */
void lull_notes_keep(struct collection *collection, struct region *region);
void lull_notes_follow(struct regions *all, struct zone *zone, granule start, granule copy);

/* Marks the object around `at`, if there is one, and has it scanned. */
void lull_reach(struct collection *collection, struct region *region, granule at, bool pins);

/* A region's pins are listed where its remembered set was. If they overflow, all of it stays. */
static inline bool all_is_pinned(const struct regions *all, const struct region *region)
{
    return region->entries > all->capacity;
}

static inline bool is_pinned(const struct regions *all, const struct region *region, granule start)
{
    for (size_t i = 0; i < region->entries; i++) {
        if (all_is_pinned(all, region) || entries_of(all, region)[i] == start - region->start)
            return true;
    }
    return false;
}

static inline bool is_sparse(const struct regions *all, const struct region *region)
{
    return region->live < region_granules(all) / 2;
}

static inline word row_reached(const struct row *row)
{
    return ACQUIRE(row->black) & row_objects(row);
}

/* An object that has moved has this for a type word, which fails its check, and the granule of its
 * copy in its first word. */
static inline uint32_t forwarding_word(granule start)
{
    return type_word_seal(start, UINT16_MAX) ^ (uint32_t)1 << 31;
}

/* The copy, or 0. */
static inline granule copy_of(const struct bank *bank, granule start)
{
    bool moved = *type_word_of(chunk_end(bank, start)) == forwarding_word(start);
    return moved && chunk_kind(bank, start) == TYPED ? *(const any_word *)address_of(start) : 0;
}

#endif
