/* Where the cause of a failure waits for lull_take_error. */
#include "core.h"

static lull_status *error_slot(void)
{
    static lull_status handlers_error, others_error;

    if (lull_port_in_handler())
        return &handlers_error;
    if (lull_core && lull_core->current)
        return &lull_core->current->lull_private.error;
    return &others_error;
}

lull_status lull_report(lull_status status)
{
    if (status != LULL_OK)
        *error_slot() = status;
    return status;
}

lull_status lull_take_error(void)
{
    lull_status *slot = error_slot();
    lull_status status = *slot;
    *slot = LULL_OK;
    return status;
}

lull_status lull_check_thread(void)
{
    if (!lull_core)
        return lull_report(LULL_NOT_STARTED);
    DEBUG_HOOK(lull_debug_check_call(__builtin_return_address(0)));
    if (lull_port_in_handler())
        return lull_report(LULL_WRONG_CONTEXT);
    return lull_core->in_callback ? lull_report(LULL_IN_CALLBACK) : LULL_OK;
}
