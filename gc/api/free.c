/* Freeing by hand. */
#include "../plan/plan.h"
#include "../sync/context.h"

void lull_free(void *address)
{
    if (!address)
        return;
    if (lull_port_in_handler()) {
        lull_report(lull_plan_free_in_handler(address));
    } else if (lull_check_thread() == LULL_OK) {
        lull_lock();
        lull_status status = lull_plan_free(address);
        lull_unlock();
        DEBUG_HOOK(lull_debug_free(address, status));
        lull_report(status);
    }
}
