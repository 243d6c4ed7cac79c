/* This kernel's port of Lull. Masking and lull_port_start are the library's defaults. The rest of
 * the port is one call each to lull_thread_attach, _detach, _switch and lull_idle. */
#include "console.h"
#include "scheduler.h"

#include <hal/board.h>
#include <hal/cpu.h>
#include <hal/kernel.h>
#include <hal/smp.h>
#include <lull/port.h>

static uintptr_t mask_before_hold[MAX_CPUS];

void lull_port_hold(enum lull_hold whom)
{
    if (whom == LULL_HOLD_THREADS)
        scheduler_raise_to_ceiling();
    else
        mask_before_hold[cpu_number()] = lull_port_mask();
}

void lull_port_release(enum lull_hold whom)
{
    if (whom == LULL_HOLD_THREADS)
        scheduler_leave_ceiling();
    else
        lull_port_unmask(mask_before_hold[cpu_number()]);
}

bool lull_port_in_handler(void)
{
    return cpu_in_handler();
}

void lull_port_panic(const char *message)
{
    kernel_panic("Lull: %s", message);
}

uint64_t lull_port_clock(void)
{
    return board_clock();
}

uint32_t lull_port_clock_khz(void)
{
    return board_clock_khz();
}

void lull_port_log(const char *text)
{
    print("%s", text);
}
