/* What plan/parallel/ adds to this plan on several CPUs. Each call stands behind SEVERAL_CPUS, and
 * needs the lock unless it says otherwise. */
#ifndef LULL_PLAN_INCREMENTAL_PARALLEL_H
#define LULL_PLAN_INCREMENTAL_PARALLEL_H

#include "run.h"
#include "world.h"

/* Puts the CPUs' records after the `*taken` bytes of the first bank that are in use, adds to them,
 * and has the caller's CPU join. Without the lock. */
lull_status lull_parallel_start(word base, size_t size, size_t *taken);

/* Each CPU must confirm both ends of marking. The tests are false until all have. */
void lull_parallel_begin_marking(void);
bool lull_parallel_may_mark(void);
bool lull_parallel_confirm_end(void);

/* Drops what the CPUs' markers have yet to do. */
void lull_parallel_abandon_marking(void);

/* The last slice may have been stalled until another CPU answers. Whether an assist should wait for
 * that; and waiting a turn if it was. */
bool lull_parallel_is_worth_waiting(const struct run *run);
void lull_parallel_wait_if_stalled(unsigned *turns);

/* Whether any mutator is running outside the collector. */
bool lull_any_mutator_runs(void);

/* Whether a mutator runs on another CPU, so that a new root scan is invalid from its start; and
 * whether that was why scans failed, and none runs any more. */
bool lull_parallel_blocks_scan(void);
bool lull_parallel_has_gone_quiet(void);

/* Scans a piece of a mutator that may be running; true when done with it. */
bool lull_parallel_scan_mutator(struct lull_thread *thread);

/* Without the lock. The caller shades its own context, if a scan has asked it to. */
void lull_parallel_scan_self(void);

/* Without the lock. Has its next holder unlink a mutator, and then call `release`, if any. */
void lull_parallel_detach_later(struct lull_thread *thread,
                                void (*release)(struct lull_thread *thread));

/* lull_marker_drain for the main marker, which also sees to the others. */
bool lull_parallel_drain(size_t budget);

/* Whether idle CPUs have marked half a slice since this was last asked. */
bool lull_parallel_was_helped(void);

/* For an idle CPU: whether to put off a cycle that is due; and lull_cycle_slice. */
bool lull_parallel_cycle_is_futile(void);
size_t lull_parallel_idle_slice(void);

/* lull_pause with the lock taken for it, or what is better done without; and the last step of each
 * pause. */
void lull_parallel_take_turn(struct run *run);
void lull_parallel_end_pause(struct run *run);

/* Until note_mutator_resumes the caller moves no pointers, and any CPU may scan it from `sp` up.
 * Without the lock. */
static inline void park_mutator(struct lull_thread *self, const void *sp)
{
    RELEASE(self->lull_private.sp, sp);
    RELEASE(self->lull_private.collecting, true); /* or a scan could miss its last stores */
}

#endif
