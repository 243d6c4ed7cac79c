/* The CPU's virtual timer. */
#include "../virt-arm/devices.h"
#include "../virt/virt.h"
#include <aarch64/kernel/frame.h>
#include <aarch64/kernel/sysreg.h>
#include <hal/board.h>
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
    gic_start();
    SYSREG_WRITE(cntv_ctl_el0, 1);
    __asm__ volatile("msr daifclr, #0xf" : : : "memory");
}

bool board_interrupt(void)
{
    return gic_serve();
}
