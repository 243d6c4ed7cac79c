/* For the layers that resize an object themselves. Both take the lock. */
#ifndef LULL_API_REALLOC_H
#define LULL_API_REALLOC_H

#include <lull.h>

/* Why the object could not be freed, or LULL_OK. */
lull_status lull_check_resize(const void *object);

/* Gives an object's new copy its finalizers, weak references and table entries. */
void lull_hand_attachments_on(const void *object, const void *copy);

#endif
