/* Steering the collector.
 *
 * lull_current_phase and lull_is_permanent never wait for Lull's lock; the other calls may. */
#ifndef LULL_CONTROL_H
#define LULL_CONTROL_H

#include <lull.h>

#ifdef __cplusplus
extern "C" {
#endif

enum lull_phase {
    LULL_RESTING,
    LULL_MARKING,
    LULL_CLEARING, /* of weak references, and finding what to finalize */
    LULL_SWEEPING
};

/* Anywhere; constant time. */
enum lull_phase lull_current_phase(void);

/* The settings in force, with the defaults filled in; and new ones, of which those that are fixed
 * at lull_init must be 0 or as they are. A promise ends at once, and counts from the next cycle at
 * the latest. Idle or thread; constant time, but ending one may first clear all weak fields.
 * Setting fails with LULL_BAD_CONFIG, and then changes nothing. */
lull_status lull_get_config(struct lull_config *config);
lull_status lull_set_config(const struct lull_config *wanted);

/* Sets `strict`, and keeps the other settings. Under the malloc layer it starts Lull first, if that
 * is still to do. Otherwise as lull_set_config. */
lull_status lull_turn_strict(void);

/* A lock against collection, which nests. While anyone holds it no marking is done, so nothing more
 * is found dead, and an allocation that needs a collection fails with LULL_INHIBITED.
 * Thread, or else it panics; constant time. One release too many fails with LULL_UNBALANCED. */
lull_status lull_inhibit_collection(void);
lull_status lull_allow_collection(void);

/* Collects, and makes every object that is left permanent: it is never marked, swept, finalized or
 * freed again. What it is given to point to later stays alive. Cycles still scan plain objects in
 * the set, and typed ones that may have been written since; LULL_STORE makes a call from now on.
 * Thread; holds the heap threads off for time linear in the memory in use.
 * Fails as lull_collect and allocation do, and then seals nothing more. */
lull_status lull_seal(void);

/* Thread or handler; constant time. */
bool lull_is_permanent(const void *address);

#ifdef __cplusplus
}
#endif
#endif
