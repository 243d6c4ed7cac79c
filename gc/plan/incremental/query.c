/* What lies at an address. */
#include "../../sync/context.h"
#include "../../trace/object.h"
#include "../plan.h"

/* Whoever has the lock leaves the bits of live objects alone, so those are found without it. Any
 * other block may change under the search, and the tiles' locks show whether it has. */
static void *look_up_beside_other_cpus(const void *address, size_t *size)
{
    struct object object;
    word saved = mask_local(); /* as the tables may move */
    lull_object_find_held(address, &object);
    const granule start = object.start;
    if (start) {
        tile_lock_pair(start);
        if (!block_is_object(object.bank, start) ||
            block_end(object.bank, start) <= granule_of((word)address))
            object.start = 0;
        else if (size)
            *size = lull_object_contents(&object).bytes;
        tile_unlock_pair(start);
    }
    void *base = as_address(address_of(object.start));
    unmask_local(saved);
    return base;
}

/* On one CPU the lock is free for a thread, and nothing else runs until a handler returns. */
static void *look_up_alone(const void *address, size_t *size)
{
    bool took = !lull_port_in_handler() && lock_unless_held();
    struct object object;
    lull_object_find_held(address, &object);
    if (object.start && size)
        *size = lull_object_contents(&object).bytes;
    void *base = as_address(address_of(object.start));
    unlock_if(took);
    return base;
}

void *lull_plan_look_up(const void *address, size_t *size)
{
    if (!is_started())
        return fail(LULL_NOT_STARTED);
    if (!SEVERAL_CPUS)
        return look_up_alone(address, size);
    if (is_reentered())
        return fail(LULL_WRONG_CONTEXT); /* a signal's handler, inside a step of Lull's */
    if (!lull_port_in_handler() && !cpu_has_joined())
        return fail(LULL_NOT_JOINED);
    return look_up_beside_other_cpus(address, size);
}
