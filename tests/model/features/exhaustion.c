/* Running out of memory. */
#include "../model.h"

static void drop_some(void)
{
    for (size_t count = choose(16); count; count--)
        store(pick_place(), NULL);
}

static bool out_of_memory(size_t size, lull_status why, void *arg)
{
    CHECK(size && why != LULL_OK && arg == &model);
    sim_check_at_rest();
    bool interruptible = model.interruptible;
    model.interruptible = false;
    model.stores++;
    size_t remedy = choose(64);
    if (remedy > 32)
        drop_some();
    bool again = remedy > 32 || (!SMALL_PLAN && remedy == 32 && add_a_bank());
    model.interruptible = interruptible;
    return again;
}

/* Lull may give up only when no garbage is left, and there is really no room. Neither can be known
 * if a handler changed the graph meanwhile. */
lull_status check_failure(size_t size, size_t stores_before)
{
    lull_status why = lull_take_error();
    if (sim.in_handler) {
        CHECK_STATUS(why, SMALL_PLAN ? LULL_WRONG_CONTEXT : LULL_RESERVE_EMPTY);
        return why;
    }
    if (why == LULL_TOO_LARGE || (why == LULL_INHIBITED && model.inhibitions))
        return why;
    if (why != LULL_FRAGMENTED && (SMALL_PLAN || why != LULL_OVER_QUOTA))
        CHECK_STATUS(why, LULL_NO_MEMORY);
    tally.refusals++;
    if (model.stores == stores_before) {
        trace_shadows();
        check_reclaimed(model.traces);
        size_t overhead = SMALL_PLAN ? 1 : MOST_OBJECT_OVERHEAD;
        CHECK(size == SIZE_MAX || stats_now().largest_free < size + overhead);
    }
    if (why == LULL_NO_MEMORY && size < 1024)
        drop_some();
    return why;
}

void check_refusal(lull_status status)
{
    CHECK_STATUS(check_failure(SIZE_MAX, SIZE_MAX), status);
}

static void configure(struct lull_config *config)
{
    if (one_in(2)) {
        config->out_of_memory = out_of_memory;
        config->out_of_memory_arg = &model;
    }
}

FEATURE(.configure = configure)
