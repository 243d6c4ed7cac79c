/* Keeping objects alive that no scanned memory points to.
 *
 * Each of these calls may wait for Lull's lock. */
#ifndef LULL_KEEP_H
#define LULL_KEEP_H

#include <lull.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Counted roots: an object lives until it is unrooted as often as it was rooted, and meanwhile
 * It can be neither freed nor enlarged: LULL_ROOTED. Any address inside it will do.
 *
 * Thread, or else rooting panics; an object's first root costs one allocation. Rooting fails as
 * allocation does, or with LULL_NOT_IN_HEAP or _NOT_ALLOCATED; unrooting with LULL_UNBALANCED. */
lull_status lull_root(const void *object);
lull_status lull_unroot(const void *object);

/* The same with a count of its own, and the promise that the object stays at its address. */
lull_status lull_pin(const void *object);
lull_status lull_unpin(const void *object);

/* Pins and roots in groups count as roots. Thread. */
bool lull_is_rooted(const void *object);
bool lull_is_pinned(const void *object);

/* Roots that are let go together, as when a driver unloads. Each group has its own counts.
 * Thread; creating costs one allocation. Releasing ends the group, ignores NULL, and is linear in
 * its roots, but holds the other threads off for only one at a time. A second release fails with
 * LULL_UNBALANCED. */
struct lull_group;
struct lull_group *lull_group_create(void);
void lull_group_release(struct lull_group *group);
lull_status lull_root_in(struct lull_group *group, const void *object);
lull_status lull_unroot_in(struct lull_group *group, const void *object);

/* Reports the references in memory that Lull does not manage. You own this struct, and it must not
 * be a collected object. */
struct lull_provider {
    lull_trace_fn *trace; /* gets `arg` as its holder */
    const void *arg;
    bool guarded; /* written with LULL_STORE, so asked once in a cycle and not in every round */

    struct {
        struct lull_provider *next;
        size_t asked_in;
    } lull_private;
};

/* Adding one twice changes nothing, and neither call allocates. Thread, or else adding panics;
 * linear in the number of providers. Fail with LULL_BAD_ARGUMENT and LULL_NOT_REGISTERED
 * respectively. */
lull_status lull_add_provider(struct lull_provider *provider);
lull_status lull_remove_provider(struct lull_provider *provider);

#ifdef __cplusplus
}
#endif
#endif
