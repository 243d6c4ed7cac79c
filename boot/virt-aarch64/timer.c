/* The CPU's virtual timer, through a GICv2. */
#include "../virt/virt.h"
#include "devices.h"
#include <aarch64/kernel/frame.h>
#include <aarch64/kernel/sysreg.h>
#include <hal/board.h>
#include <hal/kernel.h>
#include <hal/smp.h>

uint64_t board_clock(void)
{
    return MAX_CPUS > 1 ? timer_now() : SYSREG_READ(pmccntr_el0);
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
    CPU_PRIORITY_MASK = EVERY_PRIORITY;
    CPU_CONTROL = 1;
    SYSREG_WRITE(cntv_ctl_el0, 1);
    __asm__ volatile("msr daifclr, #0xf" : : : "memory");
}

/* An interrupt is ended before the kernel hears of it, so that the timer can end a nap in there. */
bool board_interrupt(void)
{
    uint32_t irq = CPU_ACKNOWLEDGE;
    if (irq == IRQ_SPURIOUS)
        return false;
#ifdef LULL_SMP
    if ((irq & IRQ_WITHOUT_SENDER) == IRQ_POKE) {
        CPU_END = irq;
        __asm__ volatile("dsb sy" : : : "memory"); /* lest we read why before we have taken it */
        return kernel_interrupted();
    }
#endif
    if (irq != IRQ_TIMER)
        kernel_panic("unexpected interrupt %u", (unsigned)irq);
    virt_schedule_tick();
    CPU_END = irq; /* only now, with the deadline moved, has the timer lowered its line */
    return kernel_tick();
}
