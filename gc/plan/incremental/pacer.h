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
    bool assists_are_vain;          /* the last rescan would only repeat what they had done */
    SHARED bool spared;    /* this cycle, or the last, has kept garbage that the next will free */
    SHARED bool has_plain; /* conservative objects have been made */

    SHARED bool idle_rests; /* its last cycle was abandoned: it tries once more, and only later */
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
    size_t force_below; /* allocation ends the marking that idle time could not; or 0 */

    /* Holes that are too small for what is being asked move those triggers up. */
    size_t stranded;
    size_t look_below; /* when strict mode looks at the free lists again; or 0 */
#ifndef __OPTIMIZE_SIZE__
    size_t charge_below; /* above this, an allocation changes none of that, */
    size_t owes_below;   /* and it adds to the debt if it leaves less than this */
#endif

    intptr_t debt;        /* allocated since an assist was due; negative until one is */
    size_t interval;      /* what the last one earned */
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
    return lull_pacer.headroom < lull_pool.capacity / 4;
}

/* Of some amount of free memory, the part that can serve the requests being made. */
static inline size_t usable_part(size_t granules)
{
    return granules - min_of(lull_pacer.stranded, granules);
}

/* Whether marking has used up a part of the margin with which it should have ended. */
static inline bool marking_is_overdue(void)
{
    return lull_marking && usable_part(lull_pool.free) <
                               usable_part(lull_pacer.assist_below) / MARKING_MARGIN * 3 / 4;
}

/* Before the first cycle there is only the program's style to go by. */
bool lull_assists_help(void);

/* Whether it is better to cut up what is kept for large blocks than to force a round. Where there
 * is only data, that round is short. */
static inline bool pauses_come_first(void)
{
    return (lull_cycle.config.strict || lull_types.last) && lull_assists_help();
}

/* Works out the triggers, after a change of the settings or with `granules` of new memory. */
void lull_pacer_reset(size_t granules);

/* Banks have come, gone or changed their use, and before that `free` granules were. */
static inline void pacer_follow_pool(size_t free)
{
    size_t headroom = max_of(lull_pacer.headroom + lull_pool.free, free) - free;
    lull_pacer.headroom = min_of(headroom, lull_pool.capacity - lull_pool.aside);
    lull_pacer_reset(0);
}

/* So many granules lie in such holes. */
void lull_pacer_strand(size_t granules);

/* Charges what the pool has handed out. Follows each allocation that took the lock. */
void lull_pacer_charge(void);

/* Whether so many granules can be handed out without that; and if so, in its place. */
#ifdef __OPTIMIZE_SIZE__
#define can_charge_quickly(granules) ((void)(granules), false)
#define pacer_charge_next() ((void)0)
#else
#define can_charge_quickly(granules) (lull_pool.free - (granules) >= lull_pacer.charge_below)
#define pacer_charge_next() ((void)(lull_pacer.charge_below = SIZE_MAX))
#endif

static inline void pacer_charge_quickly(size_t granules)
{
#ifndef __OPTIMIZE_SIZE__
    if (lull_pool.free < lull_pacer.owes_below)
        lull_pacer.debt += (intptr_t)granules;
#endif
    lull_cycle.counters.allocated += granules * GRANULE_BYTES;
    lull_pacer.charges++;
    pool_note_peak();
}

/* No buffer may outlast the next assist. */
void lull_pacer_limit_buffers(size_t most);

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

/* At the end of marking, or where idle time gives up. */
static inline void pacer_judge_assists(void)
{
    lull_pacer.assists_are_vain = lull_marker.conservative_work >= lull_pacer.mark_work / 4;
}

static inline void pacer_end_marking(void)
{
    struct pacer *pacer = as_base(&lull_pacer);
    pacer->expected_work = pacer->mark_work;
    pacer_judge_assists();
    if (lull_marker.conservative_work)
        pacer->has_plain = true;
    pacer->force_below = 0;
    pacer->debt = 0;
    pacer_charge_next();
}

static inline void pacer_end_cycle(bool abandoned)
{
    struct pacer *pacer = as_base(&lull_pacer);
    const bool has_tried_before = pacer->idle_rests;
    pacer->idle_rests = abandoned;
    pacer->force_below = 0;
    pacer->debt = 0;
    if (abandoned) {
        pacer->idle_below = has_tried_before ? 0 : lull_pool.free / 2;
        pacer_charge_next();
        return;
    }
    /* Frees by hand during the cycle may have moved the truth either way. */
    pacer->headroom =
        min_of(max_of(pacer->headroom, lull_pool.free), lull_pool.capacity - lull_pool.aside);
    /* Until they are seen again, the holes count for less with each cycle. */
    pacer->stranded = min_of(pacer->stranded - pacer->stranded / 16,
                             lull_pool.free - length_of(lull_pool.banks->wild));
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

/* Has allocation end the marking under way once no more than `granules` are free, at the latest. */
static inline void pacer_force_below(size_t granules)
{
    lull_pacer.force_below = max_of(lull_pacer.force_below, granules + 1);
    pacer_charge_next();
}

/* Idle time has begun a cycle. Its gaps may be too far apart to end it. */
static inline void pacer_force_late(void)
{
    lull_pacer.force_below = lull_pool.free / 8;
    pacer_charge_next();
}

/* Idle time has given up on rescans. Each conservative object that is born from now on would make a
 * forced one longer, so allocation does not wait until memory runs out. */
static inline void pacer_force_soon(void)
{
    pacer_force_below(lull_pool.free - min_of(lull_pacer.worthwhile, lull_pool.free / 2));
}

static inline void pacer_cancel_force(void)
{
    lull_pacer.force_below = 0;
}

static inline void pacer_look_again(void)
{
    lull_pacer.look_below = lull_cycle.config.strict ? SIZE_MAX : 0;
    pacer_charge_next();
}

/* Without the lock. */
static inline void pacer_note_plain_object(void)
{
    if (!SEVERAL_CPUS || !lull_pacer.has_plain)
        lull_pacer.has_plain = true;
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

/* The next assist comes after so many granules. */
static inline void pacer_set_next_assist(size_t granules)
{
    /* A buffer is billed when it is filled, and may fall short by an object. */
    lull_pacer.debt = -(intptr_t)(granules - min_of(granules, lull_pool.last_asked + 1));
    lull_pacer_limit_buffers(
        max_of(granules, 6 * lull_pool.last_asked)); /* or there would be none */
}

/* Assists start a cycle while so much can still be used, or sooner. */
static inline void pacer_assist_early(size_t granules)
{
    lull_pacer.assist_below = max_of(lull_pacer.assist_below,
                                     min_of(lull_pacer.stranded + granules, lull_pacer.headroom));
    pacer_charge_next();
}

static inline void pacer_wake_idle(void)
{
    lull_pacer.idle_rests = false;
    lull_pacer_strand(lull_pacer.stranded);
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
    lull_pacer.assists_are_vain = false;
    lull_pacer.idle_below = idle_below;
    lull_pacer.assist_below = assist_below;
    pacer_charge_next();
}

#endif
