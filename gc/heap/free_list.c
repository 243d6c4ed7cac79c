/* Which lists a free block is in, and what it counts towards. */
#include "pool.h"

#define TIMES_2(n) n, n
#define TIMES_4(n) TIMES_2(n), TIMES_2(n)
#define TIMES_8(n) TIMES_4(n), TIMES_4(n)
#define TIMES_16(n) TIMES_8(n), TIMES_8(n)
#define ONCE(n) n
#define EIGHT_CLASSES(times, n)                                                               \
    times(n), times((n) + 1), times((n) + 2), times((n) + 3), times((n) + 4), times((n) + 5), \
        times((n) + 6), times((n) + 7)

const uint8_t lull_short_classes[TILE_GRANULES] = {
    EIGHT_CLASSES(ONCE, 0),     EIGHT_CLASSES(ONCE, 8),     EIGHT_CLASSES(TIMES_2, 16),
    EIGHT_CLASSES(TIMES_4, 24), EIGHT_CLASSES(TIMES_8, 32), EIGHT_CLASSES(TIMES_16, 40)};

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
    ASSERT(holds_lock() || !lull_pool.banks);
    row_unblacken(row_of(bank, start), bit_of(start));
    block_index(bank, start, end);
    relist(bank, start, end, true);
}

void lull_unlist(struct bank *bank, granule start, granule end)
{
    ASSERT_LOCKED();
    relist(bank, start, end, false);
}
