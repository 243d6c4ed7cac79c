/* Threads, attached or listed, that start, switch, call, return and die. */
#include "../model.h"
#include <lull/nowait.h>

enum {
    THREADS = 5
};

static struct thread {
    struct sim_thread *sim;
    struct shadow *stack; /* NULL: there is no such thread now */
    struct shadow *registers;
    bool listed;
    bool stackless;
    bool preempted; /* inside Lull, further up the real stack */
} threads[THREADS];

static struct sim_thread contexts[THREADS];
static struct thread *running;
static struct lull_thread *any_listed;
static bool wakers_report;

static bool describe(size_t index, struct lull_thread *description)
{
    CHECK(sim.held[LULL_HOLD_THREADS]);
    for (const struct thread *thread = threads; thread < threads + THREADS; thread++) {
        if (thread->stack && thread->listed && !index--) {
            *description = thread->sim->lull;
            return true;
        }
    }
    return false;
}

static void switch_to(struct thread *thread)
{
    running = thread;
    model.stackless = thread && thread->stackless;
    model.stack = thread ? thread->stack : NULL;
    model.registers = thread ? thread->registers : NULL;
    sim.running = thread ? thread->sim : NULL;
    INTERRUPTIBLY(lull_thread_switch(!thread          ? NULL
                                     : thread->listed ? any_listed
                                                      : &thread->sim->lull));
    if (!one_in(8))
        sim_open_fast_path();
}

static void shadow_context(struct thread *thread)
{
    thread->stack = shadow_add(thread->sim->stack, sizeof thread->sim->stack, CONTEXT);
    thread->registers = shadow_add(thread->sim->registers, sizeof thread->sim->registers, CONTEXT);
    thread->registers->first_word = MOST_HELD;
}

static void forget_context(struct thread *thread)
{
    shadow_forget(thread->stack);
    shadow_forget(thread->registers);
    thread->stack = NULL;
    thread->stackless = false;
}

static struct thread *pick_runnable(void)
{
    struct thread *thread = &threads[choose(THREADS)];
    if (!thread->stack)
        thread = threads;
    return thread->preempted ? NULL : thread;
}

OPERATION(switch_thread, IN_THREAD, 30)
{
    switch_to(one_in(2) ? NULL : pick_runnable());
}

static void wipe(struct shadow *part)
{
    for (size_t word = 0; word < part->size / WORD; word++)
        store_integer(part, word, 0);
}

static void unlink_all(struct shadow *part)
{
    for (size_t word = 0; part->links; word++)
        shadow_link(part, word, NULL);
}

/* Its pointers stay where they are, and must keep nothing alive. */
INCREMENTAL_OPERATION(go_stackless, IN_THREAD, 1)
{
    if (running->listed) {
        CHECK_REFUSES(lull_stackless_begin(), LULL_WRONG_CONTEXT);
        return;
    }
    unlink_all(running->stack);
    unlink_all(running->registers);
    CHECK_OK(lull_stackless_begin());
    model.stackless = running->stackless = true;
}

static void end_stackless(void)
{
    wipe(running->stack);
    wipe(running->registers);
    CHECK_OK(lull_stackless_end());
    model.stackless = running->stackless = false;
}

/* A stackless thread may do what the idle hook does. */
OPERATION(leave_idle, IN_IDLE, 200)
{
    if (!SMALL_PLAN && running && one_in(2))
        end_stackless();
    else
        switch_to(pick_runnable());
    if (!SMALL_PLAN && running && wakers_report)
        INTERRUPTIBLY(lull_thread_woke());
}

/* The new thread gets the only pointer to something. */
OPERATION(start_thread, IN_THREAD, 3)
{
    struct thread *thread = &threads[choose(THREADS)];
    if (thread->stack)
        return;
    sim_make_context(thread->sim);
    shadow_context(thread);
    struct place source = pick_place();
    store(place_in(one_in(2) ? thread->stack : thread->registers), target_of(source));
    store(source, NULL);
    thread->listed = any_listed && one_in(2);
    if (!thread->listed)
        INTERRUPTIBLY(CHECK_OK(lull_thread_attach(&thread->sim->lull)));
}

/* Its context is cleared at once, as a kernel would reuse the stack. */
static void end(struct thread *thread)
{
    if (!SMALL_PLAN && !thread->listed && one_in(2))
        INTERRUPTIBLY(CHECK_OK(lull_thread_detach_nowait(&thread->sim->lull, NULL)));
    else if (!thread->listed)
        INTERRUPTIBLY(CHECK_OK(lull_thread_detach(&thread->sim->lull)));
    forget_context(thread);
    memset(thread->sim, SIM_JUNK, sizeof *thread->sim);
    if (thread == running)
        switch_to(NULL);
}

OPERATION(end_thread, IN_THREAD | IN_IDLE, 1)
{
    struct thread *thread = pick_runnable();
    if (thread && thread != threads && ((running && !model.stackless) || !thread->listed))
        end(thread);
}

/* What a return leaves below the stack pointer is stale, and keeps nothing alive. */
OPERATION(call_or_return, IN_THREAD, 10)
{
    struct shadow *stack = model.stack;
    size_t first = one_in(2) ? SIM_STACK_WORDS - 1 - choose(8) : choose(SIM_STACK_WORDS);
    for (; stack->first_word < first; stack->first_word++)
        shadow_link(stack, stack->first_word, NULL);
    while (stack->first_word > first)
        store_integer(stack, --stack->first_word, 0);
    sim.running->sp = &sim.running->stack[first];
}

void preempt(void)
{
    struct thread *interrupted = running;
    if (interrupted)
        interrupted->preempted = true;
    tally.preemptions++;
    switch_to(pick_runnable());
    for (size_t count = choose(8); count; count--)
        run_operation();
    switch_to(interrupted);
    if (interrupted)
        interrupted->preempted = false;
}

static void start(void)
{
    for (size_t i = 0; i < THREADS; i++)
        threads[i] = (struct thread){.sim = i ? &contexts[i] : &sim.main};
    shadow_context(threads);
    switch_to(threads);
    wakers_report = one_in(2);
    any_listed = !SMALL_PLAN && one_in(4) ? lull_thread_list(describe) : NULL;
}

/* The main thread stays attached for the others' sake, with nothing in its context. */
static void finish(void)
{
    for (size_t i = 1; i < THREADS; i++) {
        if (threads[i].stack)
            end(&threads[i]);
    }
    switch_to(threads);
    if (!SMALL_PLAN && threads->stackless)
        end_stackless();
    wipe(threads->stack);
    wipe(threads->registers);
    forget_context(threads);
}

FEATURE(.start = start, .finish = finish)
