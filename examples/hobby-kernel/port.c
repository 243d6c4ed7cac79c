/* All that the kernel does for Lull. The library's own interrupt mask suits machine mode. */
#include "kernel.h"
#include <lull/port.h>

void heap_start(struct task *first, void *ram, size_t size)
{
    if (lull_init(ram, size, NULL) != LULL_OK)
        lull_port_panic(lull_status_name(lull_take_error()));
    first->heap_thread = lull_thread_current();
    first->heap_thread->saved_sp = &first->sp;
}

void heap_task_begins(struct task *task, void *stack, size_t size)
{
    task->heap_thread = &task->record;
    task->record.stack_low = stack;
    task->record.stack_high = (char *)stack + size;
    task->record.saved_sp = &task->sp;
    lull_thread_attach(&task->record);
}

void heap_task_ends(struct task *task)
{
    lull_thread_detach(task->heap_thread);
    task->heap_thread = NULL;
}

void heap_task_runs(struct task *task)
{
    lull_thread_switch(task->heap_thread);
}

/* No handler here uses the heap, so both kinds of hold need only stop the scheduler. */
void lull_port_hold(enum lull_hold whom)
{
    (void)whom;
    preemption_off();
}

void lull_port_release(enum lull_hold whom)
{
    (void)whom;
    preemption_on();
}

void lull_port_log(const char *text)
{
    print(text);
}
