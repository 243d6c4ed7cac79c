/* The port of a program with one thread, no clock and no log. */
#include <lull/cpu.h>
#include <lull/internal/start.h>
#include <lull/port.h>
#include <lull/smp.h>

#ifdef LULL_SMP
static uintptr_t masks_before_hold[LULL_MAX_CPUS];
#define mask_before_hold masks_before_hold[lull_port_cpu()]
#else
static uintptr_t mask_before_hold;
#endif

__attribute__((weak)) void lull_port_hold(enum lull_hold whom)
{
    lull_port_check_guard();
    if (whom == LULL_HOLD_HANDLERS)
        mask_before_hold = lull_port_mask();
}

__attribute__((weak)) void lull_port_release(enum lull_hold whom)
{
    if (whom == LULL_HOLD_HANDLERS)
        lull_port_unmask(mask_before_hold);
}

/* For a debugger, where there is no log. */
const char *volatile lull_panic_message;

__attribute__((weak)) void lull_port_panic(const char *message)
{
    lull_panic_message = message;
    lull_port_log("lull: ");
    lull_port_log(message);
    lull_port_log("\n");
    __builtin_trap();
}

uint64_t lull_default_clock(void)
{
    return 0;
}

__attribute__((weak, alias("lull_default_clock"))) uint64_t lull_port_clock(void);

__attribute__((weak)) uint32_t lull_port_clock_khz(void)
{
    return 0;
}

__attribute__((weak)) void lull_port_log(const char *text)
{
    (void)text;
}

#ifdef LULL_SMP
__attribute__((weak)) unsigned lull_port_cpu(void)
{
    return 0;
}

__attribute__((weak)) void lull_port_interrupt(unsigned cpu)
{
    (void)cpu;
    lull_port_panic("a second CPU has joined, but the port has no lull_port_interrupt");
}

__attribute__((weak)) void lull_port_relax(unsigned turns)
{
    (void)turns;
}
#endif
