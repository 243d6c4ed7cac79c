/* Threads. A thread and its stack are collected once it has ended and nothing refers to it. */
#ifndef KERNEL_THREAD_H
#define KERNEL_THREAD_H

#include <lull/thread.h>

enum priority {
    PRIORITY_IDLE,
    PRIORITY_LOW,
    PRIORITY_NORMAL, /* the first thread's */
    PRIORITY_HIGH,
    PRIORITY_CEILING = PRIORITY_HIGH, /* the most that a heap thread may have */
    PRIORITY_URGENT                   /* runs even in the middle of a slice */
};

/* Highest priority first, and in order of arrival within one. Zero is an empty queue. Changed only
 * under the kernel's lock. */
struct thread_queue {
    struct thread *first;
};

enum thread_state {
    THREAD_WAITING,
    THREAD_READY, /* or running */
    THREAD_ENDED
};

struct thread {
    struct thread *next;        /* in the one queue that it is in */
    struct thread *next_living; /* in the scheduler's list of all threads */
    struct thread_queue joiners;
    struct thread_queue sleeping; /* itself, until the alarm rings */
    struct timer *alarm;
    uintptr_t *stack; /* NULL for the first thread, which runs on the boot stack */

    const char *name;
    void (*body)(void *arg);
    void *volatile sp;
    enum priority priority;
    volatile enum thread_state state;
    struct lull_thread *volatile context; /* NULL unless it is a heap thread */
    struct lull_thread own_context;
#ifdef LULL_SMP
    /* These two are changed under the kernel's lock, and NULL means none. */
    struct cpu *owner; /* the CPU that is on its stack, or on which it was preempted in a hold */
    struct cpu *bound_to;
    volatile unsigned holds; /* how deep it is in scheduler_raise_to_ceiling */
    volatile bool answering; /* it is inside lull_smp_answer */
#endif
};

/* Makes the caller the first thread. */
void threads_start(void);

/* Starts a heap thread, of at most PRIORITY_CEILING. From a heap thread; NULL if memory ran out. */
struct thread *thread_create(const char *name, enum priority priority, void (*body)(void *arg),
                             void *arg);

/* The same for a thread that will never hold a pointer to an object, so that Lull ignores it. It
 * may sleep, and use a queue in static memory. */
struct thread *thread_create_outside_heap(const char *name, enum priority priority,
                                          void (*body)(void *arg), void *arg);

/* Waits for that many ticks, of which the first may be short. */
void thread_sleep(uint32_t ticks);

/* Waits until a thread has ended. */
void thread_join(struct thread *thread);

/* Panics if the thread has written to the lowest word of its stack. */
void thread_check_stack(const struct thread *thread);

#endif
