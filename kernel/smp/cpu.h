/* What the files in this folder share: the state of each CPU. */
#ifndef KERNEL_SMP_CPU_H
#define KERNEL_SMP_CPU_H

#include "../thread.h"

#include <hal/smp.h>

#define CACHE_LINE 64

enum cpu_state {
    CPU_APART, /* it runs only its idle thread, if that, and its handlers leave the heap alone */
    CPU_ONLINE,
    CPU_LEAVING /* it takes no more threads */
};

/* These pointers need no barrier: the list of living threads holds the same ones. */
struct cpu {
    /* Changed under the kernel's lock. */
    _Alignas(CACHE_LINE) struct thread *idle;
    struct thread *running;
    volatile enum cpu_state state;
    volatile bool due; /* it should choose a thread afresh, and has been told so */

    /* Changed by this CPU alone, with interrupts masked. */
    struct thread *volatile at_ceiling;
    struct thread *last; /* from kernel_switch to kernel_resume */
    volatile uint32_t switches;

    /* Atomic. */
    unsigned asked; /* to call lull_smp_answer */
    bool has_power;
};

extern struct cpu cpus[MAX_CPUS];

/* With interrupts masked, or from a thread that cannot move. */
static inline struct cpu *own_cpu(void)
{
    return &cpus[cpu_number()];
}

/* Of the calling CPU, with interrupts masked. */
_Noreturn void power_down(void);

/* Changes a CPU's state, and moves threads to suit. */
void scheduler_set_state(unsigned number, enum cpu_state state);

#endif
