/* Why an allocation failed, and what would help. */
#include "../base/print.h"
#include "../sync/context.h"
#include "../sync/sync.h"
#include "print_memory.h"
#include <lull/finalize.h>
#include <lull/report.h>

static const struct diagnosis {
    lull_status why;
    const char *finding;
    const char *advice;
} diagnoses[] = {
    {LULL_NO_MEMORY, "full: live objects leave too little",
     "drop references or add memory; lull_print_why shows what holds an object"},
    {LULL_FRAGMENTED, "fragmented: enough is free, but not in one piece",
     "ask for smaller pieces, take large ones early, or give long-lived objects a heap of their "
     "own"},
    {LULL_OVER_QUOTA, "over quota: the heap may take no more pages",
     "drop references to that heap's objects, or raise its quota"},
    {LULL_INHIBITED, "locked: a collection might help, but is held off",
     "call lull_allow_collection sooner, or collect or reserve memory before holding it off"},
    {LULL_RESERVE_EMPTY, "reserve empty: what was set aside is used up",
     "ask lull_reserve_for_handlers or lull_reservation_begin for more; idle time refills the "
     "former"},
    {LULL_TOO_LARGE, "too large: no bank could ever hold it",
     "check the size for an overflow, or add a larger bank"},
};

/* The one change that this heap's figures point to, if any. */
static bool print_remedy(const struct lull_sink *sink, size_t size, lull_status why,
                         const struct lull_stats *stats)
{
    if ((why == LULL_FRAGMENTED || why == LULL_NO_MEMORY) && lull_finalizers_due(NULL)) {
        lull_print(sink, "to help: call lull_run_finalizers sooner, as garbage waits for it\n");
    } else if (why == LULL_FRAGMENTED) {
        lull_print(sink, "to help: ask for %zu bytes at most, or take large blocks early\n",
                   stats->largest_free);
    } else if (why != LULL_NO_MEMORY) {
        return false;
    } else if (stats->spare > stats->counters.allocated / 8) {
        lull_print(sink, "to help: set no_spare_byte, as spare bytes take over an eighth\n");
    } else {
        lull_print(sink,
                   "to help: add %zu bytes or more, or drop references; lull_print_why shows what "
                   "holds an object\n",
                   size - min_of(stats->free, size) + stats->used / 4);
    }
    return true;
}

void lull_print_out_of_memory(const struct lull_sink *sink, size_t size, lull_status why)
{
    if (!is_sink(sink)) {
        lull_report(LULL_BAD_ARGUMENT);
        return;
    }
    const struct diagnosis *diagnosis = diagnoses;
    while (diagnosis < diagnoses + LULL_COUNT(diagnoses) && diagnosis->why != why)
        diagnosis++;
    if (diagnosis == diagnoses + LULL_COUNT(diagnoses)) {
        lull_print(sink, "no object of %zu bytes, but not for want of memory: %s\n", size,
                   lull_status_name(why));
        return;
    }
    lull_print(sink, "out of memory for %zu bytes; %s\n", size, diagnosis->finding);

    struct lull_stats stats;
    const bool has_stats = is_started() && !lull_port_in_handler() && !holds_lock() &&
                           lull_get_stats(&stats) == LULL_OK;
    if (!has_stats || !print_remedy(sink, size, why, &stats))
        lull_print(sink, "to help: %s\n", diagnosis->advice);
    if (!has_stats)
        return;
    lull_print_memory(sink, &stats);
    if (why == LULL_NO_MEMORY)
        lull_print_objects(sink);
    else if (why == LULL_FRAGMENTED)
        lull_print_map(sink);
}

bool lull_log_out_of_memory(size_t size, lull_status why, void *sink)
{
    lull_print_out_of_memory(sink, size, why);
    return false;
}
