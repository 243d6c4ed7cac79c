#include "timer.h"

#include "lock.h"
#include "memory.h"

#include <lull/roots.h>

struct timer {
    struct timer *next;
    void *arg;
    void (*fire)(void *arg);
    uint32_t deadline;
};

static const struct lull_field timer_fields[] = {
    LULL_REF(struct timer, next),
    LULL_REF(struct timer, arg),
};
static const struct lull_type timer_type = {LULL_LAYOUT(struct timer, timer_fields)};

volatile uint32_t timer_ticks;

/* Soonest first. A root slot, changed under the kernel's lock. */
static struct timer *pending;

void timers_start(void)
{
    must_succeed(lull_add_root_slots(&pending, 1), "rooting the timers");
}

void timers_tick(void)
{
    timer_ticks++;
    while (pending && pending->deadline == timer_ticks) {
        struct timer *timer = pending;
        timer_cancel(timer);
        timer->fire(timer->arg);
    }
}

struct timer *timer_create(void (*fire)(void *arg), void *arg)
{
    struct timer *timer = lull_new(&timer_type);
    if (timer) {
        timer->fire = fire;
        LULL_STORE(timer->arg, arg);
    }
    return timer;
}

void timer_start(struct timer *timer, uint32_t ticks)
{
    const uint32_t delay = ticks ? ticks : 1;
    const uintptr_t saved = kernel_lock();
    timer_cancel(timer);
    timer->deadline = timer_ticks + delay;
    struct timer **link = &pending;
    while (*link && (*link)->deadline - timer_ticks <= delay)
        link = &(*link)->next;
    LULL_STORE(timer->next, *link);
    LULL_STORE(*link, timer);
    kernel_unlock(saved);
}

void timer_cancel(struct timer *timer)
{
    const uintptr_t saved = kernel_lock();
    struct timer **link = &pending;
    while (*link && *link != timer)
        link = &(*link)->next;
    if (*link) {
        LULL_STORE(*link, timer->next);
        LULL_STORE(timer->next, NULL);
    }
    kernel_unlock(saved);
}
