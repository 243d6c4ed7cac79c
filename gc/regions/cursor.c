/* Finding holes region by region. The lists of holes go by size and know nothing of roles, so this
 * reads the side table. */
#include "state.h"

bool lull_cursor_find(const struct regions *all, struct cursor *cursor, size_t granules,
                      struct extent *hole)
{
    if (!cursor->region)
        return false;
    const struct bank *bank = cursor->region->zone->bank;
    for (granule at = cursor->at; at < region_end(all, cursor->region);) {
        word listed = row_listed(row_of(bank, at)) & ~bits_below(at);
        if (!listed) {
            at = row_start(at) + ROW_GRANULES;
            continue;
        }
        hole->start = row_start(at) + lowest_bit(listed);
        hole->end = at = chunk_end(bank, hole->start);
        if (hole->end - hole->start >= granules) {
            cursor->at = hole->start;
            return true;
        }
    }
    return false;
}

void lull_cursor_move(struct regions *all, struct cursor *cursor, struct region *next, bool spent)
{
    if (cursor->region)
        lull_region_settle(all, cursor->region, spent);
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
    for (size_t movable = 0; movable < 2; movable++) {
        if (ACQUIRE(all->seam.buffers[movable].room))
            lull_buffer_retire(&all->seam.buffers[movable]);
        lull_cursor_move(all, &all->allocating[movable], NULL, false);
    }
}
