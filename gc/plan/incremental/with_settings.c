#include "with_settings.h"
#include "../../trace/types.h"
#include "../plan.h"
#include "defaults.h"
#include "start.h"
#include "strict.h"

enum {
    MOST_TYPES = 1 << TYPE_INDEX_BITS,
    MOST_PAGE_SIZE = 1 << 20,
    WORK_BETWEEN_CLOCK_READINGS = 64
};

size_t lull_timed_slice(size_t budget)
{
    size_t began = (size_t)lull_port_clock();
    enum lull_phase phase = lull_cycle.phase;
    size_t work = 0;
    do
        work += lull_cycle_work(min_of(budget - work, WORK_BETWEEN_CLOCK_READINGS));
    while (work && work < budget && lull_cycle.phase == phase && lull_roots.scan.error == LULL_OK &&
           (size_t)lull_port_clock() - began < lull_cycle.config.slice_time);
    return work;
}

bool lull_ask_program(const struct request *request)
{
    const struct lull_config *config = &lull_cycle.config;
    return config->out_of_memory && config->out_of_memory(request->granules * GRANULE_BYTES,
                                                          request->why, config->out_of_memory_arg);
}

lull_status lull_settings_check(const struct lull_config *config)
{
    if (config->promises > ALL_PROMISES || config->cpu_share > 100)
        return LULL_BAD_CONFIG;
    return (config->cpu_share || config->cpu_window) && !lull_has_clock() ? LULL_NO_CLOCK : LULL_OK;
}

void lull_settings_apply(void)
{
    cycle_pass_promises_on();
    lull_strict_apply();
    lull_budget_apply();
}

static bool is_unset_or_within(size_t value, size_t least, size_t most)
{
    return !value || (value >= least && value <= most);
}

lull_status lull_plan_start_with(void *base, size_t size, const struct lull_config *config)
{
    bool is_sound =
        is_power_of_two(config->page_size) &&
        is_unset_or_within(config->page_size, ROW_BYTES, MOST_PAGE_SIZE) &&
        is_unset_or_within(config->mark_stack_entries, LEAST_MARK_STACK, size / sizeof(word)) &&
        config->max_types <= MOST_TYPES;
    lull_status status = is_sound ? lull_settings_check(config) : LULL_BAD_CONFIG;
    if (size < ROW_BYTES)
        return LULL_BANK_TOO_SMALL;
    if (status != LULL_OK)
        return status;
    copy_bytes(&lull_cycle.config, config, sizeof *config);
    return start_plan(base, size, config);
}

void lull_plan_apply_settings(void)
{
    lull_lock();
    lull_settings_apply();
    lull_unlock();
}
