/* Which lists a free block is in, and what it counts towards. */
#include "pool.h"

void lull_list(struct bank *bank, granule start, granule end)
{
    ASSERT_LOCKED();
    row_unblacken(row_of(bank, start), bit_of(start));
    list_with(space_at(bank, start), bank, start, end);
}

void lull_unlist(struct bank *bank, granule start, granule end)
{
    ASSERT_LOCKED();
    unlist_from(space_at(bank, start), bank, start, end);
}
