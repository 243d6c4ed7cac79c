/* Several CPUs: what the portable kernel needs beyond the other headers, and boot/smp/ supplies.
 * Without LULL_SMP there is one CPU, and the first part of this file compiles to nothing. */
#ifndef HAL_SMP_H
#define HAL_SMP_H

#include <lull/port.h>

/* cpu_number counts from 0, which is the CPU that booted. */
#ifdef LULL_SMP
#define MAX_CPUS 8
unsigned cpu_number(void);
#else
#define MAX_CPUS 1
static inline unsigned cpu_number(void)
{
    return 0;
}
#endif

/* Between these two, or with interrupts masked, the caller cannot move to another CPU. */
static inline uintptr_t cpu_stay(void)
{
    return MAX_CPUS > 1 ? lull_port_mask() : 0;
}

static inline void cpu_roam(uintptr_t saved)
{
    if (MAX_CPUS > 1)
        lull_port_unmask(saved);
}

/* Reads the calling CPU's element of an array. */
static inline bool cpu_own_flag(const volatile bool flags[MAX_CPUS])
{
    const uintptr_t saved = cpu_stay();
    const bool flag = flags[cpu_number()];
    cpu_roam(saved);
    return flag;
}

#ifdef LULL_SMP
/* Unmasks interrupts, whatever masked them. */
void cpu_unmask(void);

/* How many CPUs the firmware lists, up to MAX_CPUS. */
unsigned board_cpu_count(void);

/* Has a CPU that is stopped, or about to stop, call kernel_cpu_main on that stack. The next call
 * must wait until it has. */
void board_cpu_start(unsigned cpu, void *stack_high);

/* Stops the calling CPU's tick, until its next board_timer_start. */
void board_timer_stop(void);

/* Powers the calling CPU down, with interrupts masked. */
_Noreturn void board_cpu_stop(void);

/* Has a CPU, which may be the caller's, call kernel_interrupted once its interrupts are unmasked.
 * It then sees the caller's earlier stores. Several calls may count as one. Any context. */
void board_cpu_interrupt(unsigned cpu);

/* One turn of a loop that waits for another CPU, after `turns` others. A long wait naps now and
 * then, since a virtual CPU that spins may be keeping the other off the host. Any context; no
 * handler runs that the caller has masked. */
void board_cpu_relax(unsigned turns);

/* The rest is the kernel's. */

/* Called as kernel_main is. It calls board_timer_start, as each CPU has a tick of its own. */
_Noreturn void kernel_cpu_main(void);

/* Call from the handler for board_cpu_interrupt. Returns what kernel_tick does. */
bool kernel_interrupted(void);

/* Call after every handler and switch: masked, with cpu_in_handler false, and on the stack of the
 * context that is about to be resumed, below it. It may return on another CPU. */
void kernel_resume(void);
#endif

#endif
