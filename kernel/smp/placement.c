/* All CPUs choose from one queue, so a thread runs wherever there is room, and whoever makes one
 * ready interrupts the CPU that has least to lose. */
#include "../placement.h"

#include "../cpus.h"
#include "../lock.h"
#include "../scheduler.h"
#include "cpu.h"
#include "freeze.h"

#include <lull/smp.h>

static bool may_take(const struct cpu *cpu, const struct thread *thread)
{
    if (thread->owner && (thread->owner != cpu || thread->holds))
        return thread->owner == cpu;
    return cpu->state == CPU_ONLINE && (!thread->bound_to || thread->bound_to == cpu);
}

struct thread *placement_best(const struct cpu *cpu)
{
    if (cpu->state == CPU_APART)
        return cpu->running;
    struct thread *thread = all_threads.ready.first;
    while (thread && !may_take(cpu, thread))
        thread = thread->next;
    return thread ? thread : cpu->idle;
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
void placement_spread(void)
{
    unsigned spoken_for = 0;
    for (const struct thread *thread = all_threads.ready.first; thread; thread = thread->next) {
        struct cpu *cpu = thread->owner ? NULL : cheapest_for(thread, spoken_for);
        if (cpu) {
            spoken_for |= 1U << (cpu - cpus);
            make_due(cpu, thread->priority > PRIORITY_CEILING);
        }
    }
}

void placement_add(struct thread *thread)
{
    struct cpu *cpu = own_cpu();
    if (cpu->running) {
        thread->bound_to = cpu->running->bound_to;
    } else {
        placement_claim(cpu, thread);
        cpu->state = CPU_ONLINE;
    }
}

void placement_claim(struct cpu *cpu, struct thread *thread)
{
    thread->owner = cpu;
}

/* The thread stays this CPU's until kernel_resume, even if another wakes it at once. */
void placement_leave(struct cpu *cpu, struct thread *thread)
{
    cpu->last = thread;
}

bool placement_pin(struct thread *self)
{
    return !self->holds++;
}

bool placement_unpin(struct thread *self)
{
    return !--self->holds;
}

/* Leaves a switch or an answer that was put off to an interrupt, as the caller may be masked. */
bool placement_catch_up(const struct cpu *cpu)
{
    if (cpu->due || __atomic_load_n(&cpu->asked, __ATOMIC_RELAXED))
        board_cpu_interrupt(cpu_number());
    return false;
}

bool placement_is_leaving(const struct cpu *cpu)
{
    return cpu->state == CPU_LEAVING;
}

void cpu_set_state(unsigned number, enum cpu_state state)
{
    struct cpu *cpu = &cpus[number];
    const uintptr_t saved = kernel_lock();
    cpu->state = state;
    for (struct thread *thread = all_threads.living; thread; thread = thread->next_living)
        if (thread->bound_to == cpu)
            thread->bound_to = NULL;
    cpu->due = false;
    if (state == CPU_LEAVING)
        make_due(cpu, false);
    placement_spread();
    kernel_unlock(saved);
    scheduler_switch_if_due();
}

unsigned cpu_bind(unsigned number)
{
    const uintptr_t saved = kernel_lock();
    struct thread *self = own_cpu()->running;
    const unsigned before = self->bound_to ? (unsigned)(self->bound_to - cpus) : ANY_CPU;
    self->bound_to = number != ANY_CPU && cpus[number].state == CPU_ONLINE ? &cpus[number] : NULL;
    scheduler_choose(own_cpu());
    kernel_unlock(saved);
    scheduler_switch_if_due();
    return before;
}

bool kernel_interrupted(void)
{
    freeze_if_asked();
    struct cpu *cpu = own_cpu();
    cpu->switches++;
    if (!cpu->due)
        return false;
    const uintptr_t saved = kernel_lock();
    const bool switching = scheduler_choose(cpu) != cpu->running;
    kernel_unlock(saved);
    return switching;
}

static void let_go(struct thread *thread)
{
    const uintptr_t saved = kernel_lock();
    scheduler_forget_if_ended(thread);
    if (!thread->holds)
        thread->owner = NULL;
    placement_spread();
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
    placement_catch_up(own_cpu());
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
