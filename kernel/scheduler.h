/* Runs the ready threads of highest priority, one on each CPU. Equals take turns, a tick each.
 *
 * Threads are collected objects, and the timer's handler relinks them. It stores every link with
 * the barrier, so it spoils no round and Lull never has to hold it off. */
#ifndef KERNEL_SCHEDULER_H
#define KERNEL_SCHEDULER_H

#include "thread.h"

/* `first` describes the caller. A thread of PRIORITY_IDLE goes to the next CPU that has none. */
void scheduler_start(struct thread *first);
void scheduler_add(struct thread *thread);
struct thread *scheduler_running(void);

/* How often, on this CPU, one thread has given way to another, or another CPU has interrupted. */
uint32_t scheduler_switches(void);

/* True if the running thread should give way, if need be once it leaves the ceiling; and doing so,
 * with interrupts unmasked. */
bool scheduler_switch_is_due(void);
void scheduler_switch_if_due(void);

/* Between these, only threads above PRIORITY_CEILING preempt the caller, which must not wait.
 * With several CPUs it stays on its own, and pairs nest. */
void scheduler_raise_to_ceiling(void);
void scheduler_leave_ceiling(void);

/* The rest need the kernel's lock. */

/* Waits in `queue` until woken. The lock is given up meanwhile, by `saved` from the caller's
 * kernel_lock, which must be the outermost. */
void scheduler_wait(struct thread_queue *queue, uintptr_t saved);

/* Thread or handler. A thread follows these with scheduler_switch_if_due, once it has unlocked. */
void scheduler_wake_one(struct thread_queue *queue);
void scheduler_wake_all(struct thread_queue *queue);

/* The next switch is the running thread's last. */
void scheduler_end_running(void);

#endif
