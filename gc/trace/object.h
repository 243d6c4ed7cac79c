/* Objects as programs name them: by address. */
#ifndef LULL_TRACE_OBJECT_H
#define LULL_TRACE_OBJECT_H

#include "../heap/pool.h"
#include "types.h"

struct object {
    struct bank *bank;
    granule start;
};

/* Finds the object around an address. Returns LULL_OK if it starts there, LULL_INTERIOR_POINTER if
 * it starts earlier, and otherwise why there is none. The answer for an address that the caller
 * holds an object by is stable; any other needs the lock. */
lull_status lull_object_find(const void *address, struct object *object);

/* The same as a program sees it, for which a cached object is free. */
lull_status lull_object_find_held(const void *address, struct object *object);

/* For the hooks on freeing. */
struct release {
    struct object object;
    lull_status status;
};

struct handler_free {
    const void *address;
    lull_status status;
};

/* lull_object_find, and then one of those hooks, which may refuse. */
static inline lull_status find_to_release(const void *address, struct release *release,
                                          enum hook hook)
{
    release->status = lull_object_find(address, &release->object);
    if (release->status == LULL_OK)
        call_hooks(hook, release);
    return release->status;
}

/* An object's type, if it has one, and the bytes that its user may use. On block_end's terms. */
struct contents lull_object_contents(const struct object *object);

/* Gives a pointer-free object its real kind, once it holds nothing stale for a scan to see. */
void lull_become(void *object, enum kind kind);

#endif
