/* From the entry code to the kernel, and out again. Paging stays off. */
#include "../virt/virt.h"
#include <hal/board.h>
#include <hal/cpu.h>
#include <hal/kernel.h>
#include <riscv/kernel/csr.h>
#include <riscv/kernel/frame.h>

/* SiFive's test device, since an SBI shutdown cannot pass a status. */
#define FINISHER (*(volatile uint32_t *)0x100000)
enum {
    FINISHER_PASS = 0x5555,
    FINISHER_FAIL_WITH_1 = 0x3333 | 1 << 16
};

/* RAM may run up to the last address, but a pointer just past it would be NULL. */
#define REACH (UINTPTR_MAX - 4095)

static uint32_t timebase_hz;

void virt_main(const void *tree)
{
    timebase_hz = virt_read_tree(tree, REACH)->timebase_hz;
    if (timebase_hz < 1000)
        kernel_panic("bad device tree: its CPUs have no timebase-frequency of 1 kHz or more");
#ifdef LULL_SMP
    virt_find_cpus(tree);
#endif
    kernel_main();
}

uint32_t timer_hz(void)
{
    return timebase_hz;
}

void timer_unmask(void)
{
    CSR_SET(CSR(ie), 1 << INTERRUPT_TIMER);
    CSR_SET(CSR(status), STATUS_ENABLED);
}

bool board_interrupt(void)
{
    virt_schedule_tick();
    return kernel_tick();
}

void board_power_off(int status)
{
    FINISHER = status == 0 ? FINISHER_PASS : FINISHER_FAIL_WITH_1;
    for (;;)
        cpu_halt();
}
