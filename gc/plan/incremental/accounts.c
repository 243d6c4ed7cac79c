#include "accounts.h"
#include "../../sync/context.h"

struct lull_counters *lull_counters(void)
{
    return &lull_cycle.counters;
}

void lull_account(enum account_entry entry, size_t amount)
{
    inline_account(entry, amount);
}

void lull_account_for(enum occurrence what)
{
    inline_account_for(what);
}

_Static_assert(LULL_TOO_LARGE - LULL_NO_MEMORY == LULL_REFUSED_TOO_LARGE, "in the same order");

void *lull_refuse(lull_status why)
{
    const size_t cause = (size_t)why - LULL_NO_MEMORY;
    if (cause < LULL_REFUSALS)
        count_anywhere(&lull_cycle.counters.refused[cause]);
    return fail(why);
}
