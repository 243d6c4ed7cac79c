/* The checks on a mutator's stack and registers, for every plan and tool. */
#ifndef LULL_TRACE_STACK_H
#define LULL_TRACE_STACK_H

#include "../base/atomic.h"
#include <lull/thread.h>

static inline bool is_in_bounds(const struct lull_thread *thread, const void *sp)
{
    return (word)sp >= (word)thread->stack_low && (word)sp <= (word)thread->stack_high;
}

static inline bool on_stack_of(const struct lull_thread *thread, const void *sp)
{
    return thread && is_in_bounds(thread, sp);
}

/* The lowest address in use on a thread's stack, by `sp` or else by the saved stack pointer. NULL
 * if that lies outside the stack: then its roots are unknown, and nothing may be reclaimed. */
READS_ANYTHING static inline const void *stack_top(const struct lull_thread *thread, const void *sp)
{
    if (!sp && thread->saved_sp)
        sp = ACQUIRE(*thread->saved_sp);
    if (!sp)
        sp = thread->stack_low;
    sp = (const void *)opaque((word)sp);
    return is_in_bounds(thread, sp) ? sp : NULL;
}

static inline bool has_stack(const struct lull_thread *thread)
{
    return thread->stack_low && (word)thread->stack_low < (word)thread->stack_high;
}

/* Whether a thread that is to be attached is described soundly. */
static inline lull_status check_context(const struct lull_thread *thread)
{
    if (!thread || !has_stack(thread))
        return LULL_BAD_STACK;
    word registers = (word)thread->registers;
    bool bad =
        (!registers && thread->registers_size) || registers + thread->registers_size < registers;
    return bad ? LULL_BAD_RANGE : LULL_OK;
}

#endif
