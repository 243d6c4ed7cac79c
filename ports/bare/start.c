/* The stack and static data of a program with one thread, as linker/lull.ld exports them. */
#include <lull/internal/start.h>
#include <lull/port.h>

/* Weak, so that a program with its own lull_port_start links without them. */
extern const char lull_port_stack_low[] __attribute__((weak));
extern const char lull_port_stack_high[] __attribute__((weak));
extern const char lull_port_data_start[] __attribute__((weak));
extern const char lull_port_data_end[] __attribute__((weak));
extern const char lull_port_bss_start[] __attribute__((weak));
extern const char lull_port_bss_end[] __attribute__((weak));

/* Read as volatile, since position-independent code can name a weak symbol only through a global
 * offset table. Declared so, they would take RAM. */
static const char *const stack[] = {lull_port_stack_low, lull_port_stack_high};
static const char *const sections[LULL_START_SECTIONS][2] = {
    {lull_port_data_start, lull_port_data_end}, {lull_port_bss_start, lull_port_bss_end}};

__attribute__((weak)) lull_status lull_port_start(void)
{
    static struct lull_thread only_thread;
    const char *const volatile *bounds = stack;
    only_thread.stack_low = bounds[0];
    only_thread.stack_high = bounds[1];

    return lull_start_program(&only_thread, sections);
}

__attribute__((weak)) void lull_port_statics(lull_range_visitor *visit, void *arg)
{
    for (size_t i = 0; i < LULL_START_SECTIONS; i++) {
        const char *const volatile *bounds = sections[i];
        visit(bounds[0], (uintptr_t)bounds[1] - (uintptr_t)bounds[0], arg);
    }
}
