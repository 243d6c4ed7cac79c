/* Objects as their users name them: by address. */
#ifndef LULL_OBJECT_OBJECT_H
#define LULL_OBJECT_OBJECT_H

#include "../memory/chunk.h"
#include "types.h"

struct object {
    struct bank *bank;
    granule start;
};

/* Finds the object around an address. Returns LULL_OK if it starts there, LULL_INTERIOR_POINTER if
 * it starts earlier, and otherwise why there is none. The answer for an address that the caller
 * holds an object by is stable; any other needs the lock. */
lull_status lull_object_find(const void *address, struct object *object);

/* The same, for an object that is to be freed or resized: it also refuses with LULL_PERMANENT and
 * _ROOTED. */
lull_status lull_object_find_mortal(const void *address, struct object *object);

/* Frees the object at `address`, or says why not. Needs the lock. */
lull_status lull_object_free(const void *address);

/* An object's type, if it has one, and the bytes that its user may use. On chunk_end's terms. */
struct contents lull_object_contents(const struct object *object);

#endif
