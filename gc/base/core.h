/* Lull's state, and the two things that protect it.
 *
 * The *lock* holds the other heap threads off and leaves interrupts on. It covers every field
 * unless a comment says otherwise. The *mask* stops interrupts too. It covers the little that
 * handlers share, and is only ever held for a constant time. On several CPUs each is a spin lock as
 * well. */
#ifndef LULL_BASE_CORE_H
#define LULL_BASE_CORE_H

#include "../collect/marker.h"
#include "../collect/pacing.h"
#include "../collect/round.h"
#include "../debug/hooks.h"
#include "../memory/bank.h"
#include "../object/types.h"
#include "../regions/seam.h"
#include "../smp/state.h"
#include <lull/inline.h>
#include <lull/observer.h>
#include <lull/port.h>
#include <lull/stats.h>

struct request;

/* The seam through which a finalizer is caught resurrecting its object. */
struct deathwatch {
    bool (*is_dying)(word address);
    void (*stored)(const volatile void *slot, word value);
};

/* The seam to malloc and gc.h, whose users write pointers without the barrier. */
struct layer {
    const char *name;
    SHARED bool active; /* from lull_add_layer to lull_shutdown */
    struct layer *next;
};

/* What each CPU has for itself. */
struct cpu {
    struct lull_thread *SHARED current; /* these two belong to the scheduler */
    struct lull_thread *SHARED previous;
    unsigned lock_depth;
    bool in_callback;
    size_t hidden_room; /* its buffer's, meanwhile */
#ifdef LULL_SMP
    struct peer peer;
#endif
};

struct core {
    struct marker marker;
    struct round round;
    struct pacing pacing;
    struct type_table types;

    struct bank *SHARED banks; /* in the order added; only ever appended to */
    struct bank *sweeping;
    SHARED size_t capacity; /* granules in all banks */
    size_t free;            /* granules in listed holes, and never used yet */
    struct named_heaps *SHARED heaps;
    struct extension *SHARED extensions; /* only ever added to */
    struct reserves *SHARED reserves;
    struct region_seam *SHARED regions;
    struct permanent_set *permanent;
    void (*SHARED remember)(
        const volatile void *slot);             /* of a store, in case it was into that set */
    const struct deathwatch *SHARED deathwatch; /* while a finalizer runs */

    struct root *roots;
    struct lull_thread *threads; /* by the address of their stacks */
#ifdef LULL_SMP
    struct crowd crowd;
#else
    struct cpu cpu;
#endif

    SHARED enum lull_phase phase; /* stays marking or clearing while a CPU has the mask */
    bool marks_alone;             /* tracing has effects that need the lock */
    unsigned inhibitions;         /* by lull_inhibit_collection */
    volatile SHARED bool chores;  /* the reserves need a thread's attention; handlers set it */
    struct lull_config config;    /* with the defaults filled in */
    struct lull_counters counters;

    void (*observe)(enum lull_event_kind kind, unsigned job); /* the seam to lull_add_observer */
    void (*SHARED stress)(struct request *request);           /* and to lull_set_stress */
};

/* In the first bank; NULL before lull_init. */
extern struct core *lull_core;

/* The active ones, any of which rules strict mode out. Static, so that lull_shutdown need not trust
 * the heap. */
extern struct layer *lull_layers;

/* Whether the phase is LULL_MARKING, for those who have no lock or may run before lull_init. */
extern volatile SHARED bool lull_marking;

/* Nests. Never from a handler. A depth above 0 can only be the caller's own: while it is, no other
 * heap thread runs on that CPU. */
void lull_lock(void);
void lull_unlock(void);

/* This CPU's part of the mask, which on one CPU is all of it. */
static inline word mask_here(void)
{
    return LULL_CPU_MASK();
}

static inline void unmask_here(word saved)
{
    LULL_CPU_UNMASK(saved);
}

#ifdef LULL_SMP
#include "../smp/seam.h"
#else
#include "one_cpu.h"
#endif

/* These three may be asked at any time: the answer goes with the thread if it changes CPUs. */
static inline struct lull_thread *current_thread(void)
{
    word saved = pin();
    struct lull_thread *thread = this_cpu()->current;
    unpin(saved);
    return thread;
}

static inline bool holds_lock(void)
{
    word saved = pin();
    bool holds = this_cpu()->lock_depth;
    unpin(saved);
    return holds;
}

static inline bool in_callback(void)
{
    word saved = pin();
    bool inside = this_cpu()->in_callback;
    unpin(saved);
    return inside;
}

/* The error for a thread that may not take the lock. */
static inline lull_status why_not_lock(void)
{
    return cpu_has_joined() ? LULL_IN_CALLBACK : LULL_NOT_JOINED;
}

/* For a glance at a word or two, which on one CPU needs no lock. */
static inline void lock_among_cpus(void)
{
    if (SEVERAL_CPUS)
        lull_lock();
}

static inline void unlock_among_cpus(void)
{
    if (SEVERAL_CPUS)
        lull_unlock();
}

/* In a request, &lull_buffer stands for the default heap's buffer on whichever CPU serves it. */
static inline struct lull_buffer *buffer_for(struct lull_buffer *named)
{
    return named == &lull_buffer ? own_buffer() : named;
}

/* Needs the lock. The job matters only when a pause begins. */
static inline void announce(const struct core *core, enum lull_event_kind kind, unsigned job)
{
    if (UNLIKELY(core->observe))
        core->observe(kind, job);
}

static inline bool barrier_outlasts_marking(const struct core *core)
{
    return core->remember || core->deathwatch || core->regions;
}

/* Records `status` for lull_take_error, unless it is LULL_OK, and returns it. */
lull_status lull_report(lull_status status);

static inline void *fail(lull_status status)
{
    lull_report(status);
    return NULL;
}

/* For one that is not active. Panics in strict mode. Needs the lock. */
void lull_add_layer(struct layer *layer);

/* Whether the caller may take the lock; if not, reports why. */
lull_status lull_check_thread(void);

#endif
