/* Opening, closing and emptying the caches of heap/cache.h. All of it needs the lock. */
#ifndef LULL_PLAN_INCREMENTAL_CACHE_H
#define LULL_PLAN_INCREMENTAL_CACHE_H

#include "../../heap/cache.h"

/* For a free that took the slow path: the next need not, if the phase allows. */
void lull_cache_open(void);

/* Names the function that gives a cached page back to the pool. */
void lull_cache_takes_pages(void (*release)(granule page));

/* Closes and empties all. The world is stopped. */
void lull_cache_close(void);

/* Releases the first block of the list that a cached object is in, or would be on this CPU; false
 * if that is empty. */
bool lull_cache_evict_like(const struct bank *bank, granule start);

/* In free.c. Tells the markers that an object is about to go, or to lose some of its contents. */
void lull_forget_object(struct bank *bank, granule start);

#endif
