/* Shared by the handlers' reserve and by reservations. */
#ifndef LULL_FEATURES_RESERVES_H
#define LULL_FEATURES_RESERVES_H

#include "../api/new.h"

/* Makes the table of types now, so that no allocation from a reserve has to. Reports a failure. */
static inline lull_status prepare_for_reserves(void)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    if (!lull_types_prepare())
        return reported_error();
    lull_type_intern(&lull_ref_type, &status); /* or a handler would have to check its layout */
    return LULL_OK;
}

#endif
