/* Hooks at each phase and pause of the collector, for a tracer of your own.
 *
 * lull_cause_name never waits for Lull's lock; the other calls may. */
#ifndef LULL_OBSERVER_H
#define LULL_OBSERVER_H

#include <lull/stats.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A pause is one stretch with the heap threads held off. The others come inside a pause. */
enum lull_event_kind {
    LULL_PAUSE_BEGINS,
    LULL_MARKING_BEGINS,
    LULL_SWEEPING_BEGINS,
    LULL_CYCLE_ENDS,
    LULL_PAUSE_ENDS,
    LULL_YOUNG_COLLECTED, /* these three only with <lull/regions.h> */
    LULL_MIXED_COLLECTED,
    LULL_COMPACTED,
    LULL_CYCLE_ABANDONED /* in place of its sweep and its end */
};

/* Who asked for a pause. That of LULL_MARKING_BEGINS is the cause of the cycle. */
enum lull_cause {
    LULL_BY_IDLE,       /* lull_idle */
    LULL_BY_STEP,       /* lull_step */
    LULL_BY_REQUEST,    /* either, starting a cycle that lull_request_cycle or a quota asked for */
    LULL_BY_ALLOCATION, /* paying, because idle time was too short */
    LULL_BY_EXHAUSTION, /* an allocation that found no room */
    LULL_BY_COLLECT,    /* lull_collect */
    LULL_CAUSES
};

struct lull_event {
    enum lull_event_kind kind;
    enum lull_cause cause;
    enum lull_phase phase; /* from here on */
    uint64_t time;         /* by lull_port_clock */
};

/* You own this struct, and may put it first in a larger one. `notify` runs in the pause, so it must
 * be brief and must not wait. Of Lull it may call only the lull_get_ functions for statistics. */
struct lull_observer {
    void (*notify)(struct lull_observer *observer, const struct lull_event *event);
    struct lull_observer *lull_private;
};

/* Adding one twice changes nothing. It must not be a collected object, and lull_shutdown forgets
 * it. Idle or thread; linear in the number of observers. Fail with LULL_BAD_ARGUMENT and
 * LULL_NOT_REGISTERED respectively. */
lull_status lull_add_observer(struct lull_observer *observer);
lull_status lull_remove_observer(struct lull_observer *observer);

/* A cause as one word, such as "idle". Anywhere. */
const char *lull_cause_name(enum lull_cause cause);

#ifdef __cplusplus
}
#endif
#endif
