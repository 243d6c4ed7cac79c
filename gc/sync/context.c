#include "context.h"
#include <lull/internal/buffer.h>

struct lull_gate lull_gate;

__attribute__((always_inline)) static inline lull_status *error_slot(void)
{
    static lull_status errors[2]; /* of threads that are not attached, and of handlers */
    bool in_handler = lull_port_in_handler();
#ifdef LULL_SMP
    if (!is_started())
        return &errors[in_handler];
    lull_status *shared = this_cpu()->errors;
#else
    lull_status *shared = errors;
#endif
    struct lull_thread *thread = in_handler ? NULL : this_cpu()->current;
    return thread ? &thread->lull_private.error : &shared[in_handler];
}

NOINLINE lull_status lull_report(lull_status status)
{
    if (status != LULL_OK) {
        word saved = disable_migration();
        *error_slot() = status;
        enable_migration(saved);
    }
    return status;
}

lull_status lull_take_error(void)
{
    word saved = disable_migration();
    lull_status *slot = error_slot();
    lull_status status = *slot;
    *slot = LULL_OK;
    enable_migration(saved);
    return status;
}

static inline lull_status context_error(void)
{
    if (lull_port_in_handler() || is_reentered())
        return LULL_WRONG_CONTEXT;
    if (SEVERAL_CPUS ? may_lock() : !holds_lock())
        return LULL_OK;
    return SEVERAL_CPUS && !cpu_has_joined() ? LULL_NOT_JOINED : LULL_IN_CALLBACK;
}

lull_status lull_check_thread(void)
{
    lull_status status = LULL_NOT_STARTED;
    if (is_started()) {
        DEBUG_HOOK(lull_debug_check_call(__builtin_return_address(0)));
        status = context_error();
    }
    return status == LULL_OK ? LULL_OK : lull_report(status);
}

lull_status lull_check_reader(void)
{
    bool observes = is_started() && !lull_port_in_handler() && holds_lock() && !in_callback();
    return observes ? LULL_OK : lull_check_thread();
}

void lull_hold_has_failed(void)
{
    lull_port_panic("lull_port_hold does not hold others off");
}

lull_status lull_insist_on_thread(const char *message)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK && status != LULL_NOT_STARTED)
        lull_port_panic(message);
    return status;
}
