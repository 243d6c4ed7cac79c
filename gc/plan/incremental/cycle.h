/* The state machine of a cycle: RESTING -> MARKING -> CLEARING -> SWEEPING -> RESTING. One that is
 * abandoned stays in MARKING, with the barrier off, until its marks are gone. Its functions need
 * the lock, inside a pause. */
#ifndef LULL_PLAN_INCREMENTAL_CYCLE_H
#define LULL_PLAN_INCREMENTAL_CYCLE_H

#include "../../trace/roots.h"
#include <lull/observer.h>

enum {
    /* On several CPUs a slice may begin with a wait for a parallel marker, so it is shorter. */
    DEFAULT_SLICE_WORK = SEVERAL_CPUS ? 96 : 160
};

struct cycle {
    OWN_CACHE_LINE SHARED enum lull_phase phase; /* leaves MARKING only with the mask held */
    struct run *run;                             /* whose pause is under way */
    unsigned inhibitions;                        /* by lull_inhibit_collection */
    unsigned withdrawals;                        /* of LULL_FIELDS_USE_THE_BARRIER */
    struct lull_config config;                   /* with the defaults filled in */

    OWN_CACHE_LINE struct lull_counters counters;
};

PLACE_STATE(CYCLE, struct cycle, ROOTS_END);
#define lull_cycle STATE(CYCLE, struct cycle)

enum {
    ALL_PROMISES = LULL_HANDLERS_HIDE_NO_POINTERS | LULL_FIELDS_USE_THE_BARRIER |
                   LULL_HANDLERS_CALL_NO_MALLOC | LULL_ALL_CODE_HAS_THE_BARRIER
};

static inline bool is_promised(enum lull_promise promise)
{
    return lull_cycle.config.strict || lull_cycle.config.promises & promise ||
           (promise == LULL_FIELDS_USE_THE_BARRIER && any_has_trait(TRAIT_MOVES_OBJECTS));
}

/* Tells the lock, which lies below the settings. */
static inline void cycle_pass_promises_on(void)
{
#ifndef LULL_SMP
    lull_cpu.handlers_spare_lock = lull_cycle.config.promises & LULL_HANDLERS_CALL_NO_MALLOC;
#endif
}

void lull_cycle_begin(void);

/* Gives the marking under way up. Slices then take the marks off, and free nothing. */
void lull_cycle_abandon(void);

static inline bool is_abandoning(void)
{
    return lull_cycle.phase == LULL_MARKING && !lull_marking;
}

/* Does about `budget` work in whichever phase is under way, and returns how much it did. */
size_t lull_cycle_work(size_t budget);

/* The same for one slice, as the settings define it. */
size_t lull_cycle_slice(void);

/* Whether marking is over and its garbage is not all free yet. */
static inline bool is_reclaiming(void)
{
    return lull_cycle.phase >= LULL_CLEARING;
}

/* The count of finished cycles by which all that is garbage now is gone. A cycle that is under way
 * has old marks, so it takes the next one too. */
static inline size_t cycle_that_reclaims_all(void)
{
    return lull_cycle.counters.cycles + (lull_cycle.phase == LULL_RESTING ? 1 : 2);
}

static inline void announce(enum lull_event_kind kind)
{
    if (!FAVOUR_SPEED || UNLIKELY(is_hooked(HOOK_EVENT)))
        lull_announce(kind);
}

/* In with_inhibition.c: lull_inhibit_collection and its end, outside a pause. */
void lull_cycle_inhibit(void);
void lull_cycle_allow(void);

/* The debug build checks the marks, with the other CPUs stopped; and hears of frees by hand, and of
 * lull_shutdown. */
void lull_debug_check_marks(void);
void lull_debug_note_free(void);
void lull_debug_shutdown(void);

#endif
