/* Starting the plan. It is inline, so that with no settings they are all constants. */
#ifndef LULL_PLAN_INCREMENTAL_START_H
#define LULL_PLAN_INCREMENTAL_START_H

#include "defaults.h"
#include "parallel.h"
#include "termination.h"

/* The first bank begins with the mark stack. The rest of `given` is in lull_cycle already. */
static ALWAYS_INLINE lull_status start_plan(void *base, size_t size,
                                            const struct lull_config *given)
{
    struct lull_config *own = as_base(&lull_cycle.config);
    if (size < ROW_BYTES)
        return LULL_BANK_TOO_SMALL;
    const size_t entries =
        given->mark_stack_entries ? given->mark_stack_entries : default_mark_stack(size);
    own->mark_stack_entries = entries;
    own->page_size = given->page_size ? given->page_size : default_page_size(size);
    own->max_types = given->max_types ? given->max_types : default_max_types(size);
    own->slice_work = given->slice_work ? given->slice_work : DEFAULT_SLICE_WORK;
    marker_init(&lull_marker, base, entries);
    buffers_start(given->no_spare_byte);
    if (given->no_spare_byte)
        lull_make_tight(GRANULE_SHIFT);
    lull_roots.own_bytes = TERMINATION_END;

    size_t taken = entries * sizeof(word);
    lull_status status = SEVERAL_CPUS ? lull_parallel_start((word)base, size, &taken) : LULL_OK;
    if (status == LULL_OK)
        status = pool_start((word)base, size, taken);
    if (status == LULL_OK) {
        lull_pacer_reset(lull_pool.capacity);
        this_cpu()->joined = true;
    }
    return status;
}

#endif
