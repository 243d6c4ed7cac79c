/* Several CPUs, as far as the rest of the kernel sees them. The code is in smp/. */
#ifndef KERNEL_CPUS_H
#define KERNEL_CPUS_H

#include <hal/smp.h>

#define ANY_CPU MAX_CPUS

#ifdef LULL_SMP
/* How many the machine has, running or not. */
unsigned cpus_count(void);

/* Starts the others, once each has an idle thread. */
void cpus_start(void);

/* Starts or stops one, other than CPU 0, and waits for that. Threads that were bound to a CPU are
 * set free when it stops. For one thread at a time. */
void cpu_start(unsigned number);
void cpu_stop(unsigned number);
bool cpu_is_running(unsigned number);

/* The idle thread calls this in each turn. It does not return if its CPU is to stop. */
void cpu_stop_if_asked(void);

/* Keeps the caller, and the threads that it starts from now on, to one running CPU, or to ANY_CPU.
 * Returns the earlier choice. */
unsigned cpu_bind(unsigned number);

/* For a panic, with interrupts masked. It returns on only one CPU, which no spin lock then delays.
 */
void cpus_freeze_others(void);

/* Prints what each CPU has done since the first of these calls. */
void cpus_begin_summary(void);
void cpus_summarize(void);
#else
#define cpus_count() 1U
#define cpus_start() ((void)0)
#define cpu_stop_if_asked() ((void)0)
#define cpus_freeze_others() ((void)0)
#define cpus_begin_summary() ((void)0)
#define cpus_summarize() ((void)0)

static inline unsigned cpu_bind(unsigned number)
{
    return number;
}
#endif

#endif
