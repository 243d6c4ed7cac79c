/* The default interrupt mask, for every mode but the user's. */
#include "inline.h"
#include <lull/cpu.h>
#include <lull/port.h>

/* Masks FIQ as well as IRQ: which of them a device raises is the board's choice. */
__attribute__((weak)) uintptr_t lull_default_mask(void)
{
    const uintptr_t saved = lull_arm_status();
    /* The caller has given up its privilege since lull_init. A panic would mask, and recur. */
    if ((saved & LULL_ARM_MODE) == LULL_ARM_USER_MODE)
        __builtin_trap();
    __asm__ volatile("cpsid if" : : : "memory");
    return saved;
}

uintptr_t lull_port_mask(void) __attribute__((weak, alias("lull_default_mask")));

/* It leaves the mode alone, as `saved` may come from another. */
__attribute__((weak)) void lull_port_unmask(uintptr_t saved)
{
    enum {
        FIQ_MASKED = 1 << 6,
        IRQ_MASKED = 1 << 7
    };
    if (!(saved & FIQ_MASKED))
        __asm__ volatile("cpsie f" : : : "memory");
    if (!(saved & IRQ_MASKED))
        __asm__ volatile("cpsie i" : : : "memory");
}

/* A kernel that moves its handlers to another mode says so itself. */
__attribute__((weak)) bool lull_port_in_handler(void)
{
    enum {
        FIQ_MODE = 0x11,
        IRQ_MODE = 0x12
    };
    const unsigned mode = lull_arm_status() & LULL_ARM_MODE;
    return mode == FIQ_MODE || mode == IRQ_MODE;
}

/* ISR came with the security extension. Each CPU with virtualisation or a generic timer has it too,
 * and on the others reading it traps. */
__attribute__((weak)) bool lull_port_interrupt_pending(void)
{
    enum {
        FEATURES_WITH_ISR = 0xFF0F0,
        IRQ_OR_FIQ = 3 << 6
    };
    if (!lull_arm_is_privileged())
        return false;
    uint32_t features;
    uint32_t pending = 0;
    __asm__ volatile("mrc p15, 0, %0, c0, c1, 1" : "=r"(features));
    if (features & FEATURES_WITH_ISR)
        __asm__ volatile("mrc p15, 0, %0, c12, c1, 0" : "=r"(pending));
    return pending & IRQ_OR_FIQ;
}
