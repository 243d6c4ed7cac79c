/* Several CPUs. This needs a library built with LULL_SMP defined (make lib SMP=1).
 *
 * With it, two functions of <lull/port.h> and one of <lull/thread.h> change their terms:
 *   lull_port_mask       masks the calling CPU alone
 *   lull_port_hold       holds off the calling CPU's threads alone, and keeps the caller on that
 *                        CPU; pairs for LULL_HOLD_THREADS nest
 *   lull_thread_switch   is called on the CPU that switches, once the context of the last thread
 *                        is saved, and before any other CPU can resume that thread
 *
 * Each call here may wait for Lull's lock, or for the CPU that has it. */
#ifndef LULL_SMP_H
#define LULL_SMP_H

#include <lull.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define LULL_MAX_CPUS 64

/* A CPU joins before it runs a heap thread or an idle hook, or a handler that touches the heap. The
 * one that called lull_init has joined. In any phase; waits for the lock, and nothing else. Fails
 * with LULL_ALREADY_STARTED, or _BAD_CONFIG if its number is not below `max_cpus`. */
lull_status lull_smp_join(void);

/* Nothing waits for the calling CPU any more, so it may power down. It must not be running a heap
 * thread. Fails with LULL_NOT_JOINED or _WRONG_CONTEXT. */
lull_status lull_smp_leave(void);

/* Answers lull_port_interrupt. Call it outside handlers, on the stack of the thread that was
 * interrupted and below its saved registers: where a kernel would preempt that thread. Interrupts
 * should be on. It may scan that stack, or wait for a forced round, so put it off while a thread
 * runs that lull_port_hold does not hold off. Call it with no spin lock held that a handler takes.
 * A loop that spins with interrupts masked, for a lock whose holder may allocate, calls it too.
 * Constant time if nothing was asked. */
void lull_smp_answer(void);

struct lull_cpu_stats {
    uint64_t allocated;  /* bytes */
    uint64_t mark_work;  /* in the units of `slice_work` */
    uint64_t sweep_work; /* likewise */
    uint64_t sweep_time; /* in the units of lull_port_clock */
    uint64_t answers;
    bool joined;
};

/* What one CPU has done since lull_init. Idle or thread; constant time.
 * Fails with LULL_BAD_ARGUMENT. */
lull_status lull_get_cpu_stats(unsigned cpu, struct lull_cpu_stats *stats);

/* What the port adds. The defaults are right for one CPU. */

/* The calling CPU's number, from 0. Asked for with interrupts masked, or under lull_port_hold. */
unsigned lull_port_cpu(void);

/* Has another CPU call lull_smp_answer soon, waking it if it sleeps. It does not wait. */
void lull_port_interrupt(unsigned cpu);

/* Optional. Called in each turn of a loop that waits for another CPU, with the turns so far.
 * Anywhere, also with interrupts masked. */
void lull_port_relax(unsigned turns);

#ifdef __cplusplus
}
#endif
#endif
