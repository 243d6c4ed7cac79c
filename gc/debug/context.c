/* Warnings about calls from the wrong context, and about frees that were refused. */
#include "../sync/context.h"
#include "../base/print.h"
#include "../trace/roots.h"
#include "debug.h"
#include <lull/cpu.h>

static const char *context_fault(const void *sp)
{
    const struct lull_thread *current = current_mutator();
    if (!current)
        return lull_roots.mutators || is_hooked(HOOK_LISTED_MUTATOR) ? "outside any heap thread"
                                                                     : NULL;
    if (!current->stack_high) /* listed mutators share one record, which has no bounds */
        return NULL;
    if (current->lull_private.collecting)
        return "in a callback from the collector";
    if (current->lull_private.stackless)
        return "at a stackless point";
    if (on_stack_of(current, sp) || on_stack_of(this_cpu()->previous, sp))
        return NULL;
    return "off the stack of the thread that lull_thread_switch last named";
}

static void warn_of_context(void *call, const void *sp)
{
    word saved = mask(); /* a switch between the readings would mix two threads up */
    const char *fault = context_fault(sp);
    unmask(saved);
    if (fault && lull_debug_warns())
        lull_log("lull: wrong context: %s %s\n", (const char *)call, fault);
}

void lull_debug_expect_mutator(const char *call)
{
    if (!lull_port_in_handler())
        lull_cpu_spill(warn_of_context, (void *)call);
}

void lull_debug_check_call(const void *function)
{
    bool in_handler = lull_port_in_handler();
    if ((in_handler || in_callback()) && lull_debug_warns())
        lull_log("lull: wrong context: %s called the function at %p\n",
                 in_handler ? "a handler" : "a callback", function);
}

void lull_debug_free(const void *address, lull_status status)
{
    lull_debug_expect_mutator("lull_free");
    if (status != LULL_OK && lull_debug_warns())
        lull_log("lull: lull_free(%p) was refused: %s\n", address, lull_status_name(status));
}
