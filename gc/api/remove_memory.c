/* Giving RAM back. */
#include "../plan/plan.h"
#include "../sync/context.h"
#include "banks.h"

static lull_status try_to_remove(struct bank *bank, word base)
{
    if (lull_cycle.phase != LULL_RESTING)
        return LULL_IN_USE;
    const size_t free = lull_banks_begin_change();
    lull_status status = LULL_OK;
    if (base != bank->base || bank == lull_pool.banks)
        status = lull_resize_bank(bank, base - bank->base);
    else if (bank_is_empty(bank) && !(bank->named & NAMED_BY_A_HEAP))
        lull_drop_bank(bank);
    else
        status = LULL_IN_USE;
    if (status == LULL_OK)
        lull_banks_end_change(free);
    return status;
}

static lull_status remove_memory(void *base)
{
    struct bank *bank = lull_bank_around(base);
    if (!bank || banks_are_fixed())
        return bank ? LULL_IN_USE : LULL_NOT_IN_HEAP;
    lull_status status = try_to_remove(bank, (word)base);
    if (status == LULL_IN_USE && (status = lull_plan_collect(true)) == LULL_OK)
        status = try_to_remove(bank, (word)base);
    return status;
}

lull_status lull_remove_memory(void *base)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    lull_lock();
    status = remove_memory(base);
    lull_unlock();
    return lull_report(status);
}
