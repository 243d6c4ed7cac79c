/* The default interrupt mask, for EL1 and above. */
#include <lull/cpu.h>
#include <lull/port.h>

/* Masks FIQ as well as IRQ: which of them a device raises is the board's choice. */
__attribute__((weak)) uintptr_t lull_default_mask(void)
{
    uintptr_t saved;
    __asm__ volatile("mrs %0, daif\n"
                     "msr daifset, #3"
                     : "=r"(saved)
                     :
                     : "memory");
    return saved;
}

uintptr_t lull_port_mask(void) __attribute__((weak, alias("lull_default_mask")));

__attribute__((weak)) void lull_port_unmask(uintptr_t saved)
{
    __asm__ volatile("msr daif, %0" : : "r"(saved) : "memory");
}

/* The CPU cannot tell a handler from masked code. A port whose handlers use the heap says so. */
__attribute__((weak)) bool lull_port_in_handler(void)
{
    return false;
}

/* A port with a mask of its own may run at EL0, where reading this register traps. */
__attribute__((weak)) bool lull_port_interrupt_pending(void)
{
    enum {
        IRQ_OR_FIQ = 3 << 6
    };
    if (!lull_mask_is_default())
        return false;
    uintptr_t status;
    __asm__ volatile("mrs %0, isr_el1" : "=r"(status));
    return status & IRQ_OR_FIQ;
}
