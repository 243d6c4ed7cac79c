/* Where the core calls on the code for several CPUs. Each call stands behind `if (SEVERAL_CPUS)`,
 * so a build for one CPU has none of them. A helper that is reached only that way is `inline`, or
 * -O0 would keep it. */
#ifndef LULL_SMP_HOOKS_H
#define LULL_SMP_HOOKS_H

#include "../collect/round.h"

struct core;
struct marker;

/* Puts the CPUs' state after the `*taken` bytes that the core has of its region, adds to them, and
 * has the caller's CPU join. */
lull_status lull_smp_start(size_t *taken, size_t size);

/* lull_lock, unless another CPU has used the lock since the caller's last try: two that take turns
 * get less done than either would alone. Then it waits a moment, and returns false. */
bool lull_smp_try_lock(void);

/* lull_lock, but the markers go on. Its holder may only cut chunks from holes, and list or merge
 * holes: neither moves the borders of any object. */
void lull_smp_lock_to_allocate(void);

/* Whether another CPU waits for the lock, which the caller has. */
bool lull_smp_lock_is_wanted(void);

/* A turn of a loop that waits for another CPU. Without the mask. */
void lull_smp_wait(unsigned turns);

/* Waits until every other CPU has seen what was stored so far, and has left any handler or pin that
 * it was in. Needs the lock. */
void lull_smp_confirm(void);

/* Whether the pause that is ending had to stop and wait for an answer. Needs the lock. */
bool lull_smp_was_waiting(void);

/* The two ends of marking, which each CPU must confirm. All need the lock. The tests are false
 * until then. */
void lull_smp_begin_marking(struct core *core);
bool lull_smp_may_mark(struct core *core);
bool lull_smp_may_end_marking(struct core *core);

/* Spoils a new round if a heap thread is running on another CPU. */
void lull_smp_begin_round(struct round *round);

/* Whether any heap thread is running outside the collector. Needs the lock. */
bool lull_smp_threads_run(void);

/* Whether rounds were failing because of such threads, and none is running any more. */
bool lull_smp_has_gone_quiet(void);

/* lull_threads_scan, for a thread that may be running. True when done with it. */
bool lull_smp_scan_thread(struct round *round, struct lull_thread *thread);

/* The calling thread shades its own context, if a round has asked it to. */
void lull_smp_show_self(void);

/* Between these two the calling thread moves no pointers, and any CPU may scan it from `sp` up. */
void lull_smp_stand_still(struct lull_thread *self, const void *sp);
void lull_smp_check_switch(const struct lull_thread *next);

/* lull_marker_drain for the core's marker, which also sees to the others. Needs the lock. */
bool lull_smp_drain(struct marker *marker, size_t budget);

/* Hands the core's marker's work to an idle CPU's, which needs no lock: the caller's if it is one.
 * Needs the lock. */
void lull_smp_hand_over_marking(bool idle);

/* Whether idle CPUs have marked half a slice since this was last asked. Needs the lock. */
bool lull_smp_was_helped(void);

/* Without the lock: marks a slice, or waits a little for a share of another CPU's work. False if
 * marking needs the lock to go on. */
bool lull_smp_help(void);

/* No marker goes on with its visit of an object that is being freed. Needs the lock. */
void lull_smp_forget_visits(granule start);

#endif
