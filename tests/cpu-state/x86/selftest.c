/* The self-test of a freestanding build, with the port that a process needs for that. */
#include "process.h"
#include <lull/roots.h>
#include <lull/selftest.h>

extern const char __executable_start[], _end[];

static const char *stack_high;

uintptr_t lull_port_mask(void)
{
    return 0;
}

void lull_port_unmask(uintptr_t saved)
{
    (void)saved;
}

lull_status lull_port_start(void)
{
    static struct lull_thread thread;
    thread.stack_high = stack_high;
    thread.stack_low = stack_high - 65536;
    const lull_status status = lull_thread_attach(&thread);
    lull_thread_switch(&thread);
    const size_t size = (uintptr_t)_end - (uintptr_t)__executable_start;
    return status == LULL_OK ? lull_add_root_range(__executable_start, size) : status;
}

static int run(void)
{
    static _Alignas(16) char pool[65536];
    stack_high = __builtin_frame_address(0);
    return lull_selftest(pool, sizeof pool, NULL) != LULL_OK;
}
