/* A set of physical addresses. */
#ifndef DEVICETREE_RANGES_H
#define DEVICETREE_RANGES_H

#include "fault.h"
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    DT_MAX_RANGES = 32
};

struct dt_range {
    uint64_t start;
    uint64_t end; /* the first address after it */
};

/* In rising order; none is empty, and no two touch. */
struct dt_ranges {
    size_t count;
    struct dt_range at[DT_MAX_RANGES];
};

/* A call that fails leaves the set as it was. */
enum dt_fault dt_ranges_add(struct dt_ranges *set, uint64_t start, uint64_t size);
enum dt_fault dt_ranges_remove(struct dt_ranges *set, uint64_t start, uint64_t size);

bool dt_ranges_hold(const struct dt_ranges *set, uint64_t start, uint64_t size);

#endif
