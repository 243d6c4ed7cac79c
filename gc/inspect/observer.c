/* Passes the collector's events on to the user's observers. */
#include "../base/core.h"
#include "../collect/cycle.h"

/* Under the lock. They mean something only while the core's `observe` is set. */
static struct lull_observer *observers;
static enum lull_cause pause_cause;

static enum lull_cause cause_of(enum job job)
{
    if (job == IDLE || job == STEP) {
        if (lull_core->phase == LULL_RESTING && lull_core->pacing.wanted)
            return LULL_BY_REQUEST;
        return job == IDLE ? LULL_BY_IDLE : LULL_BY_STEP;
    }
    static const uint8_t causes[IDLE] = {
        [SCAN_SELF] = LULL_BY_ALLOCATION,     [PAY_DEBT] = LULL_BY_ALLOCATION,
        [PAY_SWEEP] = LULL_BY_ALLOCATION,     [TEND_REGIONS] = LULL_BY_ALLOCATION,
        [FORCE_MARKING] = LULL_BY_EXHAUSTION, [FORCE_AFRESH] = LULL_BY_EXHAUSTION,
        [COMPACT] = LULL_BY_EXHAUSTION,       [COLLECT] = LULL_BY_COLLECT,
        [COLLECT_YOUNG] = LULL_BY_COLLECT};
    return (enum lull_cause)causes[job];
}

static void notify_observers(enum lull_event_kind kind, unsigned job)
{
    if (kind == LULL_PAUSE_BEGINS)
        pause_cause = cause_of((enum job)job);
    struct lull_event event;
    event.kind = kind;
    event.cause = pause_cause;
    event.phase = lull_core->phase;
    event.time = lull_port_clock();
    for (struct lull_observer *observer = observers; observer; observer = observer->lull_private)
        observer->notify(observer, &event);
}

/* The link that leads to it, or else the last. */
static struct lull_observer **link_to_observer(const struct lull_observer *observer)
{
    if (!lull_core->observe) /* any that are left date from before lull_shutdown */
        observers = NULL;
    struct lull_observer **link = &observers;
    while (*link && *link != observer)
        link = &(*link)->lull_private;
    return link;
}

lull_status lull_add_observer(struct lull_observer *observer)
{
    if (!observer || !observer->notify)
        return lull_report(LULL_BAD_ARGUMENT);
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    lull_lock();
    struct lull_observer **link = link_to_observer(observer);
    if (!*link) {
        observer->lull_private = NULL;
        *link = observer;
    }
    lull_core->observe = notify_observers;
    lull_unlock();
    return LULL_OK;
}

lull_status lull_remove_observer(struct lull_observer *observer)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    lull_lock();
    struct lull_observer **link = link_to_observer(observer);
    if (*link)
        *link = observer->lull_private;
    else
        status = LULL_NOT_REGISTERED;
    if (!observers)
        lull_core->observe = NULL;
    lull_unlock();
    return lull_report(status);
}

const char *lull_cause_name(enum lull_cause cause)
{
    static const char *const names[LULL_CAUSES] = {
        [LULL_BY_IDLE] = "idle",
        [LULL_BY_STEP] = "step",
        [LULL_BY_REQUEST] = "request",
        [LULL_BY_ALLOCATION] = "allocation",
        [LULL_BY_EXHAUSTION] = "exhaustion",
        [LULL_BY_COLLECT] = "collect",
    };
    return (size_t)cause < LULL_CAUSES ? names[cause] : "unknown";
}
