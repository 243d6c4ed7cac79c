/* The CPU's virtual timer. It is the clock too, since the cycle counter has only 32 bits. */
#include "../virt-arm/devices.h"
#include "../virt/virt.h"
#include <arm/kernel/cp15.h>
#include <arm/kernel/frame.h>
#include <hal/board.h>

uint64_t board_clock(void)
{
    return timer_now();
}

uint32_t timer_hz(void)
{
    return CP15_READ(CNTFRQ);
}

uint64_t timer_now(void)
{
    uint64_t count;
    __asm__ volatile("isb; mrrc p15, 1, %Q0, %R0, c14" : "=r"(count));
    return count;
}

void timer_set_deadline(uint64_t when)
{
    __asm__ volatile("mcrr p15, 3, %Q0, %R0, c14; isb" : : "r"(when) : "memory");
}

void timer_unmask(void)
{
    gic_start();
    CP15_WRITE(CNTV_CTL, 1);
    __asm__ volatile("cpsie aif" : : : "memory");
}

bool board_interrupt(void)
{
    return gic_serve();
}
