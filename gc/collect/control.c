/* Settings at run time, and the lock against collection. */
#include "../base/core.h"

enum lull_phase lull_current_phase(void)
{
    return lull_core ? lull_core->phase : LULL_RESTING;
}

lull_status lull_get_config(struct lull_config *config)
{
    if (!config)
        return lull_report(LULL_BAD_ARGUMENT);
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    lull_lock();
    copy_bytes(config, &lull_core->config, sizeof *config);
    lull_unlock();
    return LULL_OK;
}

static bool keeps(size_t wanted, size_t fixed)
{
    return !wanted || wanted == fixed;
}

static bool conflicts(bool strict)
{
    if (!strict || !lull_layers)
        return false;
    lull_port_log("lull: strict mode cannot be combined with ");
    lull_port_log(lull_layers->name);
    lull_port_log("\n");
    return true;
}

void lull_add_layer(struct layer *layer)
{
    layer->next = lull_layers;
    lull_layers = layer;
    if (conflicts(lull_core->config.strict))
        lull_port_panic("pointers would be stored without LULL_STORE; turn strict mode off");
    layer->active = true;
}

static void change_config(struct lull_config *config, const struct lull_config *wanted)
{
    config->strict = wanted->strict;
    config->slice_work = wanted->slice_work ? wanted->slice_work : DEFAULT_SLICE_WORK;
    config->slice_time = wanted->slice_time;
    config->start_after = wanted->start_after;
    config->out_of_memory = wanted->out_of_memory;
    config->out_of_memory_arg = wanted->out_of_memory_arg;
    lull_core->round.strict &= wanted->strict;
    if (lull_core->phase == LULL_RESTING)
        lull_pacing_add(0);
}

lull_status lull_set_config(const struct lull_config *wanted)
{
    if (!wanted)
        return lull_report(LULL_BAD_ARGUMENT);
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    struct lull_config *config = &lull_core->config;
    if (!keeps(wanted->page_size, config->page_size) ||
        !keeps(wanted->mark_stack_entries, config->mark_stack_entries) ||
        !keeps(wanted->max_types, config->max_types) ||
        (config->max_cpus && !keeps(wanted->max_cpus, config->max_cpus)) || /* 0 on one CPU */
        !keeps(wanted->no_spare_byte, config->no_spare_byte))
        return lull_report(LULL_BAD_CONFIG);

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
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    lull_lock();
    lull_core->inhibitions++;
    lull_unlock();
    return LULL_OK;
}

lull_status lull_allow_collection(void)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    lull_lock();
    if (lull_core->inhibitions) {
        lull_core->inhibitions--;
        round_invalidate(&lull_core->round); /* a pointer may have been hidden meanwhile */
    } else {
        status = LULL_UNBALANCED;
    }
    lull_unlock();
    return lull_report(status);
}
