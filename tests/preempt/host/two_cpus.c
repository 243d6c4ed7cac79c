/* The victim and its rivals on two CPUs, in one thread. One CPU acts. The other only answers
 * handshakes, as a coroutine that runs whenever the first waits.
 *
 * Trials take turns. In one the victim is preempted, and resumes on the other CPU. In the next it
 * stays on its CPU, and answers there from wherever it was stopped, while the rival has the other.
 */
#include "../machine.h"
#include "../scene.h"

#include <lull/port.h>
#include <lull/smp.h>
#include <stdlib.h>

enum {
    MOST_TURNS = 100000,
    IDLE_STACK_WORDS = 1024,
    FRAME_WORDS = 9 /* what trade_stacks pops, and a return address above that */
};

static volatile unsigned acting;
static volatile unsigned holds[2];
static uintptr_t mask_before_hold[2];
static bool victim_has_own_cpu;

static _Alignas(16) uintptr_t idle_stack[IDLE_STACK_WORDS];
static uintptr_t *waiting_sp; /* of the CPU that is not running */
static bool answering;

/* The flags go with the stack, so the other CPU is not stepped. */
void trade_stacks(uintptr_t **other);
__asm__(".text\n"
        "trade_stacks:\n"
        "    pushfq; push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15\n"
        "    xchg %rsp, (%rdi)\n"
        "    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx; popfq\n"
        "    ret");

static void change_cpus(void)
{
    const uintptr_t saved = lull_port_mask();
    acting ^= 1;
    trade_stacks(&waiting_sp);
    lull_port_unmask(saved);
}

static void answer(void)
{
    lull_port_unmask(false);
    lull_smp_answer();
    answering = false;
    change_cpus();
}

static void run_other_cpu(void)
{
    const uintptr_t saved = lull_port_mask();
    if (!answering) {
        uintptr_t *top = victim_has_own_cpu ? victim.sp : idle_stack + IDLE_STACK_WORDS;
        uintptr_t *frame = (uintptr_t *)((uintptr_t)top / 16 * 16) - FRAME_WORDS;
        for (size_t i = 0; i < FRAME_WORDS; i++)
            frame[i] = i == FRAME_WORDS - 2 ? (uintptr_t)answer : 0;
        waiting_sp = frame;
        answering = true;
    }
    change_cpus();
    lull_port_unmask(saved);
}

static void let_other_cpu_finish(void)
{
    while (answering)
        run_other_cpu();
}

void lull_port_relax(unsigned turns)
{
    if (turns > MOST_TURNS)
        abort();
    run_other_cpu();
}

bool threads_are_held(void)
{
    return holds[acting];
}

/* A round would wait for a victim that is in the middle of showing its stack. */
void step_aside(const struct lull_thread *thread, size_t trial)
{
    let_other_cpu_finish();
    victim_has_own_cpu = trial % 2 && !(thread && thread->lull_private.showing);
    if (victim_has_own_cpu)
        acting ^= 1;
    lull_thread_switch(NULL);
}

void step_back(struct lull_thread *thread)
{
    lull_thread_switch(NULL);
    let_other_cpu_finish();
    acting ^= 1;
    if (!victim_has_own_cpu)
        lull_thread_switch(thread);
    victim_has_own_cpu = false;
}

bool victim_runs_on(void)
{
    return victim_has_own_cpu;
}

lull_status lull_port_start(void)
{
    holds[0] = holds[1] = 0;
    answering = false;
    acting ^= 1;
    const lull_status status = lull_smp_join();
    acting ^= 1;
    return status;
}

unsigned lull_port_cpu(void)
{
    return acting;
}

void lull_port_interrupt(unsigned cpu)
{
    (void)cpu;
}

void lull_port_hold(enum lull_hold whom)
{
    expect(!lull_port_in_handler(), "a handler took the lock");
    if (whom == LULL_HOLD_THREADS)
        holds[acting]++;
    else
        mask_before_hold[acting] = lull_port_mask();
}

void lull_port_release(enum lull_hold whom)
{
    if (whom == LULL_HOLD_THREADS)
        holds[acting]--;
    else
        lull_port_unmask(mask_before_hold[acting]);
}
