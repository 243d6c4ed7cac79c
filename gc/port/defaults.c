/* The port of a program with one thread, no clock and no log. */
#include <lull/port.h>

static uintptr_t mask_before_hold;

__attribute__((weak)) void lull_port_hold(enum lull_hold whom)
{
    if (whom == LULL_HOLD_HANDLERS)
        mask_before_hold = lull_port_mask();
}

__attribute__((weak)) void lull_port_release(enum lull_hold whom)
{
    if (whom == LULL_HOLD_HANDLERS)
        lull_port_unmask(mask_before_hold);
}

__attribute__((weak)) void lull_port_panic(const char *message)
{
    lull_port_log("lull: ");
    lull_port_log(message);
    lull_port_log("\n");
    __builtin_trap();
}

__attribute__((weak)) uint64_t lull_port_clock(void)
{
    return 0;
}

__attribute__((weak)) uint32_t lull_port_clock_khz(void)
{
    return 0;
}

__attribute__((weak)) void lull_port_log(const char *text)
{
    (void)text;
}
