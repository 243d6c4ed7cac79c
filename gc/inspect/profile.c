/* Counts cycles by their cause, and pauses by their length. */
#include "../sync/context.h"
#include <lull/report.h>

/* This runs in every pause, so it doubles a limit where it could divide. */
static unsigned pause_class(uint64_t ticks)
{
    uint32_t khz = lull_port_clock_khz();
    uint64_t length = khz ? lull_multiply_long(ticks, 1000) : ticks;
    unsigned index = 0;
    for (uint64_t limit = khz ? khz : 1; length >= limit && index < LULL_PAUSE_CLASSES - 1;
         limit *= 2)
        index++;
    return index;
}

static void add_to_profile(struct lull_observer *observer, const struct lull_event *event)
{
    struct lull_profile *profile = (struct lull_profile *)observer;
    if (event->kind == LULL_PAUSE_BEGINS) {
        profile->lull_private = event->time;
    } else if (event->kind == LULL_MARKING_BEGINS) {
        profile->cycles[event->cause]++;
    } else if (event->kind == LULL_PAUSE_ENDS) {
        uint64_t length = event->time - profile->lull_private;
        profile->pauses[pause_class(length)]++;
        if (length > profile->longest_pause) {
            profile->longest_pause = length;
            profile->longest_cause = event->cause;
        }
    }
}

static void clear_counts(volatile uint32_t *counts, size_t count)
{
    while (count--)
        counts[count] = 0;
}

lull_status lull_add_profile(struct lull_profile *profile)
{
    if (!profile)
        return lull_report(LULL_BAD_ARGUMENT);
    clear_counts(profile->cycles, LULL_CAUSES);
    clear_counts(profile->pauses, LULL_PAUSE_CLASSES);
    profile->longest_pause = 0;
    profile->longest_cause = LULL_BY_IDLE;
    profile->observer.notify = add_to_profile;
    return lull_add_observer(&profile->observer);
}
