/* Making holes of all that is dead or has moved in a collected region, a row at a time. */
#include "collection.h"

/* The objects of a row that stay. */
static word staying_objects(const struct region *region, granule at)
{
    const struct bank *bank = region->zone->bank;
    word reached = region->live ? row_reached(row_of(bank, at)) : 0;
    for (word each = region->forwarded ? reached : 0; each; each &= each - 1) {
        if (copy_of(bank, at + lowest_bit(each)))
            reached &= ~(each & -each);
    }
    return reached;
}

/* The starts that come next after one of `from`, or first if the chunk before the row is such. */
static word starts_after(word starts, word from, bool from_before)
{
    return (~starts + (from << 1 | from_before)) & starts;
}

static void end_run(struct bank *bank, granule start, granule end)
{
    chunk_note(bank, start, end);
    DEBUG_HOOK(lull_debug_release(bank, start));
    lull_region_recycle(bank, start, end);
}

/* `run` is the start of the hole in the making, or 0; so is the result. */
static granule reclaim_row(struct collection *collection, struct region *region, granule at,
                           granule run)
{
    struct bank *bank = region->zone->bank;
    const struct row *row = row_of(bank, at);
    word listed = row_listed(row);
    word starts = row_starts(row);
    word staying = staying_objects(region, at) | (row_holes(row) & ~listed);
    word going = starts & ~staying;

    for (word dead = DEBUG_BUILD ? row_objects(row) & ~row->black : 0; dead; dead &= dead - 1)
        DEBUG_HOOK(lull_debug_release(bank, at + lowest_bit(dead)));
    for (; listed; listed &= listed - 1) {
        granule hole = at + lowest_bit(listed);
        lull_holes_remove(&collection->scan.all->seam.holes, hole, chunk_end(bank, hole));
        collection->scan.work += REGION_HOLE_WORK;
    }
    word heads = starts_after(starts, staying, !run) & going;
    word edges = heads | (starts_after(starts, going, run) & staying);
    lull_marks_return(bank, at, going, heads);
    collection->scan.work += STEP_WORK;

    for (; edges; edges &= edges - 1) {
        granule edge = at + lowest_bit(edges);
        if (run) {
            end_run(bank, run, edge);
            collection->scan.work += REGION_HOLE_WORK;
        }
        run = run ? 0 : edge;
    }
    return run;
}

/* No handler uses garbage, but while marking one may shade it for a number that looks like its
 * address. A grey bit that came between the stores below would be left over, as a hole's start. */
static void wipe_row(struct bank *bank, struct row *row, granule at)
{
    if (lull_marking) {
        lull_marks_return(bank, at, UINTPTR_MAX, 0);
    } else {
        RELEASE(row->grey, 0);
        RELEASE(row->exact, 0);
        RELEASE(row->scan, 0);
    }
}

/* Most rows have nothing but garbage. */
void lull_collection_reclaim(struct collection *collection, struct region *region)
{
    struct bank *bank = region->zone->bank;
    const granule end = region_end(collection->scan.all, region);
    granule run = 0;
    struct row *row = row_of(bank, region->start);
    for (granule at = region->start; at < end; at += ROW_GRANULES, row++) {
        if (DEBUG_BUILD || !run || row->black || row_holes(row))
            run = reclaim_row(collection, region, at, run);
        else
            wipe_row(bank, row, at);
    }
    region->standing = OWNED;
    region->busy = region->forwarded = false;
    collection->scan.work += REGION_WORK + REGION_ROW_WORK * ((end - region->start) / ROW_GRANULES);
    if (run)
        end_run(bank, run, end);
}
