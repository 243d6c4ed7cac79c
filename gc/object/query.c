/* What lies at an address. */
#include "../base/core.h"
#include "../memory/space.h"
#include "object.h"

struct contents lull_object_contents(const struct object *object)
{
    granule end = chunk_end(object->bank, object->start);
    if (chunk_kind(object->bank, object->start) == TYPED)
        return type_word_read(&lull_core->types, object->start, end);
    size_t spare = !lull_core->config.no_spare_byte;
    return (struct contents){
        NULL, INSIDE_FENCE(object->start, (end - object->start) * GRANULE_BYTES - spare), 0};
}

static size_t size_in_handler(const struct object *object)
{
    word saved = pin();
    tile_lock_pair(object->start);
    size_t size = lull_object_contents(object).bytes;
    tile_unlock_pair(object->start);
    unpin(saved);
    return size;
}

/* A handler needs no lock: nothing else runs on its CPU until it returns, and whoever has the lock
 * leaves the bits of live objects alone. */
static void *look_up(const void *address, size_t *size)
{
    if (!lull_core)
        return fail(LULL_NOT_STARTED);
    bool locks = !lull_port_in_handler();
    if (locks && !cpu_has_joined())
        return fail(LULL_NOT_JOINED);
    if (locks)
        lull_lock();
    struct object object;
    lull_object_find(address, &object);
    if (object.start && size)
        *size = locks ? lull_object_contents(&object).bytes : size_in_handler(&object);
    void *base = as_address(address_of(object.start));
    if (locks)
        lull_unlock();
    return base;
}

void *lull_base(const void *address)
{
    return look_up(address, NULL);
}

size_t lull_size(const void *address)
{
    size_t size = 0;
    look_up(address, &size);
    return size;
}
