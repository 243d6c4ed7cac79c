/* Giving Lull more RAM. */
#include "memory.h"
#include "../plan/incremental/accounts.h"
#include "../plan/incremental/defaults.h"
#include "../sync/context.h"
#include "banks.h"
#include "range.h"
#include <lull/internal/start.h>

enum {
    /* A bank's last size class is searched, so few of its blocks may fit in the bank. */
    MOST_IN_LAST_CLASS = 256
};

struct bank_changes lull_bank_changes;

static size_t pool_size(void)
{
    size_t bytes = 0;
    for (const struct bank *bank = lull_pool.banks; bank; bank = bank->next)
        bytes += bank->size;
    return bytes;
}

/* Their table must fit in one bank, with room to spare. */
static size_t types_for_pool(void)
{
    size_t largest = 0;
    for (const struct bank *bank = lull_pool.banks; bank; bank = bank->next)
        largest = max_of(largest, bank->use == LULL_BANK_CLOSED ? 0 : bank->size);
    return default_max_types(min_of(pool_size() / 4, largest) * 4);
}

size_t lull_banks_begin_change(void)
{
    static const struct extension_ops ops = {.name = "banks",
                                             .on = {[HOOK_EXHAUSTED] = lull_join_for_request}};
    struct bank_changes *changes = &lull_bank_changes;
    if (!is_extended_by(&changes->extension)) {
        changes->shortages = 0;
        changes->first_entries = lull_cycle.config.mark_stack_entries;
        changes->changed = NULL;
        lull_extend(&changes->extension, &ops, 0);
    }
    changes->types_follow = !lull_types.slots && lull_cycle.config.max_types == types_for_pool();
    return lull_pool.free;
}

void lull_banks_end_change(size_t free)
{
    if (lull_bank_changes.types_follow)
        RELEASE(lull_cycle.config.max_types, types_for_pool());
    ranges_have_new_gap();
    pacer_follow_pool(free);
    if (lull_bank_changes.changed)
        lull_bank_changes.changed();
}

/* A mark stack that was left to the default follows the pool, whichever bank came first. A new bank
 * then begins with the longer one, as the first does. */
static lull_status add_bank(word base, size_t size, enum lull_bank_use use)
{
    struct lull_config *config = &lull_cycle.config;
    const size_t before = pool_size();
    size_t entries = default_mark_stack(before + size);
    if (config->mark_stack_entries > default_mark_stack(before) ||
        lull_bank_changes.first_entries != default_mark_stack(lull_pool.banks->size) ||
        entries <= config->mark_stack_entries || entries > default_mark_stack(2 * size) ||
        use != LULL_BANK_GENERAL || lull_cycle.phase != LULL_RESTING)
        entries = 0;
    lull_status status = lull_pool_add(base, size, entries * sizeof(word), use);
    if (status != LULL_OK)
        return status;
    if (entries)
        marker_init(&lull_marker, (word *)base, config->mark_stack_entries = entries);
    lull_call_hooks(HOOK_BANK_ADDED, lull_bank_around((const void *)base));
    return LULL_OK;
}

/* Adjoining pieces may be different kinds of RAM, so they are joined only for want of memory: at
 * once if an allocation has failed since the last came, and else when one is about to. */
static lull_status add_piece(word base, size_t size, enum lull_bank_use use)
{
    const struct bank *above = lull_bank_above(base);
    if (above && above->base < base + size)
        return LULL_OVERLAP;
    struct bank *before = may_resize_banks() ? lull_bank_before(base, use) : NULL;
    bool is_short = lull_bank_changes.shortages != lull_counters()->out_of_memory;
    lull_bank_changes.shortages = lull_counters()->out_of_memory;
    if (before && is_short &&
        size_class_of(granule_of(before->size + size) / MOST_IN_LAST_CLASS) <=
            before->lists[SMALL_SIDE].last_class &&
        lull_resize_bank(before, before->size + size) == LULL_OK)
        return LULL_OK;
    lull_status status = add_bank(base, size, use);
    bool is_crumb = status == LULL_BANK_TOO_SMALL && before && size;
    return is_crumb ? lull_resize_bank(before, before->size + size) : status;
}

lull_status lull_add_bank_locked(void *base, size_t size, enum lull_bank_use use)
{
    ASSERT_LOCKED();
    const size_t free = lull_banks_begin_change();
    size = size_in_reach(base, size);
    lull_status status = check_bank_range(base, size);
    if (status == LULL_OK)
        status = add_piece((word)base, lull_port_guard_bank(base, size), use);
    if (status == LULL_OK)
        lull_banks_end_change(free);
    return status;
}

__attribute__((weak)) void lull_port_start_on_demand(void)
{
}

lull_status lull_check_adder(void)
{
    if (!is_started())
        lull_port_start_on_demand();
    return lull_check_thread();
}

lull_status lull_add_memory(void *base, size_t size)
{
    lull_status status = lull_check_adder();
    if (status != LULL_OK)
        return status;
    lull_lock();
    status = lull_add_bank_locked(base, size, LULL_BANK_GENERAL);
    lull_unlock();
    return lull_report(status);
}
