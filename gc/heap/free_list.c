/* Which lists a free block is in, and what it counts towards. */
#include "pool.h"

NOINLINE unsigned lull_class_in(const struct free_lists *lists, size_t granules)
{
    return inline_class_in(lists, granules);
}

static INLINE_IF_FAST void relist(struct bank *bank, granule start, granule end, bool joins)
{
    relist_with(space_at(bank, start), bank, start, end, joins);
}

void lull_list(struct bank *bank, granule start, granule end)
{
    ASSERT(holds_lock() || !is_started());
    row_unblacken(row_of(bank, start), bit_of(start));
    block_index(bank, start, end);
    relist(bank, start, end, true);
}

void lull_unlist(struct bank *bank, granule start, granule end)
{
    ASSERT_LOCKED();
    relist(bank, start, end, false);
}
