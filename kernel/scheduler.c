/* One queue of ready threads, for any number of CPUs. placement.h has what depends on that. */
#include "scheduler.h"

#include "lock.h"
#include "memory.h"
#include "placement.h"
#include "timer.h"

#include <hal/cpu.h>
#include <hal/kernel.h>
#include <lull/roots.h>

struct cpu cpus[MAX_CPUS];
struct all_threads all_threads;

static void enqueue(struct thread_queue *queue, struct thread *thread)
{
    struct thread **link = &queue->first;
    while (*link && (*link)->priority >= thread->priority)
        link = &(*link)->next;
    LULL_STORE(thread->next, *link);
    LULL_STORE(*link, thread);
}

static void dequeue(struct thread_queue *queue, struct thread *thread)
{
    struct thread **link = &queue->first;
    while (*link != thread)
        link = &(*link)->next;
    LULL_STORE(*link, thread->next);
    LULL_STORE(thread->next, NULL);
}

static void make_ready(struct thread *thread)
{
    thread->state = THREAD_READY;
    enqueue(&all_threads.ready, thread);
    placement_spread();
}

/* A choice that the ceiling overrules stays due. */
struct thread *scheduler_choose(struct cpu *cpu)
{
    struct thread *best = placement_best(cpu);
    cpu->due = best != cpu->running;
    return cpu->at_ceiling && best->priority <= PRIORITY_CEILING ? cpu->at_ceiling : best;
}

static void remember(struct thread *thread)
{
    LULL_STORE(thread->next_living, all_threads.living);
    LULL_STORE(all_threads.living, thread);
    placement_add(thread);
}

/* Drops the stack too, in case someone keeps the thread to join it later. */
void scheduler_forget_if_ended(struct thread *thread)
{
    if (thread->state != THREAD_ENDED)
        return;
    struct thread **link = &all_threads.living;
    while (*link != thread)
        link = &(*link)->next_living;
    LULL_STORE(*link, thread->next_living);
    LULL_STORE(thread->next_living, NULL);
    LULL_STORE(thread->stack, NULL);
}

void scheduler_start(struct thread *first)
{
    must_succeed(lull_add_root_slots(&all_threads, sizeof(all_threads) / sizeof(void *)),
                 "rooting the threads");
    const uintptr_t saved = kernel_lock();
    remember(first);
    cpus[0].running = first;
    make_ready(first);
    kernel_unlock(saved);
}

/* A CPU that has yet to start will do so on this thread's stack. */
static void give_to_next_cpu(struct thread *idle)
{
    struct cpu *cpu = cpus;
    while (cpu->idle)
        if (++cpu == cpus + MAX_CPUS)
            kernel_panic("there are more idle threads than CPUs");
    cpu->idle = idle;
    idle->state = THREAD_READY;
    if (!cpu->running)
        cpu->running = idle;
}

void scheduler_add(struct thread *thread)
{
    const uintptr_t saved = kernel_lock();
    remember(thread);
    if (thread->priority == PRIORITY_IDLE)
        give_to_next_cpu(thread);
    else
        make_ready(thread);
    kernel_unlock(saved);
    scheduler_switch_if_due();
}

struct thread *scheduler_running(void)
{
    const uintptr_t saved = cpu_stay();
    struct thread *running = own_cpu()->running;
    cpu_roam(saved);
    return running;
}

uint32_t scheduler_switches(void)
{
    const uintptr_t saved = cpu_stay();
    const uint32_t switches = own_cpu()->switches;
    cpu_roam(saved);
    return switches;
}

bool scheduler_switch_is_due(void)
{
    const uintptr_t saved = cpu_stay();
    const bool due = own_cpu()->due || placement_is_leaving(own_cpu());
    cpu_roam(saved);
    return due;
}

void scheduler_switch_if_due(void)
{
    if (scheduler_switch_is_due())
        cpu_switch();
}

/* Lull may call these two with a lock of its own held, so they take none and use no barrier. */
void scheduler_raise_to_ceiling(void)
{
    const uintptr_t saved = lull_port_mask();
    struct cpu *cpu = own_cpu();
    struct thread *self = cpu->running;
    if (self && placement_pin(self) && self->priority <= PRIORITY_CEILING)
        cpu->at_ceiling = self;
    lull_port_unmask(saved);
}

void scheduler_leave_ceiling(void)
{
    const uintptr_t saved = lull_port_mask();
    struct cpu *cpu = own_cpu();
    struct thread *self = cpu->running;
    bool switching = false;
    if (self && placement_unpin(self) && self == cpu->at_ceiling) {
        cpu->at_ceiling = NULL;
        switching = placement_catch_up(cpu);
    }
    lull_port_unmask(saved);
    if (switching)
        cpu_switch();
}

static struct thread *stop_running(enum thread_state state)
{
    struct cpu *cpu = own_cpu();
    dequeue(&all_threads.ready, cpu->running);
    cpu->running->state = state;
    cpu->due = true;
    return cpu->running;
}

/* The thread may be woken, or a tick may switch away and back, as soon as the lock is free. Then
 * cpu_switch finds it ready, and does no harm. */
void scheduler_wait(struct thread_queue *queue, uintptr_t saved)
{
    enqueue(queue, stop_running(THREAD_WAITING));
    kernel_unlock(saved);
    cpu_switch();
    lull_thread_woke();
    kernel_lock();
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
    stop_running(THREAD_ENDED);
}

static void end_time_slice(struct thread *thread)
{
    if (thread && thread->state == THREAD_READY && thread->next &&
        thread->next->priority == thread->priority) {
        dequeue(&all_threads.ready, thread);
        enqueue(&all_threads.ready, thread);
    }
}

/* CPU 0, which never stops, keeps the time. */
bool kernel_tick(void)
{
    struct cpu *cpu = own_cpu();
    const uintptr_t saved = kernel_lock();
    if (cpu == &cpus[0])
        timers_tick();
    end_time_slice(cpu->running);
    const bool switching = scheduler_choose(cpu) != cpu->running;
    kernel_unlock(saved);
    return switching;
}

void *kernel_switch(void *sp)
{
    struct cpu *cpu = own_cpu();
    struct thread *from = cpu->running;
    const uintptr_t saved = kernel_lock();
    struct thread *to = scheduler_choose(cpu);
    placement_claim(cpu, to);
    cpu->running = to;
    cpu->due = to != placement_best(cpu);
    kernel_unlock(saved);
    if (to == from)
        return sp;

    from->sp = sp;
    thread_check_stack(from);
    placement_leave(cpu, from);
    cpu->switches++;
    lull_thread_switch(to->context);
    return to->sp;
}
