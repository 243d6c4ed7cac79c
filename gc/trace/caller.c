/* Whether a scan would see the caller's stack. */
#include "../sync/context.h"
#include "object.h"
#include "roots.h"
#include <lull/cpu.h>

/* As a coroutine's may be, or that of a handler which the port does not report. */
static bool is_scanned_memory(const void *sp)
{
    struct object object;
    if (lull_object_find(sp, &object) != LULL_NOT_IN_HEAP)
        return object.start && block_kind(object.bank, object.start) == CONSERVATIVE;
    return root_around(sp);
}

static void check_stack(void *arg, const void *sp)
{
    const struct cpu *cpu = this_cpu();
    const struct lull_thread *thread = cpu->current;
    lull_status *status = arg;
    if (!thread || thread->lull_private.stackless ||
        (SOFT_MASK && SEVERAL_CPUS && thread->lull_private.collecting))
        *status = LULL_WRONG_CONTEXT;
    else if (thread->stack_high && !on_stack_of(thread, sp) && !on_stack_of(cpu->previous, sp) &&
             !is_scanned_memory(sp))
        *status = LULL_BAD_STACK;
}

/* On one CPU this only holds the others off. In a process the caller may be a thread that Lull
 * knows nothing of, and that must leave the lock's flag to its true holder. */
lull_status lull_check_mutator(void)
{
    lull_status status = LULL_OK;
    SEVERAL_CPUS ? lull_lock() : lull_port_hold(LULL_HOLD_THREADS);
    lull_cpu_spill(check_stack, &status);
    SEVERAL_CPUS ? lull_unlock() : lull_port_release(LULL_HOLD_THREADS);
    return lull_report(status);
}
