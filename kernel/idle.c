#include "idle.h"

#include "cpus.h"
#include "memory.h"
#include "scheduler.h"

#include <hal/cpu.h>
#include <lull/port.h>

static bool work_pending(void *arg)
{
    (void)arg;
    return scheduler_switch_is_due();
}

/* A thread that ran after Lull's answer may have made more garbage, so then we ask again. */
static void idle(void *arg)
{
    (void)arg;
    for (;;) {
        const uint32_t switches = scheduler_switches();
        cpu_stop_if_asked();
        const bool more = lull_idle(work_pending, NULL);

        const uintptr_t saved = lull_port_mask();
        if (!more && switches == scheduler_switches())
            cpu_halt();
        lull_port_unmask(saved);
    }
}

void idle_start(void)
{
    for (unsigned i = 0; i < cpus_count(); i++)
        must_exist(thread_create_outside_heap("idle", PRIORITY_IDLE, idle, NULL), "an idle thread");
}
