/* Steering the collector: settings, single steps, and holding it off. */
#include "control.h"
#include "../plan/incremental/pacer.h"
#include "../plan/incremental/run.h"
#include "../plan/incremental/termination.h"
#include "../plan/incremental/with_settings.h"
#include "../plan/incremental/world.h"
#include "../plan/plan.h"
#include "../sync/context.h"
#include "../trace/extension.h"

enum lull_phase lull_current_phase(void)
{
    return lull_cycle.phase;
}

lull_status lull_get_config(struct lull_config *config)
{
    if (!config)
        return lull_report(LULL_BAD_ARGUMENT);
    lull_status status = lull_check_reader();
    if (status != LULL_OK)
        return status;
    bool took = lock_unless_held();
    copy_bytes(config, &lull_cycle.config, sizeof *config);
    unlock_if(took);
    return LULL_OK;
}

static bool keeps(size_t wanted, size_t fixed)
{
    return !wanted || wanted == fixed;
}

/* The program may have read the settings before more memory changed a default. */
static bool keeps_default(size_t wanted, size_t now)
{
    bool was_default = lull_pool.more && is_power_of_two(wanted) && wanted < now;
    return keeps(wanted, now) || was_default;
}

static bool conflicts(bool strict)
{
    const struct extension *unbarriered = strict ? lull_extension_with(TRAIT_UNBARRIERED) : NULL;
    if (!unbarriered)
        return false;
    lull_port_log("lull: strict mode cannot be combined with ");
    lull_port_log(unbarriered->ops->name);
    lull_port_log(" without the plugin\n");
    return true;
}

__attribute__((weak)) void lull_extend_unbarriered(struct extension *extension,
                                                   const struct extension_ops *ops)
{
    lull_extend(extension, ops, 0);
    if (conflicts(lull_cycle.config.strict))
        lull_port_panic("pointers would be stored without the barrier");
}

static void change_promises(struct lull_config *config, const struct lull_config *wanted)
{
    bool had_fields = is_promised(LULL_FIELDS_USE_THE_BARRIER);
    bool withdraws = config->strict > wanted->strict || config->promises & ~wanted->promises;
    config->strict = wanted->strict;
    config->promises = wanted->promises;
    cycle_pass_promises_on();
    if (withdraws)
        lull_termination_withdraw();
    if (!had_fields || is_promised(LULL_FIELDS_USE_THE_BARRIER))
        return;

    lull_cycle.withdrawals++;
    if (lull_cycle.phase == LULL_CLEARING) {
        lull_world_stop();
        lull_call_hooks(HOOK_CLEAR_AT_ONCE, NULL);
        lull_world_resume();
    }
}

static void change_config(struct lull_config *config, const struct lull_config *wanted)
{
    change_promises(config, wanted);
    config->slice_work = wanted->slice_work ? wanted->slice_work : DEFAULT_SLICE_WORK;
    config->slice_time = wanted->slice_time;
    config->start_after = wanted->start_after;
    config->out_of_memory = wanted->out_of_memory;
    config->out_of_memory_arg = wanted->out_of_memory_arg;
    config->cpu_share = wanted->cpu_share;
    config->cpu_window = wanted->cpu_window;
    lull_settings_apply();
    if (lull_cycle.phase == LULL_RESTING)
        lull_pacer_reset(0);
}

lull_status lull_set_config(const struct lull_config *wanted)
{
    if (!wanted)
        return lull_report(LULL_BAD_ARGUMENT);
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    struct lull_config *config = &lull_cycle.config;
    if (!keeps(wanted->page_size, config->page_size) ||
        !keeps_default(wanted->mark_stack_entries, config->mark_stack_entries) ||
        !keeps_default(wanted->max_types, config->max_types) ||
        (config->max_cpus && !keeps(wanted->max_cpus, config->max_cpus)) || /* 0 on one CPU */
        !keeps(wanted->no_spare_byte, config->no_spare_byte))
        return lull_report(LULL_BAD_CONFIG);
    if ((status = lull_settings_check(wanted)) != LULL_OK)
        return lull_report(status);

    lull_lock();
    if (conflicts(wanted->strict))
        status = LULL_BAD_CONFIG;
    else
        change_config(config, wanted);
    lull_unlock();
    return lull_report(status);
}

lull_status lull_inhibit_collection(void)
{
    lull_status status = INSIST_ON_THREAD("lull_inhibit_collection");
    if (status != LULL_OK)
        return status;
    lull_lock();
    lull_cycle_inhibit();
    lull_unlock();
    return LULL_OK;
}

lull_status lull_allow_collection(void)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    lull_lock();
    if (lull_cycle.inhibitions)
        lull_cycle_allow();
    else
        status = LULL_UNBALANCED;
    lull_unlock();
    return lull_report(status);
}

DOORWAY bool lull_step(void)
{
    PAD(0);
    return ENTER_TO_ASK(lull_plan_give_time, 0, 0, LULL_BY_STEP);
}

void lull_request_cycle(void)
{
    if (is_started())
        pacer_request_cycle();
    else
        lull_report(LULL_NOT_STARTED);
}
