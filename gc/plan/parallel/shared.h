/* What the files of the parallel plan share. */
#ifndef LULL_PLAN_PARALLEL_SHARED_H
#define LULL_PLAN_PARALLEL_SHARED_H

#include "../../heap/buffer.h"
#include "../incremental/pacer.h"
#include "../incremental/parallel.h"
#include "../incremental/strict.h"

#ifdef LULL_SMP

enum {
    /* Whoever wants the lock waits for no more than this much of an idle CPU's work. */
    POLL_WORK = 32
};

struct parallel {
    OWN_CACHE_LINE SHARED unsigned stops; /* lull_world_stop, nested */
    SHARED bool handlers_held;
    SHARED bool masked;                 /* by lull_world_mask */
    SHARED bool interrupted;            /* a CPU has had an interrupt waiting since */
    SHARED bool hungry;                 /* a CPU has nothing to mark */
    struct lull_thread *SHARED leavers; /* changes with the mask held */

    OWN_CACHE_LINE size_t helped; /* work done without the lock since the last assist */
    bool starting; /* marking has begun, but some CPU may not have seen the barrier */
    bool stalled;  /* the last slice could do nothing until another CPU answers */
    bool blocked;  /* a root scan was invalid from its start, by a running mutator */
    unsigned reminders;
    const void *scan_sp;   /* of the context being scanned, or NULL for its saved one */
    unsigned awaited;      /* the handshake that marking needs to start, or to end */
    size_t confirmed_scan; /* the latter was requested in this root scan, */
    size_t confirmed_at;   /* when marking had come this far */
};

extern struct parallel lull_parallel;

/* Whether a root scan waits for this mutator to shade its own context. */
static inline bool must_scan_self(const struct lull_thread *thread)
{
    return thread && ACQUIRE(thread->lull_private.asked) != ACQUIRE(thread->lull_private.shown);
}

/* In world.c. Whether a handshake waits for this CPU, or a root scan for its mutator. */
bool lull_cpu_must_answer(const struct cpu *cpu);

/* Releases the buffer that a CPU retired at its last handshake. Needs the lock. */
void lull_release_retired(struct cpu *cpu);

/* In leavers.c. Needs the lock, and the markers gathered. */
void lull_let_leavers_go(void);

/* In markers.c. Hands the main marker's work to an idle CPU's, which needs no lock: the caller's if
 * it is one. Needs the lock. */
void lull_hand_over_marking(bool idle);

/* Without the lock: marks a slice, or waits a little for a share of another CPU's work. False if
 * marking needs the lock to go on. */
bool lull_help_marking(void);

/* Waits until no parallel marker runs, and counts what they did. Needs the lock. */
void lull_gather_markers(void);

/* The bytes that a CPU's marker needs, and making it there. */
size_t lull_parallel_marker_size(void);
struct marker *lull_make_parallel_marker(void *memory);

#endif

#endif
