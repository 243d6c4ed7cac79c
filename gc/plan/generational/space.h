/* What reports and dumps may ask about regions, without linking the generational plan. */
#ifndef LULL_PLAN_GENERATIONAL_SPACE_H
#define LULL_PLAN_GENERATIONAL_SPACE_H

#include "../../heap/pool.h"
#include <lull/regions.h>

enum {
    REGION_OWNER = LAST_SPACE
};

/* All regions are one space. Its buffers are for fixed types, and for movable ones. */
struct region_space {
    struct space space;
    enum lull_role (*role)(const struct bank *bank, granule block);
    void (*count)(struct lull_region_stats *stats);
};

/* NULL until lull_regions_start. */
static inline const struct region_space *region_space(void)
{
    return (const struct region_space *)lull_space_of(REGION_OWNER);
}

/* Any other block of the pool's is LULL_ROLE_UNMANAGED, even a free one. */
static inline enum lull_role role_of_block(const struct bank *bank, granule block)
{
    const struct region_space *regions = region_space();
    return regions ? regions->role(bank, block) : LULL_ROLE_UNMANAGED;
}

#endif
