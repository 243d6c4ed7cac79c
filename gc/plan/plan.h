/* The plan interface: what the public calls ask of a collection policy. The build links one plan:
 *
 *   incremental/   mark-sweep in slices. parallel/ extends it to several CPUs, with LULL_SMP, and
 *                  generational/ adds regions once the program asks for them.
 *   small/         stop-the-world mark-sweep, with LULL_SMALL. */
#ifndef LULL_PLAN_PLAN_H
#define LULL_PLAN_PLAN_H

#include "../heap/row.h"
#include "../sync/entry.h"
#include <lull.h>
#include <lull/observer.h>

/* Each starts on a first bank, whose range is sound. If it fails, lull_plan_stop follows. */
lull_status lull_plan_start(void *base, size_t size);
lull_status lull_plan_start_with(void *base, size_t size, const struct lull_config *config);

/* Follows the second, once the port has started too and can hold threads off. */
void lull_plan_apply_settings(void);

/* Forgets everything. It trusts nothing in the heap, and may come before any start. */
void lull_plan_stop(void);

/* Before that, if it had started: what was freed by hand is not to be handed out again. */
void lull_plan_forget_frees(void);

/* A conservative or pointer-free object, ready for use. From any context; reports a failure. */
void *lull_plan_allocate(size_t size, enum kind kind);
entered lull_plan_allocate_entered;

/* Each frees the object at `address`, or returns why not. The first needs the lock. */
lull_status lull_plan_free(const void *address);
lull_status lull_plan_free_in_handler(const void *address);

/* The object around `address`, or NULL; and its usable size, unless `size` is NULL. From any
 * context; reports a failure. */
void *lull_plan_look_up(const void *address, size_t *size);

/* lull_idle, lull_step or lull_collect: `work_pending`, its argument, and which by its cause. From
 * any context; reports a failure. */
entered lull_plan_give_time;

/* Reclaims all that is unreachable now, or returns why not. The caller has passed
 * lull_check_thread. With `locked` it holds the lock, and keeps it throughout. */
lull_status lull_plan_collect(bool locked);

/* For the self-test, which holds the lock. Between the first two, no other mutator runs. */
void lull_plan_stop_world(void);
void lull_plan_resume_world(void);
bool lull_plan_is_in_a_root(const void *address);

#endif
