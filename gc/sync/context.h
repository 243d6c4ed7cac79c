/* Whether the caller may make a call from where it is, and where a failure's cause is kept. */
#ifndef LULL_SYNC_CONTEXT_H
#define LULL_SYNC_CONTEXT_H

#include "sync.h"

/* Records `status` for lull_take_error, unless it is LULL_OK, and returns it. */
lull_status lull_report(lull_status status);

static inline void *fail(lull_status status)
{
    lull_report(status);
    return NULL;
}

/* The cause of the failure that has just been reported. */
static inline lull_status reported_error(void)
{
    return lull_report(lull_take_error());
}

/* Whether the caller may take the lock; if not, reports why. */
lull_status lull_check_thread(void);

/* The same for a call that keeps objects alive. Few callers look at its status, so from the wrong
 * context it panics. */
lull_status lull_insist_on_thread(const char *message);
#define INSIST_ON_THREAD(call) \
    lull_insist_on_thread(call \
                          " was called from a handler, a callback or a CPU that has not joined")

/* lull_check_thread for a call that only reads, and that an observer may make with the lock held.
 */
lull_status lull_check_reader(void);

/* The debug build warns of calls from the wrong place, and of frees that were refused. */
void lull_debug_check_call(const void *function);
void lull_debug_expect_mutator(const char *call);
void lull_debug_free(const void *address, lull_status status);

#endif
