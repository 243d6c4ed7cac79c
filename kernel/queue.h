/* The two kinds of list that a scheduler keeps threads in. All need the kernel's lock. */
#ifndef KERNEL_QUEUE_H
#define KERNEL_QUEUE_H

#include "thread.h"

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

static void remember(struct thread **living, struct thread *thread)
{
    LULL_STORE(thread->next_living, *living);
    LULL_STORE(*living, thread);
}

/* Drops the stack too, in case someone keeps the thread to join it later. */
static void forget(struct thread **living, struct thread *thread)
{
    struct thread **link = living;
    while (*link != thread)
        link = &(*link)->next_living;
    LULL_STORE(*link, thread->next_living);
    LULL_STORE(thread->next_living, NULL);
    LULL_STORE(thread->stack, NULL);
}

#endif
