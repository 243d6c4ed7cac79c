#include "object.h"
#include "../heap/cache.h"
#include "barrier.h"

lull_status lull_object_find(const void *address, struct object *object)
{
    granule at = granule_of((word)address);
    struct bank *bank = object->bank = bank_of(at);
    object->start = 0;
    if (!bank)
        return LULL_NOT_IN_HEAP;
    granule start = block_around(bank, at);
    if (!start || !block_is_object(bank, start))
        return LULL_NOT_ALLOCATED;
    object->start = start;
    return address == address_of(start) ? LULL_OK : LULL_INTERIOR_POINTER;
}

lull_status lull_object_find_held(const void *address, struct object *object)
{
    lull_status status = lull_object_find(address, object);
    if (!object->start || !lull_is_cached(object->bank, object->start))
        return status;
    object->start = 0;
    return LULL_NOT_ALLOCATED;
}

struct contents lull_object_contents(const struct object *object)
{
    granule end = block_end(object->bank, object->start);
    if (block_kind(object->bank, object->start) == TYPED)
        return type_word_read(&lull_types, object->start, end);
    size_t bytes = (end - object->start) * GRANULE_BYTES - spare_bytes_in(object->start, end);
    return (struct contents){NULL, INSIDE_FENCE(object->start, bytes), 0};
}

/* It is born again, since a cycle that has begun meanwhile need not scan its zeros either. */
void lull_become(void *object, enum kind kind)
{
    granule start = granule_of((word)object);
    struct bank *bank = lull_bank_of(start);
    word saved = mask_local();
    block_be_born(bank, start, kind, false);
    if (kind == CONSERVATIVE) {
        tile_lock(start);
        plane_clear(&row_of(bank, start)->kind_exact, bit_of(start));
        tile_unlock(start);
    }
    /* The barrier is seen before the bank's position is. */
    if (SEVERAL_CPUS && lull_marking && is_unbarriered(bank, kind))
        lull_bank_rescan_row(bank, start);
    unmask_local(saved);
    call_hooks(HOOK_KIND_CHANGED, object);
}
