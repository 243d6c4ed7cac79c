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

/* Gives the buffer that a CPU left at its last answer back to the pool. Needs the lock. */
void lull_smp_release_left(struct cpu *cpu);

/* Waits until no marker runs, and adds what they did to the core's. Needs the lock. */
void lull_smp_gather_markers(struct core *core);

/* The bytes that a CPU's marker needs, and making it there. */
size_t lull_smp_marker_size(void);
struct marker *lull_smp_make_marker(void *memory);

#endif
