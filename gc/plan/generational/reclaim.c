/* Making free blocks of all that is dead or has moved in a collected region, a row at a time. */
#include "../../heap/sweep.h"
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

static void end_run(struct bank *bank, granule start, granule end)
{
    block_index(bank, start, end);
    DEBUG_HOOK(lull_debug_release(bank, start));
    lull_region_recycle(bank, start, end);
}

/* `run` is the start of the free block in the making, or 0; so is the result. */
static granule reclaim_row(struct collection *collection, struct region *region, granule at,
                           granule run)
{
    struct bank *bank = region->zone->bank;
    const struct row *row = row_of(bank, at);
    word free_starts = row_free(row);
    word starts = row_starts(row);
    word staying = staying_objects(region, at) | (row_non_objects(row) & ~free_starts);
    word going = starts & ~staying;

    for (word dead = DEBUG_BUILD ? row_objects(row) & ~row->black : 0; dead; dead &= dead - 1)
        DEBUG_HOOK(lull_debug_release(bank, at + lowest_bit(dead)));
    for (; free_starts; free_starts &= free_starts - 1) {
        granule block = at + lowest_bit(free_starts);
        lull_unlist(bank, block, block_end(bank, block));
        collection->scan.work += REGION_FREE_BLOCK_WORK;
    }
    word heads = next_starts(starts, staying, !run) & going;
    word edges = heads | (next_starts(starts, going, run) & staying);
    lull_marks_return(bank, at, going, heads);
    collection->scan.work += STEP_WORK;

    for (; edges; edges &= edges - 1) {
        granule edge = at + lowest_bit(edges);
        if (run) {
            end_run(bank, run, edge);
            collection->scan.work += REGION_FREE_BLOCK_WORK;
        }
        run = run ? 0 : edge;
    }
    return run;
}

/* Clears a row that holds only garbage. No handler uses that, but while marking one may shade it
 * through an ambiguous word. So that case takes the row's lock: a grey bit set between the plain
 * stores would remain, and read as the start of a free block. */
static void wipe_row(struct bank *bank, struct row *row, granule at)
{
    if (lull_marking) {
        lull_marks_return(bank, at, UINTPTR_MAX, 0);
    } else {
        RELEASE(row->grey, 0);
        RELEASE(row->kind_exact, 0);
        RELEASE(row->kind_scan, 0);
    }
}

/* Most rows hold nothing but garbage, and are simply wiped. */
void lull_collection_reclaim(struct collection *collection, struct region *region)
{
    ASSERT_LOCKED();
    struct bank *bank = region->zone->bank;
    const granule end = region_end(collection->scan.all, region);
    granule run = 0;
    struct row *row = row_of(bank, region->start);
    for (granule at = region->start; at < end; at += ROW_GRANULES, row++) {
        if (DEBUG_BUILD || !run || row->black || row_non_objects(row))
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
