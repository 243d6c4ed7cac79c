/* The first two things that any allocation tries, neither of which collects. */
#ifndef LULL_OBJECT_AT_ONCE_H
#define LULL_OBJECT_AT_ONCE_H

#include "../base/core.h"
#include "../memory/space.h"

/* The first test is only a hint, which saves masking for nothing. */
static inline void *try_buffer(struct lull_buffer *buffer, size_t granules, enum kind kind)
{
    if (granules >= buffer->room)
        return NULL;
    word saved = mask();
    void *object = buffer_bump(buffer, granules, kind);
    unmask(saved);
    return object;
}

/* Takes the lock, if the general path would have nothing to see to before it looks for a hole. */
static inline bool lock_to_take_at_once(void)
{
    const struct core *core = lull_core;
    if (!FAVOUR_SPEED || !core || core->stress || core->in_callback ||
        pacing_is_owed(&core->pacing) ||
        (core->reserves &&
         (core->chores || !core->current || core->current->lull_private.reservation)) ||
        lull_port_in_handler())
        return false;
    lull_lock();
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
