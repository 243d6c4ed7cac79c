/* The resurrection check: stops a finalizer from making a dead object reachable again. */
#ifndef LULL_FEATURES_RESURRECTION_H
#define LULL_FEATURES_RESURRECTION_H

#include "../base/word.h"
#include <lull/status.h>

struct finalizer_record;

/* These bracket the call of a finalizer or pre-finalizer, and need the lock; the second frees the
 * record. In between the barrier is on in every phase, and sets to NULL any slot that would
 * resurrect the object. */
void lull_finalizer_begin(struct finalizer_record *finalizer);
void lull_finalizer_end(struct finalizer_record *finalizer);

/* The rest needs no lock. Whether the caller is a finalizer or pre-finalizer, and the object around
 * `address` is one of the dead that it can reach. */
bool lull_is_dying(word address);

/* lull_check_thread for a call that adds a reference to `address`. It refuses a dying object. */
lull_status lull_check_addition(const void *address);

/* lull_check_thread for a call that only reads or drops a reference, which a pre-finalizer may make
 * with the lock held. So the caller must use lock_unless_held. */
lull_status lull_check_release(void);

#endif
