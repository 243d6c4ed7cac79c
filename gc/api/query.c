/* What lies at an address. */
#include "../plan/plan.h"

void *lull_base(const void *address)
{
    return lull_plan_look_up(address, NULL);
}

size_t lull_size(const void *address)
{
    size_t size = 0;
    lull_plan_look_up(address, &size);
    return size;
}
