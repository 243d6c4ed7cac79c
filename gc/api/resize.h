/* Resizing in place, for lull_realloc. */
#ifndef LULL_API_RESIZE_H
#define LULL_API_RESIZE_H

#include "../trace/object.h"

/* An object, and what it is to become. */
struct resizing {
    struct object object;
    struct contents contents;
    enum kind kind;
    granule end;
    size_t size;
    size_t count;    /* of a typed object's elements, at that size */
    size_t granules; /* at that size, if it stays; 0 if that overflows */
};

/* Fills in `resizing`. LULL_IN_USE says that the object would have to move. The caller has passed
 * lull_check_thread, and keeps the object alive. */
lull_status lull_resize_in_place(void *address, size_t size, struct resizing *resizing);

#endif
