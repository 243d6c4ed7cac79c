/* A register that a port fails to save cannot be seen by the scan. To the same effect, this takes
 * the probe's pointer out of the saved context for as long as Lull may look. */
#include "faults.h"
#include "scheduler.h"

#include <hal/kernel.h>

/* Hidden. Like nothing else on a stack. */
#define STAND_IN ((uintptr_t)0xb1a4c0de)

WRAP(lull_cpu_call_holding);
WRAP(lull_cpu_spin_holding);
WRAP(kernel_switch);

struct loss {
    unsigned index;
    volatile uintptr_t hidden; /* or 0, while no probe uses that register */
};

static struct loss collecting = {NO_REGISTER, 0};
static struct loss preempted = {NO_REGISTER, 0};
static struct thread *volatile spinner;

void leave_out_when_collecting(unsigned index)
{
    collecting.index = index;
}

void leave_out_when_preempted(unsigned index)
{
    preempted.index = index;
}

/* Compares complements, so that no copy of the pointer is made here. */
unsigned replace_words(const void *low, const void *high, uintptr_t from, uintptr_t to)
{
    const volatile uintptr_t wanted = from;
    unsigned count = 0;
    for (volatile uintptr_t *word = (uintptr_t *)low; word < (const uintptr_t *)high; word++) {
        if (~*word == wanted) {
            *word = ~to;
            count++;
        }
    }
    return count;
}

void wrap_lull_cpu_call_holding(unsigned index, uintptr_t hidden, void (*callee)(void))
{
    if (index == collecting.index)
        collecting.hidden = hidden;
    real_lull_cpu_call_holding(index, hidden, callee);
    collecting.hidden = 0;
}

struct call {
    void (*body)(void *arg, const void *sp);
    void *arg;
};

static void call_without_register(void *arg, const void *sp)
{
    const struct call *call = arg;
    const void *high = lull_thread_current()->stack_high;
    replace_words(sp, high, collecting.hidden, STAND_IN);
    call->body(call->arg, sp);
    replace_words(sp, high, STAND_IN, collecting.hidden);
}

void wrap_lull_cpu_spill(void (*body)(void *arg, const void *sp), void *arg)
{
    struct call call = {body, arg};
    if (collecting.hidden && lull_thread_current())
        real_lull_cpu_spill(call_without_register, &call);
    else
        real_lull_cpu_spill(body, arg);
}

void wrap_lull_cpu_spin_holding(unsigned index, uintptr_t hidden, volatile uint32_t *stage)
{
    if (index == preempted.index) {
        preempted.hidden = hidden;
        spinner = scheduler_running();
    }
    real_lull_cpu_spin_holding(index, hidden, stage);
    if (spinner == scheduler_running())
        spinner = NULL;
}

void *wrap_kernel_switch(void *sp)
{
    if (spinner && spinner == scheduler_running())
        replace_words(sp, spinner->context->stack_high, preempted.hidden, STAND_IN);
    sp = real_kernel_switch(sp);
    if (spinner && spinner == scheduler_running())
        replace_words(sp, spinner->context->stack_high, STAND_IN, preempted.hidden);
    return sp;
}
