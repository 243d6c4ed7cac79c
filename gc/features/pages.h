/* Raw pages, for the calls that never wait.
 *
 * To the rest of Lull they are reserved blocks, so nothing looks inside them. Runs that adjoin are
 * one block, which the sweep passes in one step. The owner's byte of a run's first page is
 * RAW_OWNER, or CACHED_RAW_OWNER while that page is in a cache, and the bank has a set of the
 * blocks' last rows. */
#ifndef LULL_FEATURES_PAGES_H
#define LULL_FEATURES_PAGES_H

#include "../heap/pool.h"

/* One page from this CPU's cache, or NULL; and one into it, or false. Anywhere. */
void *lull_page_from_cache(void);
bool lull_page_to_cache(void *page);

/* For a run anywhere, on a page's border. False if the count is 0 or overflows. */
bool lull_request_pages(struct request *request, size_t count);

/* Needs the lock. */
lull_status lull_release_pages(void *pages, size_t count);

#endif
