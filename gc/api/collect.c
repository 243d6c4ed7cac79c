/* Giving the collector time. */
#include "../plan/plan.h"

DOORWAY bool lull_idle(bool (*work_pending)(void *), void *arg)
{
    return ENTER_TO_ASK(lull_plan_give_time, work_pending, arg, LULL_BY_IDLE);
}

DOORWAY void lull_collect(void)
{
    PAD(0);
    ENTER(lull_plan_give_time, 0, 0, LULL_BY_COLLECT);
}
