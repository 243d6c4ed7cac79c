/* The scheduler for one CPU, on which masking interrupts is the kernel's lock. */
#include "scheduler.h"

#include "memory.h"
#include "queue.h"
#include "timer.h"

#include <hal/cpu.h>
#include <hal/kernel.h>
#include <lull/port.h>
#include <lull/roots.h>

/* Root slots, changed with interrupts masked. All are NULL until scheduler_start. */
static struct {
    struct thread *running;
    struct thread *at_ceiling;
    struct thread *living;
    struct thread_queue ready; /* the running thread too; the idle thread never leaves it */
} threads;

static volatile uint32_t switches;

static void make_ready(struct thread *thread)
{
    thread->state = THREAD_READY;
    enqueue(&threads.ready, thread);
}

static struct thread *choose(void)
{
    struct thread *best = threads.ready.first;
    return threads.at_ceiling && best->priority <= PRIORITY_CEILING ? threads.at_ceiling : best;
}

static void admit(struct thread *thread)
{
    remember(&threads.living, thread);
    make_ready(thread);
}

void scheduler_start(struct thread *first)
{
    must_succeed(lull_add_root_slots(&threads, sizeof(threads) / sizeof(void *)),
                 "rooting the threads");
    const uintptr_t saved = lull_port_mask();
    admit(first);
    LULL_STORE(threads.running, first);
    lull_port_unmask(saved);
}

void scheduler_add(struct thread *thread)
{
    const uintptr_t saved = lull_port_mask();
    admit(thread);
    lull_port_unmask(saved);
    scheduler_switch_if_due();
}

struct thread *scheduler_running(void)
{
    return threads.running;
}

uint32_t scheduler_switches(void)
{
    return switches;
}

bool scheduler_switch_is_due(void)
{
    const uintptr_t saved = lull_port_mask();
    const bool due = choose() != threads.running;
    lull_port_unmask(saved);
    return due;
}

void scheduler_switch_if_due(void)
{
    if (scheduler_switch_is_due())
        cpu_switch();
}

/* Lull calls these two from inside the collector, so they must not call back through the barrier.
 * They need not: the list of living threads holds the same pointer. */
void scheduler_raise_to_ceiling(void)
{
    const uintptr_t saved = lull_port_mask();
    threads.at_ceiling = threads.running;
    lull_port_unmask(saved);
}

void scheduler_leave_ceiling(void)
{
    const uintptr_t saved = lull_port_mask();
    threads.at_ceiling = NULL;
    lull_port_unmask(saved);
    scheduler_switch_if_due();
}

/* A tick may switch away, and even back, as soon as interrupts are unmasked. Then cpu_switch finds
 * the thread ready, and does no harm. */
void scheduler_wait(struct thread_queue *queue, uintptr_t saved)
{
    struct thread *self = threads.running;
    dequeue(&threads.ready, self);
    self->state = THREAD_WAITING;
    enqueue(queue, self);
    lull_port_unmask(saved);
    cpu_switch();
    lull_thread_woke();
    lull_port_mask();
}

void scheduler_wake_one(struct thread_queue *queue)
{
    struct thread *thread = queue->first;
    if (thread) {
        dequeue(queue, thread);
        make_ready(thread);
    }
}

void scheduler_wake_all(struct thread_queue *queue)
{
    while (queue->first)
        scheduler_wake_one(queue);
}

void scheduler_end_running(void)
{
    dequeue(&threads.ready, threads.running);
    threads.running->state = THREAD_ENDED;
}

static void end_time_slice(struct thread *thread)
{
    if (thread && thread->state == THREAD_READY) {
        dequeue(&threads.ready, thread);
        enqueue(&threads.ready, thread);
    }
}

bool kernel_tick(void)
{
    const uintptr_t saved = lull_port_mask();
    timers_tick();
    end_time_slice(threads.running);
    lull_port_unmask(saved);
    return scheduler_switch_is_due();
}

void *kernel_switch(void *sp)
{
    struct thread *from = threads.running;
    struct thread *to = choose();
    if (to == from)
        return sp;

    from->sp = sp;
    thread_check_stack(from);
    if (from->state == THREAD_ENDED)
        forget(&threads.living, from);
    LULL_STORE(threads.running, to);
    switches++;
    lull_thread_switch(to->context);
    return to->sp;
}
