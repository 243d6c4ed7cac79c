/* The CPU's virtual timer, through a GICv2. */
#include "../virt/virt.h"
#include "devices.h"
#include <aarch64/kernel/frame.h>
#include <aarch64/kernel/sysreg.h>
#include <hal/board.h>
#include <hal/kernel.h>

#define DISTRIBUTOR_CONTROL DEVICE_REGISTER(GIC_DISTRIBUTOR)
#define DISTRIBUTOR_ENABLE DEVICE_REGISTER(GIC_DISTRIBUTOR + 0x100)
#define CPU_CONTROL DEVICE_REGISTER(GIC_CPU)
#define CPU_PRIORITY_MASK DEVICE_REGISTER(GIC_CPU + 0x04)
#define CPU_ACKNOWLEDGE DEVICE_REGISTER(GIC_CPU + 0x0c)
#define CPU_END DEVICE_REGISTER(GIC_CPU + 0x10)

enum {
    IRQ_TIMER = 27,
    IRQ_SPURIOUS = 1023
};

uint64_t board_clock(void)
{
    return SYSREG_READ(pmccntr_el0);
}

uint32_t timer_hz(void)
{
    return (uint32_t)SYSREG_READ(cntfrq_el0);
}

uint64_t timer_now(void)
{
    return SYSREG_READ(cntvct_el0);
}

void timer_set_deadline(uint64_t when)
{
    SYSREG_WRITE(cntv_cval_el0, when);
}

void timer_unmask(void)
{
    DISTRIBUTOR_ENABLE = 1U << IRQ_TIMER;
    DISTRIBUTOR_CONTROL = 1;
    CPU_PRIORITY_MASK = 0xff;
    CPU_CONTROL = 1;
    SYSREG_WRITE(cntv_ctl_el0, 1);
    __asm__ volatile("msr daifclr, #0xf" : : : "memory");
}

bool board_interrupt(void)
{
    uint32_t irq = CPU_ACKNOWLEDGE;
    if (irq == IRQ_SPURIOUS)
        return false;
    if (irq != IRQ_TIMER)
        kernel_panic("unexpected interrupt %u", (unsigned)irq);
    bool wants_switch = virt_tick();
    CPU_END = irq; /* only now, with the deadline moved, has the timer lowered its line */
    return wants_switch;
}
