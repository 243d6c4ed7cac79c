/* lull_add_memory, for a layer that grows the pool. */
#ifndef LULL_API_MEMORY_H
#define LULL_API_MEMORY_H

#include <lull.h>

/* Needs the lock. It leaves reporting a failure to the caller. */
lull_status lull_add_bank(void *base, size_t size);

#endif
