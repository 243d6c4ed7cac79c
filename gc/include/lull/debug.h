/* Making a program's mistakes show early. These work in any build of the library; the debug build
 * (-DLULL_DEBUG) adds checks that need no call. See docs/debugging.md.
 *
 * lull_debug_warnings never waits for Lull's lock; the other calls may. */
#ifndef LULL_DEBUG_H
#define LULL_DEBUG_H

#include <lull.h>

#ifdef __cplusplus
extern "C" {
#endif

enum lull_stress {
    LULL_STRESS_OFF,
    LULL_STRESS_SLICE, /* a cycle is always under way, which shows up a missing barrier */
    LULL_STRESS_CYCLE  /* a whole collection, which shows up a missing root */
};

/* Runs the collector before every `interval`th allocation by a thread; 0 counts as 1.
 * Thread; linear in the number of heaps. Fails with LULL_BAD_ARGUMENT. */
lull_status lull_set_stress(enum lull_stress stress, size_t interval);

/* Logs each word of static data that points into an object but lies in no root, and returns how
 * many there are. lull_port_statics says where static data lies. Idle or thread; holds the heap
 * threads off for time linear in the size of that data. */
size_t lull_audit_statics(void);

/* How many warnings the debug build has had since lull_init; 0 in any other build. Anywhere. */
size_t lull_debug_warnings(void);

#ifdef __cplusplus
}
#endif
#endif
