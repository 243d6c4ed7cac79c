/* SysTick gives the ticks. The clock is a second counter, so that it loses no time when interrupts
 * stay masked for several periods. */
#include "machine.h"
#include <cortex-m/kernel/system.h>
#include <cortex-m/kernel/systick.h>
#include <hal/kernel.h>
#include <lull/port.h>

void board_timer_start(uint32_t hz)
{
    systick_start(machine_hz / hz);
    lull_port_unmask(0);
}

uint64_t board_clock(void)
{
    static uint64_t now; /* guarded by the mask */
    const uintptr_t saved = lull_port_mask();
    const uint64_t result = now += machine_cycles() - (uint32_t)now;

    lull_port_unmask(saved);
    return result;
}

uint32_t board_clock_khz(void)
{
    return machine_hz / 1000;
}

void arm_systick_isr(void)
{
    if (kernel_tick())
        ICSR = ICSR_PENDSVSET;
    board_clock(); /* so that no wrap of the counter goes unseen */
}
