/* The default mask is for privileged code: no other can write PRIMASK. A port that must leave
 * its most urgent interrupts on replaces the pair with one that raises BASEPRI. */
#include "inline.h"
#include <lull/cpu.h>
#include <lull/port.h>

__attribute__((weak)) uintptr_t lull_default_mask(void)
{
    uintptr_t before;
    uintptr_t after;

    __asm__ volatile("mrs %0, primask\n"
                     "cpsid i\n"
                     "mrs %1, primask"
                     : "=r"(before), "=r"(after)
                     :
                     : "memory");
    /* The caller has given up its privilege since lull_init. A panic would mask, and recur. */
    if (!after)
        __builtin_trap();
    return before;
}

uintptr_t lull_port_mask(void) __attribute__((weak, alias("lull_default_mask")));

__attribute__((weak)) void lull_port_unmask(uintptr_t saved)
{
    __asm__ volatile("msr primask, %0" : : "r"(saved) : "memory");
}

__attribute__((weak)) bool lull_port_in_handler(void)
{
    uintptr_t exception;

    __asm__ volatile("mrs %0, ipsr" : "=r"(exception));
    return exception != 0;
}

/* Unprivileged code may not read ICSR. */
__attribute__((weak)) bool lull_port_interrupt_pending(void)
{
    enum {
        VECTPENDING = 0x1FF << 12, /* disregards PRIMASK, but not BASEPRI */
        PENDSTSET = 1 << 26
    };
    const volatile uint32_t *icsr = (const volatile uint32_t *)0xE000ED04;
    return (lull_is_privileged() ? *icsr : 0) & (VECTPENDING | PENDSTSET);
}
