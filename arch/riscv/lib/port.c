/* The default interrupt mask, for the privilege mode that inline.h names. */
#include "inline.h"
#include <lull/cpu.h>
#include <lull/port.h>

__attribute__((weak)) uintptr_t lull_default_mask(void)
{
    uintptr_t status;
    __asm__ volatile(LULL_WITH_CSRS("csrrci %0, " LULL_RISCV_STATUS ", %1")
                     : "=r"(status)
                     : "i"(LULL_RISCV_INTERRUPT_ENABLE)
                     : "memory");
    return status & LULL_RISCV_INTERRUPT_ENABLE;
}

uintptr_t lull_port_mask(void) __attribute__((weak, alias("lull_default_mask")));

__attribute__((weak)) void lull_port_unmask(uintptr_t saved)
{
    __asm__ volatile(LULL_WITH_CSRS("csrs " LULL_RISCV_STATUS ", %0") : : "r"(saved) : "memory");
}

/* The CPU cannot tell a handler from masked code. A port whose handlers use the heap says so. */
__attribute__((weak)) bool lull_port_in_handler(void)
{
    return false;
}

/* A port with a mask of its own may run in another mode, where reading these registers traps. */
__attribute__((weak)) bool lull_port_interrupt_pending(void)
{
#ifdef LULL_RISCV_SUPERVISOR
    const uintptr_t of_lower_modes = 0;
#else
    const uintptr_t of_lower_modes = 0x1666; /* once delegated, they wait until that mode runs */
#endif
    if (!lull_mask_is_default())
        return false;
    uintptr_t pending;
    uintptr_t enabled;
    __asm__ volatile(LULL_WITH_CSRS("csrr %0, " LULL_RISCV_MODE "ip\n"
                                    "csrr %1, " LULL_RISCV_MODE "ie")
                     : "=r"(pending), "=r"(enabled));
    return pending & enabled & ~of_lower_modes;
}
