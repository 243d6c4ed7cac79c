/* Strict mode for a program that does not call lull_init itself. */
#include "../sync/context.h"
#include <lull/control.h>
#include <lull/internal/start.h>

lull_status lull_turn_strict(void)
{
    if (!is_started())
        lull_port_start_on_demand();
    struct lull_config config;
    lull_status status = lull_get_config(&config);
    config.strict = true;
    return status == LULL_OK ? lull_set_config(&config) : status;
}
