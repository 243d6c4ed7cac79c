/* Figures about the heap, and a check of its structure.
 *
 * Each of these calls may wait for Lull's lock. */
#ifndef LULL_STATS_H
#define LULL_STATS_H

#include <lull/control.h>
#include <lull/heap.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Why a round was forced. */
enum lull_forcing {
    LULL_FORCED_BY_FULL_HEAP,
    LULL_FORCED_BY_HOLES,         /* much was free, but in pieces too small for the request */
    LULL_FORCED_BY_QUOTA,         /* of a named heap */
    LULL_FORCED_BY_SPOILT_ROUNDS, /* slices had done the marking, but could not end it */
    LULL_FORCED_BY_HANDLERS,      /* they were running out of memory */
    LULL_FORCED_BY_FINALIZERS,    /* their garbage needs two cycles, so the first comes early */
    LULL_FORCED_BY_CALL,          /* to lull_collect, or to another function that collects */
    LULL_FORCINGS
};

/* Why an allocation was refused: the statuses from LULL_NO_MEMORY to LULL_TOO_LARGE. */
enum lull_refusal {
    LULL_REFUSED_NO_MEMORY,
    LULL_REFUSED_FRAGMENTED,
    LULL_REFUSED_OVER_QUOTA,
    LULL_REFUSED_RESERVE_EMPTY,
    LULL_REFUSED_INHIBITED,
    LULL_REFUSED_TOO_LARGE,
    LULL_REFUSALS
};

/* Totals since lull_init. Times are in the unit of lull_port_clock. */
struct lull_counters {
    uint64_t allocated; /* bytes, rounded up as objects are */
    uint64_t mark_work; /* in the unit of slice_work */
    uint64_t sweep_work;
    uint64_t idle_work; /* the part of both that lull_idle did */
    uint64_t mark_time;
    uint64_t sweep_time;
    uint64_t longest_pause; /* that collector work held the heap threads off */
    size_t cycles;          /* finished */
    size_t rounds;          /* begun */

    /* Escalations, mildest first. */
    size_t paid_slices;      /* run by an allocation */
    size_t forced_rounds;    /* with the heap threads held off throughout */
    size_t full_collections; /* for an allocation that a forced round did not satisfy */
    size_t out_of_memory;    /* times that even this did not help */
    size_t failures;         /* times that the handler did not either */

    /* Without LULL_HANDLERS_HIDE_NO_POINTERS: rounds with interrupts masked, and the longest. */
    size_t masked_rounds;
    uint64_t longest_mask;

    /* From the first pause of one allocation, lull_step or lull_collect to the end of its last. */
    uint64_t longest_call;

    size_t forced[LULL_FORCINGS];  /* `forced_rounds`, by cause */
    size_t refused[LULL_REFUSALS]; /* allocations, those of handlers too */
    size_t abandoned;              /* cycles that idle time began, and could not end */
    size_t breaches;               /* pauses that memory could not wait for: see `cpu_share` */
};

/* Sizes are in bytes: total = overhead + used + free. */
struct lull_stats {
    enum lull_phase phase;
    size_t total;
    size_t overhead;     /* Lull's tables and state */
    size_t used;         /* objects not yet reclaimed, and raw pages */
    size_t free;         /* in the pool and inside named heaps */
    size_t largest_free; /* lull_alloc can have this much, and at most an eighth more */
    struct lull_counters counters;

    /* The most that was ever taken, with allocation buffers and caches, and what that leaves. */
    size_t peak_used;
    size_t least_free;

    /* The part of `counters.allocated` that no_spare_byte would have saved. */
    uint64_t spare;
};

struct lull_heap_stats {
    const char *name;
    size_t quota;
    size_t held; /* in whole pages */
    size_t used;
};

/* Idle or thread. The work depends only on the number of banks and heaps. */
lull_status lull_get_stats(struct lull_stats *stats);
lull_status lull_get_heap_stats(const struct lull_heap *heap, struct lull_heap_stats *stats);

struct lull_fault {
    const char *what;
    const void *where;
    const char *type;  /* or NULL */
    const char *field; /* or NULL */
};

/* Walks every table, list and typed object, in any phase, and checks the statistics against them.
 * A field that points at free memory is a fault only if its object is reachable; to tell, this may
 * first finish the cycle under way.
 * Describes the first fault to the log and in `fault` (which may be NULL), and returns
 * LULL_CORRUPT. Idle or thread; holds the heap threads off for time linear in the memory in use. */
lull_status lull_verify(struct lull_fault *fault);

#ifdef __cplusplus
}
#endif
#endif
