/* What lies at an address. */
#include "../plan.h"
#include "heap.h"

/* A handler needs no lock: nothing else runs until it returns, and heap.c keeps the side table fit
 * to be read. */
void *lull_plan_look_up(const void *address, size_t *size)
{
    if (!is_started())
        return fail(LULL_NOT_STARTED);
    bool took = !lull_port_in_handler() && lock_unless_held();
    granule start = lull_small_object_around(lull_small_heap, (word)address);
    if (start && size)
        *size = usable_bytes(lull_small_heap, start);
    void *base = as_address(address_of(start));
    unlock_if(took);
    return base;
}
