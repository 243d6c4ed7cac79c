/* Takes the place of ../scheduler.c. All CPUs choose from one queue, so a thread runs wherever
 * there is room, and whoever makes one ready interrupts the CPU that has least to lose. */
#include "../scheduler.h"

#include "../cpus.h"
#include "../lock.h"
#include "../memory.h"
#include "../queue.h"
#include "../timer.h"
#include "cpu.h"
#include "freeze.h"

#include <hal/cpu.h>
#include <hal/kernel.h>
#include <lull/roots.h>
#include <lull/smp.h>

/* Root slots, changed under the kernel's lock. */
static struct {
    struct thread *living;
    struct thread_queue ready; /* the running threads too, but no idle one */
} threads;

static bool may_take(const struct cpu *cpu, const struct thread *thread)
{
    if (thread->owner && (thread->owner != cpu || thread->holds))
        return thread->owner == cpu;
    return cpu->state == CPU_ONLINE && (!thread->bound_to || thread->bound_to == cpu);
}

static struct thread *best_for(const struct cpu *cpu)
{
    struct thread *thread = threads.ready.first;
    while (thread && !may_take(cpu, thread))
        thread = thread->next;
    return thread ? thread : cpu->idle;
}

/* A choice that the ceiling overrules stays due. */
static struct thread *choose(struct cpu *cpu)
{
    struct thread *best = best_for(cpu);
    cpu->due = best != cpu->running;
    return cpu->at_ceiling && best->priority <= PRIORITY_CEILING ? cpu->at_ceiling : best;
}

/* One that knows already may be putting it off, at the ceiling. */
static void make_due(struct cpu *cpu, bool urgent)
{
    const bool knows = (cpu->due && !urgent) || cpu == own_cpu();
    cpu->due = true;
    if (!knows)
        board_cpu_interrupt((unsigned)(cpu - cpus));
}

static enum priority priority_on(const struct cpu *cpu)
{
    return cpu->running->state == THREAD_READY ? cpu->running->priority : PRIORITY_IDLE;
}

/* Of equals, best take one that can switch at once, and then one that is going to anyway. */
static unsigned cost_of_taking(const struct cpu *cpu)
{
    return 4 * priority_on(cpu) + (cpu->at_ceiling ? 2U : 0U) + !cpu->due;
}

static struct cpu *cheapest_for(const struct thread *thread, unsigned spoken_for)
{
    struct cpu *best = NULL;
    for (unsigned number = 0; number < cpus_count(); number++) {
        struct cpu *cpu = &cpus[number];
        if (!(spoken_for >> number & 1) && may_take(cpu, thread) &&
            priority_on(cpu) < thread->priority &&
            (!best || cost_of_taking(cpu) < cost_of_taking(best)))
            best = cpu;
    }
    return best;
}

/* Finds a CPU for each ready thread that has none, and outranks a running one. */
static void spread(void)
{
    unsigned spoken_for = 0;
    for (const struct thread *thread = threads.ready.first; thread; thread = thread->next) {
        struct cpu *cpu = thread->owner ? NULL : cheapest_for(thread, spoken_for);
        if (cpu) {
            spoken_for |= 1U << (cpu - cpus);
            make_due(cpu, thread->priority > PRIORITY_CEILING);
        }
    }
}

static void make_ready(struct thread *thread)
{
    thread->state = THREAD_READY;
    enqueue(&threads.ready, thread);
    spread();
}

void scheduler_start(struct thread *first)
{
    must_succeed(lull_add_root_slots(&threads, sizeof(threads) / sizeof(void *)),
                 "rooting the threads");
    const uintptr_t saved = kernel_lock();
    first->owner = &cpus[0];
    cpus[0].running = first;
    cpus[0].state = CPU_ONLINE;
    remember(&threads.living, first);
    make_ready(first);
    kernel_unlock(saved);
}

static void give_to_next_cpu(struct thread *idle)
{
    struct cpu *cpu = cpus;
    while (cpu->idle)
        cpu++;
    cpu->idle = idle;
    idle->state = THREAD_READY;
    if (!cpu->running)
        cpu->running = idle;
}

void scheduler_add(struct thread *thread)
{
    const uintptr_t saved = kernel_lock();
    remember(&threads.living, thread);
    if (thread->priority == PRIORITY_IDLE) {
        give_to_next_cpu(thread);
    } else {
        thread->bound_to = own_cpu()->running->bound_to;
        make_ready(thread);
    }
    kernel_unlock(saved);
    scheduler_switch_if_due();
}

void scheduler_set_state(unsigned number, enum cpu_state state)
{
    struct cpu *cpu = &cpus[number];
    const uintptr_t saved = kernel_lock();
    cpu->state = state;
    for (struct thread *thread = threads.living; thread; thread = thread->next_living)
        if (thread->bound_to == cpu)
            thread->bound_to = NULL;
    cpu->due = false;
    if (state == CPU_LEAVING)
        make_due(cpu, false);
    spread();
    kernel_unlock(saved);
    scheduler_switch_if_due();
}

unsigned cpu_bind(unsigned number)
{
    const uintptr_t saved = kernel_lock();
    struct thread *self = own_cpu()->running;
    const unsigned before = self->bound_to ? (unsigned)(self->bound_to - cpus) : ANY_CPU;
    self->bound_to = number != ANY_CPU && cpus[number].state == CPU_ONLINE ? &cpus[number] : NULL;
    choose(own_cpu());
    kernel_unlock(saved);
    scheduler_switch_if_due();
    return before;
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
    const bool due = own_cpu()->due || own_cpu()->state == CPU_LEAVING;
    cpu_roam(saved);
    return due;
}

void scheduler_switch_if_due(void)
{
    if (scheduler_switch_is_due())
        cpu_switch();
}

/* Leaves a switch or an answer that was put off to an interrupt, as the caller may be masked. */
static void catch_up(const struct cpu *cpu)
{
    if (cpu->due || __atomic_load_n(&cpu->asked, __ATOMIC_RELAXED))
        board_cpu_interrupt(cpu_number());
}

/* Lull may call these two with a lock of its own held, so they take none. */
void scheduler_raise_to_ceiling(void)
{
    const uintptr_t saved = cpu_stay();
    struct cpu *cpu = own_cpu();
    struct thread *self = cpu->running;
    if (self && !self->holds++ && self->priority <= PRIORITY_CEILING)
        cpu->at_ceiling = self;
    cpu_roam(saved);
}

void scheduler_leave_ceiling(void)
{
    const uintptr_t saved = cpu_stay();
    struct cpu *cpu = own_cpu();
    struct thread *self = cpu->running;
    if (self && !--self->holds && self == cpu->at_ceiling) {
        cpu->at_ceiling = NULL;
        catch_up(cpu);
    }
    cpu_roam(saved);
}

static struct thread *stop_running(enum thread_state state)
{
    struct cpu *cpu = own_cpu();
    dequeue(&threads.ready, cpu->running);
    cpu->running->state = state;
    cpu->due = true;
    return cpu->running;
}

/* Another CPU may wake the thread at once, but cannot take it while this one owns it. */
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
    if (thread->state == THREAD_READY && thread->next &&
        thread->next->priority == thread->priority) {
        dequeue(&threads.ready, thread);
        enqueue(&threads.ready, thread);
    }
}

static bool should_switch(struct cpu *cpu)
{
    return cpu->state != CPU_APART && choose(cpu) != cpu->running;
}

/* CPU 0, which never stops, keeps the time. */
bool kernel_tick(void)
{
    struct cpu *cpu = own_cpu();
    const uintptr_t saved = kernel_lock();
    if (cpu == &cpus[0])
        timers_tick();
    if (cpu->state != CPU_APART)
        end_time_slice(cpu->running);
    const bool switching = should_switch(cpu);
    kernel_unlock(saved);
    return switching;
}

bool kernel_interrupted(void)
{
    freeze_if_asked();
    struct cpu *cpu = own_cpu();
    cpu->switches++;
    if (!cpu->due)
        return false;
    const uintptr_t saved = kernel_lock();
    const bool switching = should_switch(cpu);
    kernel_unlock(saved);
    return switching;
}

/* We are still on the last thread's stack, so it stays this CPU's until kernel_resume. */
void *kernel_switch(void *sp)
{
    struct cpu *cpu = own_cpu();
    struct thread *from = cpu->running;
    const uintptr_t saved = kernel_lock();
    struct thread *to = cpu->state == CPU_APART ? from : choose(cpu);
    to->owner = cpu;
    cpu->running = to;
    cpu->due = to != best_for(cpu) && cpu->state != CPU_APART;
    kernel_unlock(saved);
    if (to == from)
        return sp;

    from->sp = sp;
    thread_check_stack(from);
    cpu->last = from;
    cpu->switches++;
    lull_thread_switch(to->context);
    return to->sp;
}

static void let_go(struct thread *thread)
{
    const uintptr_t saved = kernel_lock();
    if (thread->state == THREAD_ENDED)
        forget(&threads.living, thread);
    if (!thread->holds)
        thread->owner = NULL;
    spread();
    kernel_unlock(saved);
}

/* An urgent thread is not kept waiting, and one at the ceiling answers when it comes down. Answers
 * do not nest, which bounds the stack that they take. */
static bool may_answer(const struct thread *thread)
{
    return thread && thread->state == THREAD_READY && thread->priority <= PRIORITY_CEILING &&
           !thread->holds && !thread->answering;
}

/* The thread may be preempted meanwhile, and end up on another CPU. */
static void answer(struct thread *self)
{
    self->answering = true;
    cpu_unmask();
    lull_smp_answer();
    lull_port_mask();
    self->answering = false;
    catch_up(own_cpu());
}

/* Acquiring keeps Lull's question from being read before the flag is cleared. */
void kernel_resume(void)
{
    struct cpu *cpu = own_cpu();
    if (cpu->last) {
        let_go(cpu->last);
        cpu->last = NULL;
        if (cpu->due && cpu->running != cpu->at_ceiling)
            board_cpu_interrupt(cpu_number());
    }
    if (may_answer(cpu->running) && __atomic_load_n(&cpu->asked, __ATOMIC_RELAXED) &&
        __atomic_exchange_n(&cpu->asked, 0, __ATOMIC_ACQUIRE))
        answer(cpu->running);
}
