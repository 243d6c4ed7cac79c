/* Starting and stopping the plan. */
#include "../../heap/buffer.h"
#include "../../trace/extension.h"
#include "../../trace/types.h"
#include "../plan.h"
#include "defaults.h"
#include "pacer.h"
#include "parallel.h"
#include "termination.h"

enum {
    MOST_TYPES = 1 << TYPE_INDEX_BITS,
    MOST_PAGE_SIZE = 1 << 20
};

struct all_state {
    struct changes changes;
    struct extensions extensions;
    struct pool pool;
    struct marker marker;
    struct type_table types;
    struct roots roots;
    struct cycle cycle;
    struct pacer pacer;
    struct termination termination;
};

OWN_CACHE_LINE _Alignas(uint64_t) struct all_state lull_state;

_Static_assert(offsetof(struct all_state, extensions) == EXTENSIONS_AT &&
                   offsetof(struct all_state, termination) == TERMINATION_AT,
               "in the order of PLACE_STATE");

NOINLINE size_t lull_power_between(size_t value, size_t least, size_t most)
{
    return min_of((size_t)1 << highest_bit(value | least), most);
}

static bool configure(struct lull_config *config, const struct lull_config *given, size_t pool_size)
{
    if (given)
        copy_bytes(config, given, sizeof *config);
    if (!config->page_size)
        config->page_size = default_page_size(pool_size);
    if (!config->mark_stack_entries)
        config->mark_stack_entries = default_mark_stack(pool_size);
    if (!config->max_types)
        config->max_types = default_max_types(pool_size);
    if (!config->slice_work)
        config->slice_work = DEFAULT_SLICE_WORK;

    cycle_pass_promises_on();

    return config->promises <= ALL_PROMISES && is_power_of_two(config->page_size) &&
           config->page_size >= ROW_BYTES && config->page_size <= MOST_PAGE_SIZE &&
           config->max_types <= MOST_TYPES && config->mark_stack_entries >= LEAST_MARK_STACK &&
           config->mark_stack_entries <= pool_size / sizeof(word);
}

/* The first bank begins with the mark stack. */
lull_status lull_plan_start(void *base, size_t size, const struct lull_config *config)
{
    struct lull_config *own = as_base(&lull_cycle.config);
    if (size < ROW_BYTES)
        return LULL_BANK_TOO_SMALL;
    if (!configure(own, config, size))
        return LULL_BAD_CONFIG;
    marker_init(&lull_marker, base, own->mark_stack_entries);
    buffers_start(own->no_spare_byte);
    lull_roots.own_bytes = sizeof lull_state;

    size_t taken = own->mark_stack_entries * sizeof(word);
    lull_status status = SEVERAL_CPUS ? lull_parallel_start((word)base, size, &taken) : LULL_OK;
    if (status == LULL_OK)
        status = pool_start((word)base, size, taken);
    if (status == LULL_OK) {
        lull_pacer_reset(lull_pool.capacity);
        this_cpu()->joined = true;
    }
    return status;
}

void lull_plan_stop(void)
{
    DEBUG_HOOK(lull_debug_shutdown());
    word saved = mask();
    cpus_stop();

    RELEASE(lull_barrier_on, false);
    lull_buffer.room = 0;
    lull_gate.spare_granules = 0;
    buffers_admit(0, 0);
    unmask(saved);
    zero_words(&lull_state, sizeof lull_state);

    lull_epoch++;
}
