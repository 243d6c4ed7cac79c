/* The slow path that every kind of allocation shares. None of it may hold the lock. */
#ifndef LULL_PLAN_INCREMENTAL_ALLOCATE_H
#define LULL_PLAN_INCREMENTAL_ALLOCATE_H

#include "../../heap/take_quickly.h"
#include "../../sync/context.h"
#include "../../sync/entry.h"
#include "../../trace/extension.h"
#include "accounts.h"
#include "with_settings.h"

/* Escalates until the request is met, and returns the block as it lies. Reports a failure. */
void *lull_allocate(struct request *request);

/* The same for a conservative or pointer-free object, ready for use. */
void *lull_allocate_untyped(struct request *request);

/* For an entered function, after either of those. */
static inline void leave_with_block(void *words, struct request *request, void *block)
{
    leave_with(words, (word)block,
               OPTIMISED ? request->stack_use : max_of(request->stack_use, USED_TO_TAKE));
    request->block = NULL;
}

static inline bool is_in_a_handler(void)
{
    return is_started() && lull_port_in_handler();
}

/* lull_allocate and lull_allocate_untyped for such a caller, without the steps that only a thread
 * can take. */
void *lull_allocate_in_handler(struct request *request);
void *lull_allocate_for_handler(size_t size, enum kind kind);

/* Zeroed memory for Lull's own state. It is a reserved block, so only lull_free_record frees it. */
void *lull_allocate_record(size_t size);

/* The extension with these ops; if there is none, a new one with `size` bytes of zeroed state,
 * added as by lull_extend. Reports a failure. */
void *lull_extension_start(const struct extension_ops *ops, size_t size, uint32_t muted);

/* For an extension that must see every allocation that misses the buffer. Needs the lock. */
static inline void see_allocations(struct extension *extension, bool on)
{
    lull_listen(extension, hook_bit(HOOK_ALLOCATE), on);
    lull_set_trait(extension, TRAIT_SEES_ALLOCATIONS, on);
}

/* Takes the lock, if the general path would have nothing to see to before it looks for a block. */
static inline bool lock_to_take_quickly(void)
{
    if (!FAVOUR_SPEED || lull_port_in_handler() || !is_started() || !is_plainly_a_mutator() ||
        !may_lock() || any_has_trait(TRAIT_SEES_ALLOCATIONS) || lull_pacer.idle_work ||
        assist_may_be_owed())
        return false;
    lull_lock_to_allocate();
    return true;
}

/* On one CPU the mask keeps others from the lock, and costs less than the port's hold. */
static inline bool may_take_masked(size_t granules)
{
    return !this_cpu()->locked && !any_has_trait(TRAIT_SEES_ALLOCATIONS) && !lull_pacer.idle_work &&
           !assist_is_owed() && can_charge_quickly(granules);
}

/* Around a search of the pool, with the lock. At -Os the budget has only the slices. */
static inline size_t begin_search(void)
{
    return FAVOUR_SPEED && UNLIKELY(budget_is_pacing()) ? (size_t)lull_port_clock() : 0;
}

static inline void end_search(size_t began)
{
    if (UNLIKELY(began))
        lull_budget_charge(began);
}

/* A buffer needs no more than this while it works its way down a long free block. */
static inline void *extend_buffer_and_take(size_t granules, enum kind kind)
{
    if (SEVERAL_CPUS || !lull_buffer.room || !lull_buffer_extend(granules))
        return NULL;
    word saved = mask();
    void *object = buffer_allocate(&lull_buffer, granules, kind);
    unmask(saved);
    return object;
}

/* Under that lock, for a block shorter than a tile. NULL leaves it to the general path. */
static inline void *take_quickly(size_t granules, enum kind kind)
{
    const size_t began = begin_search();
    lull_pool.last_asked = granules;
    word saved = mask_local();
    void *object = take_listed(granules, kind);
    unmask_local(saved);
    if (LIKELY(object))
        pool_count(granules, 0);
    else if (!FAVOUR_SPEED || !(object = extend_buffer_and_take(granules, kind)))
        object = lull_take_quickly(granules, kind, !pauses_come_first());
    if (object)
        lull_pacer_charge();
    end_search(began);
    return object;
}

#endif
