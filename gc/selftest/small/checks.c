/* Checks of what the small plan does in its own way. */
#include "../../plan/small/heap.h"
#include "../check.h"
#include "../objects.h"

struct cell *lull_selftest_new_cell(void)
{
    return lull_alloc(sizeof(struct cell));
}

bool lull_selftest_has_spare_byte(void)
{
    return !lull_small_heap->no_spare_byte;
}

/* A collection is due once half of the free memory has been allocated. */
static const char *idle_time_reclaims(struct trial *trial)
{
    if (!trial->own_heap) /* another thread may collect first */
        return skip(trial, "the heap is in use");
    lull_collect();
    size_t free = lull_selftest_stats()->free;
    for (size_t i = 0; i <= free / 2 / GRANULE_BYTES; i++) {
        if (!lull_alloc_data(0))
            return lull_advice_on_no_memory;
    }
    size_t used = lull_selftest_stats()->used;
    if (lull_idle(NULL, NULL))
        return "lull_idle did not finish a cycle";
    return lull_selftest_stats()->used < used ? NULL : lull_advice_on_garbage;
}

const struct check lull_plan_checks[] = {
    {"idle time reclaims garbage", idle_time_reclaims},
    {NULL, NULL},
};
