/* Saying what a bank is for, and deciding when to spill. */
#include "../plan/incremental/cache.h"
#include "../plan/incremental/world.h"
#include "../sync/context.h"
#include "banks.h"
#include "memory.h"

enum {
    /* If a cycle leaves less than this share of the general banks, collecting does not help. */
    SPILL_SHARE = 4
};

static struct extension spilling;

/* It goes by the headroom, as what is free when a cycle ends has been drawn on since it began. */
static bool general_banks_are_crowded(void)
{
    size_t capacity = 0;
    size_t room = lull_pacer.headroom;
    for (const struct bank *bank = lull_pool.banks; bank; bank = bank->next) {
        if (bank->use == LULL_BANK_GENERAL)
            capacity += bank_capacity(bank);
        else if (bank_counts(bank))
            room -= min_of(bank_free(bank), room);
    }
    return !capacity || room <= capacity / SPILL_SHARE;
}

/* While they are, cycles are paced on the banks to spill into as well. */
static void review_spilling(void)
{
    const size_t free = lull_pool.free;
    const bool crowded = general_banks_are_crowded();
    for (struct bank *bank = lull_pool.banks; bank; bank = bank->next) {
        if (bank->use == LULL_BANK_SPILL)
            lull_bank_count(bank, crowded);
    }
    if (free != lull_pool.free)
        pacer_follow_pool(free);
}

static bool review_after_cycle(struct extension *self, void *event)
{
    (void)self;
    if (*(const enum lull_event_kind *)event == LULL_CYCLE_ENDS)
        review_spilling();
    return false;
}

static void prepare_for_use(enum lull_bank_use use)
{
    static const struct extension_ops ops = {.name = "spilling",
                                             .on = {[HOOK_EVENT] = review_after_cycle}};
    if (use == LULL_BANK_SPILL && !is_extended_by(&spilling)) {
        lull_banks_begin_change();
        lull_bank_changes.changed = review_spilling;
        lull_extend(&spilling, &ops, 0);
    }
}

lull_status lull_add_bank(void *base, size_t size, enum lull_bank_use use)
{
    lull_status status = lull_check_adder();
    if (status != LULL_OK)
        return status;
    if (use > LULL_BANK_CLOSED)
        return lull_report(LULL_BAD_ARGUMENT);
    lull_lock();
    prepare_for_use(use);
    status = lull_add_bank_locked(base, size, use);
    lull_unlock();
    return lull_report(status);
}

static void set_use(struct bank *bank, enum lull_bank_use use)
{
    prepare_for_use(use);
    lull_world_stop(); /* no CPU is to go on with a buffer or a cached block there */
    lull_buffer_retire(own_buffer());
    lull_cache_close();
    const size_t free = lull_banks_begin_change();
    bank->use = (uint8_t)use;
    lull_bank_count(bank, use == LULL_BANK_GENERAL);
    lull_pool_survey();
    lull_banks_end_change(free);
    lull_world_resume();
}

lull_status lull_set_bank_use(const void *address, enum lull_bank_use use)
{
    lull_status status = lull_check_adder();
    if (status != LULL_OK)
        return status;
    lull_lock();
    struct bank *bank = lull_bank_around(address);
    if (use > LULL_BANK_CLOSED || !bank)
        status = bank ? LULL_BAD_ARGUMENT : LULL_NOT_IN_HEAP;
    else
        set_use(bank, use);
    lull_unlock();
    return lull_report(status);
}
