/* Giving the collector time. */
#include "../plan/plan.h"
#include "../sync/context.h"

bool lull_idle(bool (*work_pending)(void *), void *arg)
{
    return lull_plan_idle(work_pending, arg);
}

void lull_collect(void)
{
    if (lull_check_thread() == LULL_OK)
        lull_report(lull_plan_collect(false));
}
