/* One line for each cycle. */
#include "../base/print.h"
#include "../plan/incremental/accounts.h"
#include "../sync/context.h"
#include "units.h"
#include <lull/report.h>

static size_t bytes_in_use(void)
{
    struct lull_stats stats;
    return lull_get_stats(&stats) == LULL_OK ? stats.used : 0;
}

typedef __typeof__(((struct lull_cycle_log *)0)->lull_private) log_entry;

static void begin_entry(log_entry *entry, enum lull_cause cause)
{
    entry->whole = true;
    entry->cause = cause;
    entry->used = bytes_in_use();
    entry->rounds = lull_cycle.counters.rounds - 1; /* the first has begun already */
    entry->forced_rounds = lull_counters()->forced_rounds;
    entry->pauses = 0;
    entry->longest = 0;
    compiler_fence(); /* or these become a call to memset */
    entry->mark_time = entry->sweep_time = 0;
}

static void write_entry(const log_entry *entry)
{
    const struct lull_counters *counters = lull_counters();
    const char *unit = lull_time_unit();
    lull_print(entry->sink, "gc %zu (%s): %zu -> %zu bytes, ", counters->cycles,
               lull_cause_name(entry->cause), entry->used, bytes_in_use());
    lull_print(entry->sink, "mark %llu %s, sweep %llu %s, ", lull_time_in_units(entry->mark_time),
               unit, lull_time_in_units(entry->sweep_time), unit);
    lull_print(entry->sink, "%zu pauses up to %llu %s, %zu rounds (%zu forced)\n", entry->pauses,
               lull_time_in_units(entry->longest), unit, counters->rounds - entry->rounds,
               counters->forced_rounds - entry->forced_rounds);
}

static void end_pause(log_entry *entry, uint64_t now)
{
    if (!entry->whole) /* no cycle has begun since the log did, or since its last line */
        return;
    uint64_t length = now - entry->pause_began;
    *(entry->phase == LULL_SWEEPING ? &entry->sweep_time : &entry->mark_time) += length;
    entry->longest = length > entry->longest ? length : entry->longest;
    entry->pauses++;
    if (lull_cycle.phase == LULL_RESTING) {
        write_entry(entry);
        entry->whole = false;
    }
}

static void add_to_log(struct lull_observer *observer, const struct lull_event *event)
{
    log_entry *entry = &((struct lull_cycle_log *)observer)->lull_private;
    if (event->kind == LULL_PAUSE_BEGINS) {
        entry->pause_began = event->time;
        entry->phase = event->phase;
    } else if (event->kind == LULL_MARKING_BEGINS) {
        begin_entry(entry, event->cause);
    } else if (event->kind == LULL_CYCLE_ABANDONED && entry->whole) {
        lull_print(entry->sink, "gc abandoned (%s): no gap was long enough for a round\n",
                   lull_cause_name(entry->cause));
        entry->whole = false;
    } else if (event->kind == LULL_PAUSE_ENDS) {
        end_pause(entry, event->time);
    }
}

lull_status lull_add_cycle_log(struct lull_cycle_log *log, const struct lull_sink *sink)
{
    if (!is_sink(sink))
        return lull_report(LULL_BAD_ARGUMENT);
    if (!log)
        return lull_report(LULL_BAD_ARGUMENT);
    log->lull_private.sink = sink;
    log->lull_private.whole = false;
    log->observer.notify = add_to_log;
    return lull_add_observer(&log->observer);
}
