/* The first two things that any allocation tries, neither of which collects. */
#ifndef LULL_OBJECT_AT_ONCE_H
#define LULL_OBJECT_AT_ONCE_H

#include "../base/core.h"
#include "../memory/space.h"
#include "../smp/hooks.h"

static inline void *try_buffer(struct lull_buffer *buffer, size_t granules, enum kind kind)
{
    if (!buffer_may_serve(buffer, granules))
        return NULL;
    word saved = mask_buffer(buffer);
    void *object = buffer_bump(buffer_for(buffer), granules, kind);
    unmask_buffer(buffer, saved);
    return object;
}

/* Takes the lock, if the general path would have nothing to see to before it looks for a hole. */
static inline bool lock_to_take_at_once(void)
{
    if (!FAVOUR_SPEED || lull_port_in_handler())
        return false;
    const struct core *core = lull_core;
    if (!core || core->stress || !may_lock() || allocation_owes(core))
        return false;
    const struct lull_thread *self = current_thread();
    if (core->reserves && (core->chores || !self || self->lull_private.reservation))
        return false;
    lull_smp_lock_to_allocate();
    return true;
}

/* For a chunk shorter than a tile; NULL leaves it to the general path. */
static inline void *take_at_once(size_t granules, enum kind kind)
{
    void *object = as_address(address_of(lull_take_quickly(granules, kind)));
    if (object)
        lull_pacing_count(granules, 0);
    return object;
}

#endif
