/* Where the core calls on the code for several CPUs. absent.h says what each comes to on one. */
#ifndef LULL_SMP_HOOKS_H
#define LULL_SMP_HOOKS_H

#include "../base/core.h"
#include "../collect/jobs.h"

#ifndef LULL_SMP
#include "absent.h"
#else

/* Puts the CPUs' state after the `*taken` bytes that the core has of its bank, adds to them, and
 * has the caller's CPU join. */
lull_status lull_smp_start(size_t *taken, size_t size);

/* lull_lock, but the markers go on. Its holder may only cut chunks from holes, and list or merge
 * holes: neither moves the borders of any object. */
void lull_smp_lock_to_allocate(void);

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

/* Stops the others if someone is to be told that marking has ended, and says whether it has. */
bool lull_smp_stop_for_end(struct core *core);

/* lull_run_pause, or what is better done without the lock; and the last step of each pause. */
void lull_smp_take_turn(struct core *core, struct run *run, struct lull_thread *caller,
                        const void *sp);
void lull_smp_end_pause(struct run *run);

/* For an idle CPU: whether to put off a cycle that is due; and lull_cycle_slice. */
bool lull_smp_cycle_is_futile(const struct core *core);
size_t lull_smp_idle_slice(struct core *core);

/* Spoils a new round if a heap thread is running on another CPU. */
void lull_smp_begin_round(struct round *round);

/* Whether rounds were failing because of threads on other CPUs, and none is running any more. */
bool lull_smp_has_gone_quiet(void);

/* lull_threads_scan, for a thread that may be running. True when done with it. */
bool lull_smp_scan_thread(struct round *round, struct lull_thread *thread);

/* The calling thread shades its own context, if a round has asked it to. */
void lull_smp_show_self(void);

/* From here until round_let_go the calling thread moves no pointers, and any CPU may scan it from
 * `sp` up. So nothing is left to do as each of its pauses begins. */
void lull_smp_stand_still(struct lull_thread *self, const void *sp);
#define lull_smp_begin_pause(caller) ((void)0)

/* A thread is being attached, with the lock held; and is about to become a CPU's current one. */
void lull_smp_attach(struct lull_thread *thread);
void lull_smp_switch(const struct cpu *cpu, const struct lull_thread *next);

/* Spares an addition to a set of rows the mask, if it can. */
#define lull_smp_add_nearby lull_rowset_add_nearby

/* lull_marker_drain for the core's marker, which also sees to the others. Needs the lock. */
bool lull_smp_drain(struct marker *marker, size_t budget);

/* Whether idle CPUs have marked half a slice since this was last asked. Needs the lock. */
bool lull_smp_was_helped(void);

/* No marker goes on with its visit of an object that is being freed. Needs the lock. */
void lull_smp_forget_visits(granule start);

#endif
#endif
