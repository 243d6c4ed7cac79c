/* Frees that cannot have the lock, and wait in a list through the blocks themselves. Idle time,
 * allocation that finds no room, and each root scan carry them out. */
#ifndef LULL_FEATURES_DEFERRED_FREE_H
#define LULL_FEATURES_DEFERRED_FREE_H

#include "../heap/pool.h"

/* Comes before any block that the collector would not take. Needs the lock. The function frees runs
 * of pages, and may be NULL. */
void lull_deferred_frees_start(lull_status (*release_pages)(void *pages, size_t count));

/* A run of pages, or with a count of 0 an object. False if it is no untyped object, or if the list
 * has not been started. Anywhere. */
bool lull_free_later(void *block, size_t pages);

/* Whether any wait, anywhere; and carrying all out, with the lock. */
bool lull_frees_are_waiting(void);
void lull_free_all_waiting(void);

#endif
