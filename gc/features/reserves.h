/* Shared by the handlers' reserve and by reservations. */
#ifndef LULL_FEATURES_RESERVES_H
#define LULL_FEATURES_RESERVES_H

#include "../api/new.h"

/* Makes the table of types now, so that no allocation from a reserve has to. Reports a failure. */
static inline lull_status prepare_for_reserves(void)
{
    lull_status status = lull_check_thread();
    return status != LULL_OK || lull_types_prepare_ahead() ? status : reported_error();
}

#endif
