#include "reserves.h"
#include "../base/core.h"
#include "allocate.h"

static void *refuse_to_take(struct request *request)
{
    (void)request;
    return fail(LULL_RESERVE_EMPTY);
}

static lull_status refuse_to_free(void *object)
{
    (void)object;
    return LULL_WRONG_CONTEXT;
}

static void do_no_chore(void)
{
    lull_core->chores = false;
}

lull_status lull_reserves_prepare(void)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK || lull_core->reserves)
        return status;
    struct reserves *reserves = NULL;
    if (lull_type_enter(&lull_ref_type) || ACQUIRE(lull_core->types.last)) /* makes the table */
        reserves = lull_allocate_own(sizeof *reserves);
    if (!reserves)
        return lull_report(lull_take_error());
    reserves->take_in_handler = refuse_to_take;
    reserves->free_in_handler = refuse_to_free;
    reserves->do_chore = reserves->free_all = do_no_chore;

    lull_lock();
    if (lull_core->reserves) /* another thread was quicker */
        lull_free_own(reserves);
    else
        lull_core->reserves = reserves;
    lull_unlock();
    return LULL_OK;
}
