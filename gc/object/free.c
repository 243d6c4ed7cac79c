/* Freeing by hand. */
#include "../base/core.h"
#include "../memory/space.h"
#include "object.h"

lull_status lull_object_find(const void *address, struct object *object)
{
    granule at = granule_of((word)address);
    object->bank = lull_bank_of(at);
    object->start = object->bank ? object_around(object->bank, at) : 0;
    if (!object->start)
        return object->bank ? LULL_NOT_ALLOCATED : LULL_FOREIGN_POINTER;
    return address == address_of(object->start) ? LULL_OK : LULL_INTERIOR_POINTER;
}

void lull_free(void *address)
{
    if (!address || lull_check_thread() != LULL_OK)
        return;
    struct object object;
    lull_lock();
    lull_status status = lull_object_find(address, &object);
    if (status == LULL_OK) {
        marker_forget(&lull_core->marker, object.start);
        lull_release(object.bank, object.start, object.start);
    }
    lull_unlock();
    lull_report(status);
}
