/* CPUs come and go. Each later one starts, and stops, on the stack of its idle thread. */
#include "../cpus.h"

#include "../lock.h"
#include "../memory.h"
#include "../timer.h"
#include "cpu.h"

#include <hal/board.h>
#include <hal/kernel.h>
#include <lull/smp.h>

#define MOST_TICKS_TO_START (20 * TICKS_PER_SECOND)

unsigned cpus_count(void)
{
    return board_cpu_count();
}

/* With the two stores below: a CPU is not seen running before it can be interrupted, nor stopped
 * before its last store has landed. */
bool cpu_is_running(unsigned number)
{
    return __atomic_load_n(&cpus[number].has_power, __ATOMIC_ACQUIRE);
}

static void set_power(bool on)
{
    __atomic_store_n(&own_cpu()->has_power, on, __ATOMIC_RELEASE);
}

void power_down(void)
{
    set_power(false);
    board_cpu_stop();
}

void cpus_start(void)
{
    spinlocks_start();
    set_power(true);
    for (unsigned number = 1; number < cpus_count(); number++)
        cpu_start(number);
}

void cpu_start(unsigned number)
{
    board_cpu_start(number, (char *)cpus[number].idle->stack + board_stack_size);
    for (uint32_t ticks = 0; cpus[number].state != CPU_ONLINE; ticks++) {
        if (ticks == MOST_TICKS_TO_START)
            kernel_panic("CPU %u did not start", number);
        thread_sleep(1);
    }
}

void kernel_cpu_main(void)
{
    set_power(true);
    board_timer_start(TICKS_PER_SECOND);
    must_succeed(lull_smp_join(), "joining a CPU");
    cpu_set_state(cpu_number(), CPU_ONLINE);
    own_cpu()->idle->body(NULL);
    kernel_panic("an idle thread returned");
}

void cpu_stop(unsigned number)
{
    cpu_set_state(number, CPU_LEAVING);
    while (cpu_is_running(number))
        thread_sleep(1);
}

void cpu_stop_if_asked(void)
{
    if (own_cpu()->state != CPU_LEAVING)
        return;
    cpu_set_state(cpu_number(), CPU_APART);
    must_succeed(lull_smp_leave(), "taking a CPU out");
    lull_port_mask();
    power_down();
}
