/* Resizing and dropping a bank under a running program, and so joining those that adjoin. */
#include "../plan/incremental/cache.h"
#include "../plan/incremental/world.h"
#include "banks.h"

static void hold_handlers(bool held)
{
    if (held)
        lull_world_hold_handlers();
    else
        lull_world_release_handlers();
}

lull_status lull_resize_bank(struct bank *bank, size_t size)
{
    lull_world_stop();
    lull_cache_close(); /* their windows know the tables */
    lull_status status = lull_bank_check_resize(bank, size);
    if (status == LULL_OK)
        lull_bank_resize(bank, size, hold_handlers);
    lull_world_resume();
    return status;
}

void lull_drop_bank(struct bank *bank)
{
    lull_world_stop();
    lull_cache_close();
    if (lull_bank_around(lull_marker.bottom) == bank) {
        size_t entries = lull_cycle.config.mark_stack_entries = lull_bank_changes.first_entries;
        marker_init(&lull_marker, (word *)lull_pool.banks->base, entries);
    }
    lull_pool_remove(bank);
    lull_world_synchronize();
    lull_world_resume();
}

/* Joins each empty bank to the one that it adjoins; false if there is none. */
static bool join_banks(void)
{
    const size_t free = lull_banks_begin_change();
    bool joined = false;
    for (struct bank *bank = lull_bank_above(0), *next; bank; bank = next) {
        struct bank *before = lull_bank_before(bank->base, bank->use);
        size_t size = before ? before->size + bank->size : 0;
        next = lull_bank_above(bank_limit(bank));
        if (before && bank != lull_pool.banks && !bank->named && bank_is_empty(bank) &&
            lull_bank_check_resize(before, size) == LULL_OK) {
            lull_drop_bank(bank);
            lull_resize_bank(before, size);
            joined = true;
        }
    }
    if (joined)
        lull_banks_end_change(free);
    return joined;
}

bool lull_join_for_request(struct extension *self, void *event)
{
    (void)self;
    struct request *request = event;
    const lull_status why = request->why;
    lull_lock();
    bool taken = lull_cycle.phase == LULL_RESTING && may_resize_banks() && join_banks() &&
                 lull_take_fully(request);
    if (taken)
        lull_pacer_charge();
    lull_unlock();
    if (why == LULL_INHIBITED || why == LULL_BAD_STACK)
        request->why = why;
    return taken;
}
