/* The defaults for privileged code: unprivileged code cannot write PRIMASK. A port that must leave
 * its most urgent interrupts on replaces the pair with one that raises BASEPRI. */
#include <lull/port.h>

__attribute__((weak)) uintptr_t lull_port_mask(void)
{
    uintptr_t primask;

    __asm__ volatile("mrs %0, primask\n"
                     "cpsid i"
                     : "=r"(primask)
                     :
                     : "memory");
    return primask;
}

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

__attribute__((weak)) bool lull_port_interrupt_pending(void)
{
    enum {
        VECTPENDING = 0x1FF << 12, /* disregards PRIMASK, but not BASEPRI */
        PENDSTSET = 1 << 26
    };
    const volatile uint32_t *icsr = (const volatile uint32_t *)0xE000ED04;
    return *icsr & (VECTPENDING | PENDSTSET);
}
