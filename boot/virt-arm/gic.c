/* Interrupts, through a GICv2. */
#include "../virt/virt.h"
#include "devices.h"
#include <hal/kernel.h>
#include <hal/smp.h>

void gic_start(void)
{
    DISTRIBUTOR_ENABLE = 1U << IRQ_TIMER;
    DISTRIBUTOR_CONTROL = 1;
    CPU_PRIORITY_MASK = EVERY_PRIORITY;
    CPU_CONTROL = 1;
}

/* An interrupt is ended before the kernel hears of it, so that the timer can end a nap in there. */
bool gic_serve(void)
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
