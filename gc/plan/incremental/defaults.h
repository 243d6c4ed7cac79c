/* The settings that follow the pool's size, unless the program gives them. */
#ifndef LULL_PLAN_INCREMENTAL_DEFAULTS_H
#define LULL_PLAN_INCREMENTAL_DEFAULTS_H

#include "../../heap/granule.h"

enum {
    LEAST_MARK_STACK = 16
};

/* The largest power of two in `value`, kept between two others. */
size_t lull_power_between(size_t value, size_t least, size_t most);

static inline size_t default_page_size(size_t pool_size)
{
    return lull_power_between(pool_size / 64, ROW_BYTES, 4096);
}

static inline size_t default_mark_stack(size_t pool_size)
{
    return lull_power_between(pool_size / 1024 / sizeof(word),
                              pool_size > 16 * 1024 ? 32 : LEAST_MARK_STACK, 1 << 16);
}

static inline size_t default_max_types(size_t pool_size)
{
    return lull_power_between(pool_size / 1024, 16, 1024);
}

#endif
