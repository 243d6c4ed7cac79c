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

void *lull_refuse(lull_status why)
{
    lull_account(REFUSED, why);
    return fail(why);
}
