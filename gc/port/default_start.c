/* The stack and static data of a program with one thread, as linker/lull.ld exports them. */
#include <lull/port.h>
#include <lull/roots.h>

/* Weak, so that a program with its own lull_port_start links without them. */
extern const char lull_port_stack_low[] __attribute__((weak));
extern const char lull_port_stack_high[] __attribute__((weak));
extern const char lull_port_data_start[] __attribute__((weak));
extern const char lull_port_data_end[] __attribute__((weak));
extern const char lull_port_bss_start[] __attribute__((weak));
extern const char lull_port_bss_end[] __attribute__((weak));

static lull_status add_section(const char *start, const char *end)
{
    return lull_add_root_range(start, (uintptr_t)end - (uintptr_t)start);
}

__attribute__((weak)) lull_status lull_port_start(void)
{
    static struct lull_thread only_thread;
    only_thread.stack_low = lull_port_stack_low;
    only_thread.stack_high = lull_port_stack_high;

    lull_status status = lull_thread_attach(&only_thread);
    if (status != LULL_OK)
        return status;
    lull_thread_switch(&only_thread);
    status = add_section(lull_port_data_start, lull_port_data_end);
    return status == LULL_OK ? add_section(lull_port_bss_start, lull_port_bss_end) : status;
}
