/* Mutators, and the scan of their contexts. */
#include "../../sync/hold.h"
#include "../../trace/stack.h"
#include "mark.h"
#include <lull/cpu.h>

static void mark_lazy_word(void *heap, uintptr_t value)
{
    lull_small_mark(heap, value);
}

lull_status lull_small_scan_mutators(struct small_heap *heap, const struct lull_thread *caller,
                                     const void *sp)
{
    (void)lull_cpu_visit_lazy(mark_lazy_word, heap);
    for (const struct lull_thread *thread = heap->mutators; thread;
         thread = thread->lull_private.next) {
        const void *top = stack_top(thread, thread == caller ? sp : NULL);
        if (!top)
            return LULL_BAD_STACK;
        lull_small_scan(heap, (word)top, (word)thread->stack_high);
        lull_small_scan(heap, (word)thread->registers,
                        (word)thread->registers + thread->registers_size);
        /* The task block and the stack may be objects themselves. */
        lull_small_mark(heap, (word)thread);
        lull_small_mark(heap, (word)thread->stack_low);
    }
    return LULL_OK;
}

static lull_status link_mutator(struct lull_thread *thread)
{
    struct lull_thread **link = &lull_small_heap->mutators;
    while (*link && (word)(*link)->stack_high <= (word)thread->stack_low)
        link = &(*link)->lull_private.next;
    if (*link && (word)(*link)->stack_low < (word)thread->stack_high)
        return LULL_OVERLAP;
    thread->lull_private.next = *link;
    thread->lull_private.error = LULL_OK;
    compiler_fence(); /* a switch may walk the list at any time */
    *link = thread;
    return LULL_OK;
}

lull_status lull_thread_attach(struct lull_thread *thread)
{
    lull_status status = INSIST_ON_THREAD("lull_thread_attach");
    if (status == LULL_OK)
        status = check_context(thread);
    if (status == LULL_OK) {
        lull_lock();
        lull_attach_begins(thread);
        status = link_mutator(thread);
        lull_unlock();
        lull_attach_ends(thread);
    }
    return lull_report(status);
}

static lull_status unlink_mutator(struct lull_thread *thread)
{
    struct lull_thread **link = &lull_small_heap->mutators;
    while (*link && *link != thread)
        link = &(*link)->lull_private.next;
    if (!*link)
        return LULL_NOT_REGISTERED;
    *link = thread->lull_private.next;
    compiler_fence();
    thread->lull_private.next = NULL; /* in a root, it would keep a task block alive */

    word saved = mask(); /* against a switch to a thread that is not held off */
    if (lull_cpu.current == thread)
        lull_cpu.current = NULL;
    if (lull_cpu.previous == thread)
        lull_cpu.previous = NULL;
    unmask(saved);
    return LULL_OK;
}

lull_status lull_thread_detach(struct lull_thread *thread)
{
    lull_status status = lull_check_thread();
    if (status == LULL_OK) {
        lull_lock();
        status = unlink_mutator(thread);
        lull_unlock();
    }
    return lull_report(status);
}

/* A record that is not in the list stands for no heap thread. */
void lull_thread_switch(struct lull_thread *next)
{
    if (!is_started())
        return;
    struct lull_thread *known = lull_small_heap->mutators;
    while (known && known != next)
        known = known->lull_private.next;
    check_switch(known);
    lull_cpu.previous = lull_cpu.current;
    lull_cpu.current = known;
}

struct lull_thread *lull_thread_current(void)
{
    return current_mutator();
}
