#include "accounts.h"

struct lull_counters *lull_counters(void)
{
    return &lull_cycle.counters;
}

void lull_account(enum account_entry entry, size_t amount)
{
    inline_account(entry, amount);
}
