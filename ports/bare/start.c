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

/* Read from memory, since position-independent code can name a weak symbol only through a global
 * offset table. */
static const char *const volatile stack[] = {lull_port_stack_low, lull_port_stack_high};
static const char *const volatile data[] = {lull_port_data_start, lull_port_data_end};
static const char *const volatile bss[] = {lull_port_bss_start, lull_port_bss_end};

static lull_status add_section(const char *const volatile bounds[2])
{
    return lull_add_root_range(bounds[0], (uintptr_t)bounds[1] - (uintptr_t)bounds[0]);
}

__attribute__((weak)) lull_status lull_port_start(void)
{
    static struct lull_thread only_thread;
    only_thread.stack_low = stack[0];
    only_thread.stack_high = stack[1];

    lull_status status = lull_thread_attach(&only_thread);
    if (status != LULL_OK)
        return status;
    lull_thread_switch(&only_thread);
    status = add_section(data);
    return status == LULL_OK ? add_section(bss) : status;
}

__attribute__((weak)) void lull_port_statics(lull_range_visitor *visit, void *arg)
{
    visit(data[0], (uintptr_t)data[1] - (uintptr_t)data[0], arg);
    visit(bss[0], (uintptr_t)bss[1] - (uintptr_t)bss[0], arg);
}
