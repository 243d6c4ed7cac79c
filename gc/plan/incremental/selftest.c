/* What the self-test asks of a plan. */
#include "../../trace/roots.h"
#include "../plan.h"
#include "world.h"

void lull_plan_stop_world(void)
{
    lull_world_stop();
}

void lull_plan_resume_world(void)
{
    lull_world_resume();
}

bool lull_plan_is_in_a_root(const void *address)
{
    return root_around(address);
}
