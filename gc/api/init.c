/* Starting Lull with no settings, and stopping it. */
#include "init.h"

lull_status lull_init_by_default(void *base, size_t size)
{
    return start_lull(base, size, NULL);
}

void lull_shutdown(void)
{
    lull_plan_forget_frees();
    lull_plan_stop();
}
