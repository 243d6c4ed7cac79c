/* The slow path that every kind of allocation shares. None of it may hold the lock. */
#ifndef LULL_PLAN_INCREMENTAL_ALLOCATE_H
#define LULL_PLAN_INCREMENTAL_ALLOCATE_H

#include "../../heap/take_quickly.h"
#include "../../sync/context.h"
#include "../../trace/extension.h"
#include "pacer.h"

/* Escalates until the request is met, and returns the block as it lies. Reports a failure. */
void *lull_allocate(struct request *request);

/* The same for a conservative or pointer-free object, ready for use. */
void *lull_allocate_untyped(struct request *request);

static inline bool is_in_a_handler(void)
{
    return is_started() && lull_port_in_handler();
}

/* lull_allocate_untyped for such a caller, without the steps that only a thread can take. */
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

/* Under that lock, for a block shorter than a tile. NULL leaves it to the general path. */
static inline void *take_quickly(size_t granules, enum kind kind)
{
    word saved = mask_local();
    void *object = take_listed(granules, kind);
    unmask_local(saved);
    if (LIKELY(object))
        pool_count(granules, 0);
    else
        object = lull_take_quickly(granules, kind);
    if (object)
        lull_pacer_charge();
    return object;
}

#endif
