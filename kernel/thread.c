#include "thread.h"

#include "lock.h"
#include "memory.h"
#include "scheduler.h"
#include "timer.h"

#include <hal/cpu.h>
#include <hal/kernel.h>
#include <lull/heap.h>

#define STACK_ALIGNMENT 16
#define STACK_CANARY ((uintptr_t)0x57ac57ac)

static const struct lull_field thread_fields[] = {
    LULL_REF(struct thread, next),          LULL_REF(struct thread, next_living),
    LULL_REF(struct thread, joiners.first), LULL_REF(struct thread, sleeping.first),
    LULL_REF(struct thread, alarm),         LULL_REF(struct thread, stack),
};
static const struct lull_type thread_type = {LULL_LAYOUT(struct thread, thread_fields)};

static void ring_alarm(void *arg)
{
    struct thread *thread = arg;
    scheduler_wake_all(&thread->sleeping);
}

static struct thread *new_thread(const char *name, enum priority priority)
{
    struct thread *thread = lull_new(&thread_type);
    if (!thread)
        return NULL;
    thread->name = name;
    thread->priority = priority;
    LULL_STORE(thread->alarm, timer_create(ring_alarm, thread));
    return thread->alarm ? thread : NULL;
}

/* The scheduler keeps the thread, and so the stack under our feet, until its last switch. */
static void run_and_end(void *arg)
{
    struct thread *self = scheduler_running();
    self->body(arg);

    if (self->context) {
        self->context = NULL;
        must_succeed(lull_thread_detach(&self->own_context), "detaching a thread");
    }
    const uintptr_t saved = kernel_lock();
    scheduler_wake_all(&self->joiners);
    scheduler_end_running();
    kernel_unlock(saved);
    cpu_switch();
    kernel_panic("thread '%s' ran after its end", self->name);
}

/* The stack is data to the marker: Lull scans only the part in use, as the thread's context. */
static struct thread *new_thread_with_stack(const char *name, enum priority priority,
                                            void (*body)(void *arg), void *arg)
{
    struct thread *thread = new_thread(name, priority);
    if (!thread)
        return NULL;
    LULL_STORE(thread->stack, lull_heap_alloc_data(NULL, board_stack_size, STACK_ALIGNMENT));
    if (!thread->stack)
        return NULL;

    /* Old pointers in the slots that a function leaves unwritten would keep garbage alive. */
    for (size_t i = 0; i < board_stack_size / sizeof(uintptr_t); i++)
        thread->stack[i] = STACK_CANARY;
    thread->body = body;
    thread->sp = cpu_context_create(thread->stack, board_stack_size, run_and_end, arg);
    return thread;
}

void threads_start(void)
{
    struct thread *first = must_exist(new_thread("main", PRIORITY_NORMAL), "the first thread");
    first->context = lull_thread_current();
    first->context->saved_sp = &first->sp;
    scheduler_start(first);
}

struct thread *thread_create(const char *name, enum priority priority, void (*body)(void *arg),
                             void *arg)
{
    if (priority > PRIORITY_CEILING)
        kernel_panic("heap thread '%s' is above the priority ceiling", name);
    struct thread *thread = new_thread_with_stack(name, priority, body, arg);
    if (!thread)
        return NULL;
    thread->context = &thread->own_context;
    thread->context->stack_low = thread->stack;
    thread->context->stack_high = (char *)thread->stack + board_stack_size;
    thread->context->saved_sp = &thread->sp;
    must_succeed(lull_thread_attach(thread->context), "attaching a thread");

    /* Until then only this frame kept `arg` alive: the new stack was not being scanned. */
    __asm__ volatile("" : : "r"(arg));
    scheduler_add(thread);
    return thread;
}

struct thread *thread_create_outside_heap(const char *name, enum priority priority,
                                          void (*body)(void *arg), void *arg)
{
    struct thread *thread = new_thread_with_stack(name, priority, body, arg);
    if (thread)
        scheduler_add(thread);
    return thread;
}

void thread_sleep(uint32_t ticks)
{
    struct thread *self = scheduler_running();
    const uintptr_t saved = kernel_lock();
    timer_start(self->alarm, ticks);
    scheduler_wait(&self->sleeping, saved);
    kernel_unlock(saved);
}

void thread_join(struct thread *thread)
{
    const uintptr_t saved = kernel_lock();
    while (thread->state != THREAD_ENDED)
        scheduler_wait(&thread->joiners, saved);
    kernel_unlock(saved);
}

void thread_check_stack(const struct thread *thread)
{
    if (thread->stack && thread->stack[0] != STACK_CANARY)
        kernel_panic("thread '%s' overflowed its stack", thread->name);
}
