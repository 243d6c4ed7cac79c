/* Signals as interrupts. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <lull/port.h>

__attribute__((weak)) uintptr_t lull_port_mask(void)
{
    return lull_host_mask();
}

__attribute__((weak)) void lull_port_unmask(uintptr_t saved)
{
    lull_host_unmask(saved);
}

__attribute__((weak)) void lull_port_hold(enum lull_hold whom)
{
    (void)whom;
}

__attribute__((weak)) void lull_port_release(enum lull_hold whom)
{
    (void)whom;
}

__attribute__((weak)) bool lull_port_in_handler(void)
{
    return false;
}

__attribute__((weak)) bool lull_port_interrupt_pending(void)
{
    return false;
}
