/* Freeing by hand. */
#include "../plan/plan.h"
#include "../sync/context.h"

#ifdef LULL_SMALL
#define free_in_window(address) false
#define free_into_cache(address) false
#else
#include "../heap/cache.h"
#define free_in_window(address) (FAVOUR_SPEED && cache_put_in_window(address, false))
#define free_into_cache(address) (FAVOUR_SPEED && lull_cache_put(address))
#endif

NOINLINE_FOR_SPEED static void free_slowly(void *address)
{
    if (!address || free_into_cache(address))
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

void lull_free(void *address)
{
    if (!free_in_window(address))
        free_slowly(address);
}
