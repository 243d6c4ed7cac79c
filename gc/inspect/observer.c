/* Passes the collector's events on to the user's observers. */
#include "../plan/incremental/pacer.h"
#include "../plan/incremental/run.h"
#include "../sync/context.h"
#include "../trace/extension.h"

static struct {
    struct extension extension;
    struct lull_observer *first;
    enum lull_cause cause; /* of the pause under way */
} observers;

static enum lull_cause cause_of_pause(void)
{
    bool spare_time = is_spare_time(lull_cycle.run);
    bool requested = spare_time && lull_cycle.phase == LULL_RESTING && lull_pacer.requested;
    return requested ? LULL_BY_REQUEST : lull_cycle.run->cause;
}

static bool notify_observers(struct extension *self, void *kind)
{
    (void)self;
    struct lull_event event;
    event.kind = *(const enum lull_event_kind *)kind;
    if (event.kind == LULL_PAUSE_BEGINS)
        observers.cause = cause_of_pause();
    event.cause = observers.cause;
    event.phase = lull_cycle.phase;
    event.time = lull_port_clock();
    for (struct lull_observer *each = observers.first; each; each = each->lull_private)
        each->notify(each, &event);
    return false;
}

static const struct extension_ops observer_ops = {.name = "observers",
                                                  .on[HOOK_EVENT] = notify_observers};

/* The link that points to `observer`, or the NULL that ends the list. Adds the extension on first
 * use. Needs the lock. */
static struct lull_observer **link_to_observer(const struct lull_observer *observer)
{
    ASSERT_LOCKED();
    if (!is_extended_by(&observers.extension)) {
        observers.first = NULL;
        lull_extend(&observers.extension, &observer_ops, hook_bit(HOOK_EVENT));
    }
    struct lull_observer **link = &observers.first;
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
    lull_listen(&observers.extension, hook_bit(HOOK_EVENT), true);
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
    lull_listen(&observers.extension, hook_bit(HOOK_EVENT), observers.first);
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
