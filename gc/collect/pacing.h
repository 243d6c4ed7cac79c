/* When a cycle starts, and how much of it allocation has to pay for. Sizes are in granules. */
#ifndef LULL_COLLECT_PACING_H
#define LULL_COLLECT_PACING_H

#include "../smp/tuning.h"

struct pacing {
    volatile SHARED bool wanted; /* by lull_request_cycle, from anywhere */

    /* What would be free now if nothing had been allocated since the last cycle began. The levels
     * of free memory below follow from it. */
    size_t headroom;
    size_t worthwhile; /* idle time starts a cycle once this much of it has gone */
    size_t idle_below;
    size_t pay_below;   /* allocation pays for slices */
    size_t force_below; /* it forces the round that idle time has given up on; or 0 */

    intptr_t debt;          /* allocated since a slice was due; negative until one is */
    size_t buffer_granules; /* so that no buffer outlasts the next payment */
    size_t mark_work;       /* in this cycle so far */
    size_t expected_work;   /* for all of its marking */
    size_t reclaimed;       /* by the last slice of the sweep, */
    size_t passed;          /* which went this far */
    bool marking_pays;      /* false if later rounds would only repeat what paid slices did */
};

static inline bool pacing_is_owed(const struct pacing *pacing)
{
    return pacing->debt > 0;
}

/* Whether the last cycle left less than a quarter of the pool. */
static inline bool pacing_is_tight(const struct pacing *pacing, size_t capacity)
{
    return pacing->pay_below < capacity / 8;
}

/* All of these need the lock. */
void lull_pacing_add(size_t granules);                   /* a new bank */
void lull_pacing_count(size_t taken, size_t given_back); /* allocation */
void lull_pacing_paid(void);                             /* a slice for the debt */
bool lull_pacing_marking_pays(void);                     /* in slices, between which threads run */
void lull_pacing_begin_cycle(void);
void lull_pacing_end_marking(void);
void lull_pacing_end_cycle(void);

#endif
