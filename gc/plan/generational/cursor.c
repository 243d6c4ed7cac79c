/* Finding free blocks region by region. The free lists go by size and know nothing of roles, so
 * this reads the side table. */
#include "../../heap/buffer.h"
#include "state.h"

bool lull_cursor_find(const struct regions *all, struct cursor *cursor, size_t granules,
                      struct extent *block)
{
    ASSERT_LOCKED();
    if (!cursor->region)
        return false;
    const struct bank *bank = cursor->region->zone->bank;
    for (granule at = cursor->at; at < region_end(all, cursor->region);) {
        word free_starts = row_free(row_of(bank, at)) & ~bits_below(at);
        if (!free_starts) {
            at = row_start(at) + ROW_GRANULES;
            continue;
        }
        block->start = row_start(at) + lowest_bit(free_starts);
        block->end = at = block_end(bank, block->start);
        if (block->end - block->start >= granules) {
            cursor->at = block->start;
            return true;
        }
    }
    return false;
}

void lull_cursor_move(struct regions *all, struct cursor *cursor, struct region *next,
                      bool exhausted)
{
    ASSERT_LOCKED();
    if (cursor->region)
        lull_region_relist(all, cursor->region, exhausted);
    if ((cursor->region = next)) {
        cursor->at = next->start;
        next->busy = true;
        lull_region_move(next, is_young(next) ? &all->young : &all->old[next->movable][FULL]);
    }
}

struct region *lull_roomy_region(const struct regions *all, bool movable)
{
    for (size_t eighths = FULL; eighths--;) {
        if (all->old[movable][eighths])
            return all->old[movable][eighths];
    }
    return NULL;
}

void lull_allocation_stop(struct regions *all)
{
    ASSERT_LOCKED();
    for (size_t movable = 0; movable < 2; movable++) {
        if (ACQUIRE(all->buffers[movable].room))
            lull_buffer_retire(&all->buffers[movable]);
        lull_cursor_move(all, &all->allocating[movable], NULL, false);
    }
}
