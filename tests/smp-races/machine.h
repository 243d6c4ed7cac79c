/* Two CPUs in one thread: a test says which of them acts. The first allocates and collects, in a
 * thread with an empty stack. Only the stacks that a test makes are scanned, so a C variable keeps
 * nothing alive. */
#ifndef TESTS_SMP_RACES_MACHINE_H
#define TESTS_SMP_RACES_MACHINE_H

#include "../support/check.h"
#include <lull/smp.h>
#include <lull/thread.h>
#include <setjmp.h>

enum {
    STACK_WORDS = 256,
    MOST_STEPS = 100000
};

struct task {
    struct lull_thread lull;
    void *saved_sp; /* from its last switch, when its stack was empty */
    void *stack[STACK_WORDS];
};

struct machine {
    unsigned cpu;
    struct task *running;  /* on the second CPU, with all of its stack in use */
    bool interrupted;      /* the second CPU has been, since it last answered */
    size_t waits;          /* turns that the first has spent on it */
    void (*on_wait)(void); /* what the second does in each of those, if not NULL */

    /* The second CPU stalls in its next search for an object's start. Meanwhile the first collects
     * until the cycle ends or it has to wait, after which only machine_start revives it. */
    bool stalls;

    unsigned tick;     /* milliseconds from one reading of the clock to the next */
    jmp_buf *on_panic; /* also for the end of a report on a spin; NULL: that fails the test */
    char log[1024];
};

extern struct machine machine;

void machine_start(bool strict);

/* Attaches a task, and switches the second CPU to it. */
void machine_run(struct task *task);

/* The second CPU answers, if it has been interrupted. */
void machine_answer(void);

#define ON_SECOND_CPU(...) (machine.cpu = 1, (void)({ __VA_ARGS__; }), machine.cpu = 0)

#endif
