/* Where the cause of a failure waits for lull_take_error. */
#include "core.h"

static lull_status *error_slot(void)
{
    static lull_status errors[2]; /* of threads that are not attached, and of handlers */

    bool in_handler = lull_port_in_handler();
    struct lull_thread *thread = lull_core && !in_handler ? current_thread() : NULL;
    if (thread)
        return &thread->lull_private.error;
#ifdef LULL_SMP
    if (lull_core)
        return &this_cpu()->peer.errors[in_handler];
#endif
    return &errors[in_handler];
}

lull_status lull_report(lull_status status)
{
    if (status != LULL_OK) {
        word saved = pin();
        *error_slot() = status;
        unpin(saved);
    }
    return status;
}

lull_status lull_take_error(void)
{
    word saved = pin();
    lull_status *slot = error_slot();
    lull_status status = *slot;
    *slot = LULL_OK;
    unpin(saved);
    return status;
}

lull_status lull_check_thread(void)
{
    if (!lull_core)
        return lull_report(LULL_NOT_STARTED);
    DEBUG_HOOK(lull_debug_check_call(__builtin_return_address(0)));
    if (lull_port_in_handler())
        return lull_report(LULL_WRONG_CONTEXT);
    return may_lock() ? LULL_OK : lull_report(why_not_lock());
}
