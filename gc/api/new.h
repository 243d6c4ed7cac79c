/* Typed allocation, for the calls that choose a heap or a size. Each reports a failure. */
#ifndef LULL_API_NEW_H
#define LULL_API_NEW_H

#include "../plan/incremental/allocate.h"
#include "../trace/types.h"

/* Makes the table of types, unless there is one. */
bool lull_types_prepare(void);

/* The same for allocations that can do no such work, as in a handler. */
bool lull_types_prepare_ahead(void);

/* Enters a type if it is new and sound, and returns its slot. */
const struct type_slot *lull_type_enter(const struct lull_type *type);

/* lull_allocate for typed elements; it sets the request's size and kind itself. */
void *lull_allocate_typed(struct request *request, const struct lull_type *type, size_t count);

#endif
