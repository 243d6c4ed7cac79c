/* lull_init. It is inline, so that the form with no settings links none of their code. */
#ifndef LULL_API_INIT_H
#define LULL_API_INIT_H

#include "../plan/plan.h"
#include "../sync/context.h"
#include "range.h"
#include <lull/cpu.h>
#include <lull/internal/start.h>

static ALWAYS_INLINE lull_status start_lull(void *base, size_t size,
                                            const struct lull_config *config)
{
    if (is_started())
        return lull_report(LULL_ALREADY_STARTED);
    if (!lull_cpu_can_mask()) /* on several CPUs, even lull_report masks */
        return SEVERAL_CPUS ? LULL_CANNOT_MASK : lull_report(LULL_CANNOT_MASK);
    size = size_in_reach(base, size);
    lull_status status = check_bank_range(base, size);
    if (status == LULL_OK) {
        size = lull_port_guard_pool(base, size);
        status = config ? lull_plan_start_with(base, size, config) : lull_plan_start(base, size);
    }
    if (status == LULL_OK)
        status = lull_port_start();
    if (status != LULL_OK)
        lull_plan_stop();
    else if (config)
        lull_plan_apply_settings();
    return lull_report(status);
}

#endif
