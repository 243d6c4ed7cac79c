/* Starting Lull with settings. */
#include "init.h"

lull_status lull_init_with(void *base, size_t size, const struct lull_config *config)
{
    return start_lull(base, size, config);
}

lull_status lull_init(void *base, size_t size, const struct lull_config *config)
{
    return lull_init_with(base, size, config);
}
