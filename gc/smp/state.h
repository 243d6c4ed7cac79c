/* What several CPUs add to Lull's state. */
#ifndef LULL_SMP_STATE_H
#define LULL_SMP_STATE_H

#include "../collect/marker.h"
#include <lull/inline.h>

#ifdef LULL_SMP

enum {
    DEFAULT_CPUS = 8
};

/* A CPU's own part, in cache lines by how often each is written. */
struct peer {
    _Alignas(CACHE_LINE) struct lull_buffer buffer;
    unsigned busy;         /* above 0, an answer has to wait; only this CPU looks */
    unsigned entries_seen; /* at its last look at the lock */
    lull_status errors[2]; /* of threads that are not attached, and of handlers */

    /* The buffer as it was at the last answer, until someone with the lock gives it back. It is
     * empty unless `buffer` is. Changes with the mask held. */
    _Alignas(CACHE_LINE) struct lull_buffer left;
    SHARED bool joined;
    SHARED unsigned answered; /* the last question */
    SHARED size_t answers;

    /* While this is set, the marker belongs to this CPU; otherwise to whoever has the lock. */
    _Alignas(CACHE_LINE) unsigned marking;
    bool keen;             /* it is idle, and would take on a load */
    bool loaded;           /* hints for hungry CPUs: it has work, */
    size_t slices;         /* and is getting on with it */
    struct marker *marker; /* or NULL */
    size_t unbilled;       /* work that the counters have not seen */

    uint64_t allocated; /* the lock covers these */
    uint64_t mark_work;
    uint64_t sweep_work;
    uint64_t sweep_time;
};

enum lock_state {
    UNLOCKED,
    BESIDE_MARKERS, /* for an allocation, which only adds chunks */
    EXCLUSIVE
};

/* What they have in common. The lock has its own line, so as not to slow down those who only read
 * the rest. */
struct crowd {
    _Alignas(CACHE_LINE) struct cpu *cpus; /* `max_cpus`, and one more for any higher number */
    struct cpu *SHARED last;               /* the highest that has ever joined */
    SHARED unsigned asked;                 /* counts the questions */
    SHARED unsigned stops;                 /* lull_stop_others, nested */
    SHARED bool gate_open;                 /* the holder of the lock lets the markers run */
    SHARED bool handlers_held;
    SHARED bool has_work; /* these two as they were when the lock was last let go */
    SHARED bool owed;
    SHARED bool hungry; /* a CPU has nothing to mark */

    _Alignas(CACHE_LINE) unsigned locked;
    SHARED unsigned tickets; /* handed out, */
    unsigned served;         /* and used up */
    unsigned entries;        /* how often it has been taken */

    size_t helped; /* work done without the lock since allocation last paid */
    bool starting;
    bool waiting; /* the last slice could do nothing until another CPU answers */
    bool blocked; /* a round was spoilt from its start, by threads on other CPUs */
    unsigned reminders;
    unsigned looks;         /* for the answers to the last question */
    const void *scan_sp;    /* of the context being scanned, or NULL for its saved one */
    unsigned awaited;       /* the question that marking needs answered to start, or to end */
    size_t confirmed_round; /* the latter was asked in this round, */
    size_t confirmed_at;    /* when marking had come this far */
};

#endif
#endif
