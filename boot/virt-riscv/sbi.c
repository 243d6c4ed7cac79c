/* Time on RV64 in supervisor mode, where the firmware owns the timer. */
#include "../virt/virt.h"
#include <hal/board.h>
#include <hal/kernel.h>
#include <hal/smp.h>
#include <riscv/kernel/csr.h>

enum {
    EXTENSION_TIME = 0x54494d45,
    SET_TIMER = 0
};

uint64_t board_clock(void)
{
    return MAX_CPUS > 1 ? timer_now() : CSR_READ(cycle);
}

uint64_t timer_now(void)
{
    return CSR_READ(time);
}

void timer_set_deadline(uint64_t when)
{
    register uintptr_t a0 __asm__("a0") = when;
    register uintptr_t a6 __asm__("a6") = SET_TIMER;
    register uintptr_t a7 __asm__("a7") = EXTENSION_TIME;
    __asm__ volatile("ecall" : "+r"(a0) : "r"(a6), "r"(a7) : "a1", "memory");
    long error = (long)a0;
    if (error != 0)
        kernel_panic("the firmware refused to set the timer: SBI error %ld", error);
}
