/* Giving Lull more RAM, saying what it is for, and taking it back. */
#include "memory.h"
#include "../heap/banks.h"
#include "../plan/incremental/cache.h"
#include "../plan/incremental/defaults.h"
#include "../plan/incremental/pacer.h"
#include "../plan/incremental/world.h"
#include "../plan/plan.h"
#include "../sync/context.h"
#include "range.h"
#include <lull/internal/start.h>

enum {
    /* With less than this share of the general banks free after a cycle, collecting does not help.
     */
    SPILL_SHARE = 4,
    /* A bank's last size class is searched, so few of its blocks may fit in the bank. */
    MOST_IN_LAST_CLASS = 256
};

static struct {
    struct extension extension;
    size_t shortages;     /* the count of `out_of_memory` at the last piece */
    size_t first_entries; /* of the first bank's mark stack */
} more_memory;

static size_t pool_size(void)
{
    size_t bytes = 0;
    for (const struct bank *bank = lull_pool.banks; bank; bank = bank->next)
        bytes += bank->size;
    return bytes;
}

/* Tells the pacer and the root scans of a change, before which `free` granules were. */
static void follow_change(size_t free)
{
    ranges_have_new_gap();
    pacer_follow_pool(free);
}

static void hold_handlers(bool held)
{
    if (held)
        lull_world_hold_handlers();
    else
        lull_world_release_handlers();
}

/* Each of these has tables of its own for each bank, which are read without the lock. */
static bool banks_are_fixed(void)
{
    return is_hooked(HOOK_BANK_ADDED) || is_hooked(HOOK_IMMORTALS) ||
           any_has_trait(TRAIT_MOVES_OBJECTS);
}

static bool may_resize(void)
{
    return !banks_are_fixed() &&
           (lull_cycle.phase == LULL_RESTING || lull_cycle.phase == LULL_SWEEPING);
}

static lull_status resize_bank(struct bank *bank, size_t size)
{
    lull_world_stop();
    lull_cache_close(); /* their windows know the tables */
    lull_status status = lull_bank_check_resize(bank, size);
    if (status == LULL_OK)
        lull_bank_resize(bank, size, hold_handlers);
    lull_world_resume();
    return status;
}

/* While resting. */
static void remove_bank(struct bank *bank)
{
    if (lull_bank_around(lull_marker.bottom) == bank) {
        lull_cycle.config.mark_stack_entries = more_memory.first_entries;
        marker_init(&lull_marker, (word *)lull_pool.banks->base, more_memory.first_entries);
    }
    lull_world_stop();
    lull_cache_close();
    lull_pool_remove(bank);
    lull_world_synchronize();
    lull_world_resume();
}

/* Joins each empty bank to the one that it adjoins. */
static void join_banks(void)
{
    size_t free = lull_pool.free;
    for (struct bank *bank = lull_bank_above(0), *next; bank; bank = next) {
        struct bank *before = lull_bank_before(bank->base, bank->use);
        size_t size = before ? before->size + bank->size : 0;
        next = lull_bank_above(bank_limit(bank));
        if (before && bank != lull_pool.banks && !bank->named && bank_is_empty(bank) &&
            lull_bank_check_resize(before, size) == LULL_OK) {
            remove_bank(bank);
            resize_bank(before, size);
        }
    }
    follow_change(free);
}

static bool join_for_request(struct extension *self, void *event)
{
    (void)self;
    struct request *request = event;
    lull_status why = request->why;
    lull_lock();
    size_t capacity = lull_pool.capacity;
    if (lull_cycle.phase == LULL_RESTING && may_resize())
        join_banks();
    bool taken = capacity != lull_pool.capacity && lull_take_fully(request);
    if (taken)
        lull_pacer_charge();
    lull_unlock();
    if (capacity == lull_pool.capacity || why == LULL_INHIBITED || why == LULL_BAD_STACK)
        request->why = why;
    return taken;
}

/* While the general banks are crowded, cycles are paced on those to spill into as well. */
static void count_spill_banks(void)
{
    size_t capacity = 0;
    size_t free = 0;
    for (const struct bank *bank = lull_pool.banks; bank; bank = bank->next) {
        capacity += bank->use == LULL_BANK_GENERAL ? bank_capacity(bank) : 0;
        free += bank->use == LULL_BANK_GENERAL ? bank_free(bank) : 0;
    }
    for (struct bank *bank = lull_pool.banks; bank; bank = bank->next) {
        if (bank->use == LULL_BANK_SPILL)
            lull_bank_count(bank, free <= capacity / SPILL_SHARE);
    }
}

static bool review_spilling(struct extension *self, void *event)
{
    (void)self;
    size_t free = lull_pool.free;
    if (*(const enum lull_event_kind *)event == LULL_CYCLE_ENDS) {
        count_spill_banks();
        if (free != lull_pool.free)
            pacer_follow_pool(free);
    }
    return false;
}

static void begin_change(enum lull_bank_use use)
{
    static const struct extension_ops ops = {
        .name = "banks",
        .on = {[HOOK_EXHAUSTED] = join_for_request, [HOOK_EVENT] = review_spilling}};
    if (!is_extended_by(&more_memory.extension)) {
        more_memory.shortages = 0;
        more_memory.first_entries = lull_cycle.config.mark_stack_entries;
        lull_extend(&more_memory.extension, &ops, hook_bit(HOOK_EVENT));
    }
    if (use == LULL_BANK_SPILL)
        lull_listen(&more_memory.extension, hook_bit(HOOK_EVENT), true);
}

/* Settings that were left to the default follow the pool, whichever bank came first. A new bank
 * then begins with the longer mark stack, as the first does. */
static lull_status add_bank(word base, size_t size, enum lull_bank_use use)
{
    struct lull_config *config = &lull_cycle.config;
    const size_t before = pool_size();
    size_t entries = default_mark_stack(before + size);
    if (config->mark_stack_entries > default_mark_stack(before) ||
        more_memory.first_entries != default_mark_stack(lull_pool.banks->size) ||
        entries <= config->mark_stack_entries || entries > default_mark_stack(2 * size) ||
        use != LULL_BANK_GENERAL || lull_cycle.phase != LULL_RESTING)
        entries = 0;
    lull_status status = lull_pool_add(base, size, entries * sizeof(word), use);
    if (status != LULL_OK)
        return status;
    if (entries)
        marker_init(&lull_marker, (word *)base, config->mark_stack_entries = entries);
    if (!lull_types.slots && config->max_types == default_max_types(before))
        RELEASE(config->max_types, default_max_types(before + size));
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
    begin_change(use);
    struct bank *before = may_resize() ? lull_bank_before(base, use) : NULL;
    bool is_short = more_memory.shortages != lull_cycle.counters.out_of_memory;
    more_memory.shortages = lull_cycle.counters.out_of_memory;
    if (before && is_short &&
        size_class_of(granule_of(before->size + size) / MOST_IN_LAST_CLASS) <=
            before->lists[SMALL_SIDE].last_class &&
        resize_bank(before, before->size + size) == LULL_OK)
        return LULL_OK;
    lull_status status = add_bank(base, size, use);
    bool is_crumb = status == LULL_BANK_TOO_SMALL && before && size;
    return is_crumb ? resize_bank(before, before->size + size) : status;
}

lull_status lull_add_bank_locked(void *base, size_t size, enum lull_bank_use use)
{
    ASSERT_LOCKED();
    size_t free = lull_pool.free;
    size = size_in_reach(base, size);
    lull_status status = use > LULL_BANK_CLOSED ? LULL_BAD_ARGUMENT : check_bank_range(base, size);
    if (status == LULL_OK)
        status = add_piece((word)base, lull_port_guard_bank(base, size), use);
    if (status == LULL_OK && use == LULL_BANK_SPILL)
        count_spill_banks();
    if (status == LULL_OK)
        follow_change(free);
    return status;
}

__attribute__((weak)) void lull_start_on_demand(void)
{
}

lull_status lull_add_bank(void *base, size_t size, enum lull_bank_use use)
{
    if (!is_started())
        lull_start_on_demand();
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    lull_lock();
    status = lull_add_bank_locked(base, size, use);
    lull_unlock();
    return lull_report(status);
}

lull_status lull_add_memory(void *base, size_t size)
{
    return lull_add_bank(base, size, LULL_BANK_GENERAL);
}

static void set_use(struct bank *bank, enum lull_bank_use use)
{
    lull_world_stop(); /* no CPU is to go on with a buffer or a cached block there */
    lull_buffer_retire(own_buffer());
    lull_cache_close();
    size_t free = lull_pool.free;
    begin_change(use);
    bank->use = (uint8_t)use;
    lull_bank_count(bank, use == LULL_BANK_GENERAL);
    count_spill_banks();
    lull_pool_survey();
    follow_change(free);
    lull_world_resume();
}

lull_status lull_set_bank_use(const void *address, enum lull_bank_use use)
{
    lull_status status = lull_check_thread();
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

static lull_status try_to_remove(struct bank *bank, word base)
{
    size_t free = lull_pool.free;
    lull_status status = LULL_OK;
    if (lull_cycle.phase != LULL_RESTING)
        return LULL_IN_USE;
    if (base != bank->base || bank == lull_pool.banks)
        status = resize_bank(bank, base - bank->base);
    else if (bank_is_empty(bank) && !(bank->named & NAMED_BY_A_HEAP))
        remove_bank(bank);
    else
        status = LULL_IN_USE;
    if (status == LULL_OK)
        follow_change(free);
    return status;
}

static lull_status remove_memory(void *base)
{
    struct bank *bank = lull_bank_around(base);
    if (!bank || banks_are_fixed())
        return bank ? LULL_IN_USE : LULL_NOT_IN_HEAP;
    begin_change(LULL_BANK_GENERAL);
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
