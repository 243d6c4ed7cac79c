/* What the files of this folder need of each other. */
#ifndef LULL_SMP_INTERNAL_H
#define LULL_SMP_INTERNAL_H

#include "../base/core.h"
#include "hooks.h"

/* Whether a round waits for this thread to shade its own context. */
static inline bool must_show(const struct lull_thread *thread)
{
    return thread && ACQUIRE(thread->lull_private.asked) != ACQUIRE(thread->lull_private.shown);
}

/* Whether a question waits for this CPU, or a round for its thread. Needs a pin. */
bool lull_smp_is_asked(const struct cpu *cpu);

/* lull_lock, unless another CPU has used the lock since the caller's last try: two that take turns
 * get less done than either would alone. Then it waits a moment, and returns false. */
bool lull_smp_try_lock(void);

/* Whether another CPU waits for the lock, which the caller has. */
bool lull_smp_lock_is_wanted(void);

/* Whether any heap thread is running outside the collector. Needs the lock. */
bool lull_smp_threads_run(void);

/* Hands the core's marker's work to an idle CPU's, which needs no lock: the caller's if it is one.
 * Needs the lock. */
void lull_smp_hand_over_marking(bool idle);

/* Without the lock: marks a slice, or waits a little for a share of another CPU's work. False if
 * marking needs the lock to go on. */
bool lull_smp_help(void);

/* Gives the buffer that a CPU left at its last answer back to the pool. Needs the lock. */
void lull_smp_release_left(struct cpu *cpu);

/* Waits until no marker runs, and adds what they did to the core's. Needs the lock. */
void lull_smp_gather_markers(struct core *core);

/* The bytes that a CPU's marker needs, and making it there. */
size_t lull_smp_marker_size(void);
struct marker *lull_smp_make_marker(void *memory);

#endif
