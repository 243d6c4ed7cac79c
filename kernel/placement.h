/* Which CPU runs which thread: all that the scheduler does differently on several CPUs. The forms
 * for one CPU are at the end of this file, and the others in smp/placement.c. */
#ifndef KERNEL_PLACEMENT_H
#define KERNEL_PLACEMENT_H

#include "thread.h"

#include <hal/smp.h>

/* Several CPUs have a cache line each. */
#define CPU_ALIGNMENT (MAX_CPUS > 1 ? 64 : 1)

enum cpu_state {
    CPU_APART, /* it runs only its idle thread, if that, and its handlers leave the heap alone */
    CPU_ONLINE,
    CPU_LEAVING /* it takes no more threads */
};

/* These pointers need no barrier: the list of living threads holds the same ones. */
struct cpu {
    /* Changed under the kernel's lock. */
    struct thread *idle;
    struct thread *running;
    volatile bool due; /* it should choose a thread afresh, and has been told so */

    /* Changed by this CPU alone, with interrupts masked. */
    struct thread *volatile at_ceiling;
    volatile uint32_t switches;

#ifdef LULL_SMP
    volatile enum cpu_state state; /* changed under the kernel's lock */
    struct thread *last;           /* from kernel_switch to kernel_resume */
    unsigned asked;                /* atomic: to call lull_smp_answer */
    bool has_power;                /* atomic */
#endif
} __attribute__((aligned(CPU_ALIGNMENT)));

/* Root slots, changed under the kernel's lock. */
struct all_threads {
    struct thread *living;
    struct thread_queue ready; /* the running threads too, but no idle one */
};

/* From scheduler.c. The functions need the kernel's lock. */
extern struct cpu cpus[MAX_CPUS];
extern struct all_threads all_threads;

/* The thread that a CPU should run now. */
struct thread *scheduler_choose(struct cpu *cpu);

/* For a thread that a CPU has left. */
void scheduler_forget_if_ended(struct thread *thread);

/* With interrupts masked, or from a thread that cannot move. */
static inline struct cpu *own_cpu(void)
{
    return &cpus[cpu_number()];
}

#ifdef LULL_SMP
/* These need the kernel's lock. */

/* A thread has been created, by the running one if there is any yet. */
void placement_add(struct thread *thread);

/* The first ready thread that a CPU may run, or else its idle one. */
struct thread *placement_best(const struct cpu *cpu);

/* The ready queue has grown: sets `due` on each CPU that should choose again. */
void placement_spread(void);

/* A CPU is about to run a thread, so no other may. */
void placement_claim(struct cpu *cpu, struct thread *thread);

/* These need only the mask, and are for the calling CPU. */

/* It is switching away from a thread, and is still on its stack. */
void placement_leave(struct cpu *cpu, struct thread *thread);

/* The running thread may not migrate between these. True for the outermost pair. */
bool placement_pin(struct thread *self);
bool placement_unpin(struct thread *self);

/* It has left the ceiling. True if the caller must now make the switch that was put off. */
bool placement_catch_up(const struct cpu *cpu);

/* It is to stop, so whatever it runs must give way. */
bool placement_is_leaving(const struct cpu *cpu);
#else
#define placement_add(thread) ((void)0)
#define placement_best(cpu) (all_threads.ready.first ? all_threads.ready.first : (cpu)->idle)
#define placement_spread() ((void)scheduler_choose(own_cpu()))
#define placement_claim(cpu, thread) ((void)0)
#define placement_leave(cpu, thread) scheduler_forget_if_ended(thread)
#define placement_pin(self) true
#define placement_unpin(self) true
#define placement_catch_up(cpu) ((cpu)->due)
#define placement_is_leaving(cpu) false
#endif

#endif
