/* The pacer: when a cycle starts, and how much of it allocation has to do, in mark assists and lazy
 * sweeping. Sizes are in granules. All of it needs the lock, unless it says otherwise. */
#ifndef LULL_PLAN_INCREMENTAL_PACER_H
#define LULL_PLAN_INCREMENTAL_PACER_H

#include "cycle.h"

enum {
    /* Marking aims to end with this fraction of memory left. Other CPUs go on allocating while it
     * waits for their handshakes, and leave free blocks of other sizes. */
    MARKING_MARGIN = SEVERAL_CPUS ? 2 : 8
};

struct pacer {
    /* Set from anywhere. */
    OWN_CACHE_LINE volatile SHARED bool requested; /* by lull_request_cycle */

    volatile SHARED bool idle_work; /* HOOK_IDLE may have some; each pause clears it first */
    bool assists_help;  /* false if the last rescan would only repeat what assists had done */
    SHARED bool spared; /* this cycle, or the last, has kept garbage that the next will free */
#ifdef LULL_SMP
    SHARED bool was_due; /* for CPUs without the lock: how things stood when it was released */
    SHARED bool was_owed;
#endif

    /* What would be free now if nothing had been allocated since the last cycle began. The triggers
     * below are amounts of free memory that follow from it. */
    OWN_CACHE_LINE size_t headroom;
    size_t worthwhile; /* idle time starts a cycle once this much of it has gone */
    size_t idle_below;
    size_t assist_below;
    size_t force_below; /* allocation forces the rescan that idle time has given up on; or 0 */

    intptr_t debt;        /* allocated since an assist was due; negative until one is */
    size_t charges;       /* counts the slow allocations; read without the lock */
    size_t mark_work;     /* in this cycle so far */
    size_t expected_work; /* for all of its marking */
    size_t reclaimed;     /* by the last slice of the sweep, */
    size_t passed;        /* which went this far */
};

PLACE_STATE(PACER, struct pacer, CYCLE_END);
#define lull_pacer STATE(PACER, struct pacer)

static inline bool assist_is_owed(void)
{
    return lull_pacer.debt > 0;
}

static inline bool cycle_is_due(void)
{
    return lull_cycle.phase != LULL_RESTING || lull_pool.free < lull_pacer.idle_below;
}

/* The same as hints, without the lock. */
#ifdef LULL_SMP
#define assist_may_be_owed() lull_pacer.was_owed
#define cycle_may_be_due() lull_pacer.was_due
#else
#define assist_may_be_owed assist_is_owed
#define cycle_may_be_due cycle_is_due
#endif

/* Whether the last cycle left less than a quarter of the pool. */
static inline bool memory_is_tight(void)
{
    return lull_pacer.assist_below < lull_pool.capacity / 8;
}

/* Whether marking has used up a part of the margin with which it should have ended. */
static inline bool marking_is_overdue(void)
{
    return lull_marking && lull_pool.free < lull_pacer.assist_below / MARKING_MARGIN * 3 / 4;
}

/* Before the first cycle there is only the program's style to go by. */
bool lull_assists_help(void);

/* Works out the triggers, after a change of the settings or with `granules` of new memory. */
void lull_pacer_reset(size_t granules);

/* Banks have come, gone or changed their use, and before that `free` granules were. */
static inline void pacer_follow_pool(size_t free)
{
    size_t headroom = max_of(lull_pacer.headroom + lull_pool.free, free) - free;
    lull_pacer.headroom = min_of(headroom, lull_pool.capacity - lull_pool.aside);
    lull_pacer_reset(0);
}

/* Charges what the pool has handed out. Follows each allocation that took the lock. */
void lull_pacer_charge(void);

/* In place of pool_count and that, for a block that brings no debt. */
static inline void pacer_count_free_of_charge(size_t granules)
{
    lull_cycle.counters.allocated += granules * GRANULE_BYTES;
    lull_pacer.charges++;
    pool_note_peak();
}

/* An assist has done a slice. */
void lull_pacer_credit(void);

static inline void pacer_begin_cycle(void)
{
    struct pacer *pacer = as_base(&lull_pacer);
    if (!lull_cycle.counters.cycles) /* all that is in use may be live, and full of pointers */
        pacer->expected_work = min_of(pool_used(), SIZE_MAX / 16) * 8;
    pacer->requested = false;
    pacer->spared = false;
    pacer->headroom = lull_pool.free; /* the sweep adds what it reclaims */
    pacer->mark_work = 0;
}

static inline void pacer_end_marking(void)
{
    struct pacer *pacer = as_base(&lull_pacer);
    pacer->expected_work = pacer->mark_work;
    pacer->assists_help = lull_types.last && lull_marker.conservative_work < pacer->mark_work / 4;
    pacer->force_below = 0;
    pacer->debt = 0;
}

static inline void pacer_end_cycle(void)
{
    /* Frees by hand during the cycle may have moved the truth either way. */
    lull_pacer.headroom =
        min_of(max_of(lull_pacer.headroom, lull_pool.free), lull_pool.capacity - lull_pool.aside);
    lull_pacer_reset(0);
}

static inline void pacer_count_marking(size_t work)
{
    lull_pacer.mark_work += work;
}

static inline void pacer_count_sweep(size_t reclaimed, size_t passed)
{
    struct pacer *pacer = as_base(&lull_pacer);
    pacer->reclaimed = reclaimed;
    pacer->passed = passed;
    pacer->headroom += reclaimed;
}

/* Idle time has given up on rescans. Each conservative object that is born from now on makes the
 * forced one longer, so that comes soon, and not only when memory runs out. */
static inline void pacer_force_soon(void)
{
    if (!lull_pacer.force_below)
        lull_pacer.force_below =
            lull_pool.free - min_of(lull_pacer.worthwhile, lull_pool.free / 2) + 1;
}

static inline void pacer_cancel_force(void)
{
    lull_pacer.force_below = 0;
}

/* For extensions. The first two may be called from anywhere. */

static inline void pacer_request_cycle(void)
{
    lull_pacer.requested = true;
}

static inline void want_idle_time(void)
{
    lull_pacer.idle_work = true;
}

static inline void pacer_add_debt(size_t granules)
{
    lull_pacer.debt += (intptr_t)granules;
}

static inline void pacer_demand_assist(void)
{
    lull_pacer.debt = 1;
}

static inline void pacer_note_spared(void)
{
    lull_pacer.spared = true;
}

static inline void pacer_expect_more(size_t work)
{
    lull_pacer.expected_work += work;
}

/* Replaces the triggers until the next cycle ends, for a heap in which assists always help. */
static inline void pacer_override(size_t idle_below, size_t assist_below)
{
    lull_pacer.assists_help = true;
    lull_pacer.idle_below = idle_below;
    lull_pacer.assist_below = assist_below;
}

#endif
