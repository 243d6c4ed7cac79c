/* Freeing by hand. */
#include "../base/core.h"
#include "../memory/space.h"
#include "../smp/hooks.h"
#include "object.h"
#include "reserves.h"

lull_status lull_object_find(const void *address, struct object *object)
{
    granule at = granule_of((word)address);
    object->bank = lull_bank_of(at);
    granule start = object->bank ? chunk_around(object->bank, at) : 0;
    object->start = start && chunk_is_object(object->bank, start) ? start : 0;
    if (!object->start)
        return object->bank ? LULL_NOT_ALLOCATED : LULL_NOT_IN_HEAP;
    return address == address_of(object->start) ? LULL_OK : LULL_INTERIOR_POINTER;
}

lull_status lull_object_find_mortal(const void *address, struct object *object)
{
    lull_status status = lull_object_find(address, object);
    if (status == LULL_OK && permanent_in_row(object->bank, object->start) & bit_of(object->start))
        return LULL_PERMANENT;
    /* A handler cannot ask, but its free is tried again with the lock. */
    const struct extension *extension = status == LULL_OK ? lull_core->extensions : NULL;
    for (; extension; extension = extension->next) {
        if (extension->holds && !lull_port_in_handler() &&
            extension->holds(extension, object->start))
            return LULL_ROOTED;
    }
    return status;
}

lull_status lull_object_free(const void *address)
{
    struct core *core = lull_core;
    struct object object;
    lull_status status = lull_object_find_mortal(address, &object);
    if (status != LULL_OK)
        return status;

    for (struct extension *extension = core->extensions; extension; extension = extension->next) {
        if (extension->forget)
            extension->forget(extension, object.bank, object.start);
    }
    if (core->marker.visit.object == object.start) /* a newcomer must not inherit its visit */
        core->marker.visit.object = 0;
    lull_smp_forget_visits(object.start);
    /* Had the marker found it, the round would not be clean: its children may be in registers. */
    if (row_white(row_of(object.bank, object.start)) & bit_of(object.start))
        core->round.unclean = true;
    DEBUG_HOOK(lull_debug_note_free());
    lull_release(object.bank, object.start);
    return LULL_OK;
}

void lull_free(void *address)
{
    if (!address)
        return;
    if (lull_core && lull_core->reserves && lull_port_in_handler()) {
        lull_report((*lull_core->reserves->free_in_handler)(address));
    } else if (lull_check_thread() == LULL_OK) {
        lull_lock();
        lull_status status = lull_object_free(address);
        lull_unlock();
        DEBUG_HOOK(lull_debug_free(address, status));
        lull_report(status);
    }
}
