#include "peek.h"
#include "../../gc/features/deferred_free.h"
#include "../../gc/heap/cache.h"

size_t cached_granules(void)
{
    return lull_cached_granules();
}

bool lie_in_one_bank(const void *one, const void *other)
{
    return lull_bank_around(one) == lull_bank_around(other);
}

bool frees_are_waiting(void)
{
    return lull_frees_are_waiting();
}
