/* What lies at an address. */
#include "../../sync/context.h"
#include "../../trace/object.h"
#include "../plan.h"

static size_t size_in_handler(const struct object *object)
{
    word saved = disable_migration();
    tile_lock_pair(object->start);
    size_t size = lull_object_contents(object).bytes;
    tile_unlock_pair(object->start);
    enable_migration(saved);
    return size;
}

/* A handler needs no lock: nothing else runs on its CPU until it returns, and whoever has the lock
 * leaves the bits of live objects alone. */
void *lull_plan_look_up(const void *address, size_t *size)
{
    if (!is_started())
        return fail(LULL_NOT_STARTED);
    if (SEVERAL_CPUS && SOFT_MASK && !holds_lock() && cpu_has_joined() && !may_lock())
        return fail(LULL_WRONG_CONTEXT); /* a signal's handler, inside Lull */
    bool in_handler = lull_port_in_handler();
    if (!in_handler && !cpu_has_joined())
        return fail(LULL_NOT_JOINED);
    bool took = !in_handler && lock_unless_held();
    struct object object;
    lull_object_find_held(address, &object);
    if (object.start && size)
        *size = in_handler ? size_in_handler(&object) : lull_object_contents(&object).bytes;
    void *base = as_address(address_of(object.start));
    unlock_if(took);
    return base;
}
