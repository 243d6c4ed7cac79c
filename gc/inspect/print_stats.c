/* The statistics and the settings, as text. */
#include "../base/print.h"
#include "../sync/context.h"
#include "../sync/sync.h"
#include "print_memory.h"
#include "units.h"
#include <lull/report.h>

enum {
    LONGEST_BAR = 40
};

static void print_by_cause(const struct lull_sink *sink, const char *title, const size_t *counts,
                           const char *const *causes, size_t kinds)
{
    bool any = false;
    for (size_t i = 0; i < kinds; i++) {
        if (counts[i])
            lull_print(sink, "%s %zu %s", any ? "," : title, counts[i], causes[i]);
        any |= counts[i] != 0;
    }
    if (any)
        lull_print(sink, "\n");
}

static void print_setbacks(const struct lull_sink *sink, const struct lull_counters *counters)
{
    static const char *const forcings[LULL_FORCINGS] = {
        "by a full heap", "by holes",      "by a quota", "by spoilt rounds",
        "by handlers",    "by finalizers", "by a call"};
    static const char *const refusals[LULL_REFUSALS] = {"full",          "fragmented", "over quota",
                                                        "reserve empty", "inhibited",  "too large"};

    print_by_cause(sink, "forced      ", counters->forced, forcings, LULL_FORCINGS);
    print_by_cause(sink, "refused     ", counters->refused, refusals, LULL_REFUSALS);
    if (counters->abandoned)
        lull_print(sink, "abandoned    %zu cycles, for want of a long gap\n", counters->abandoned);
    if (counters->breaches)
        lull_print(sink, "breaches     %zu of the CPU budget\n", counters->breaches);
}

static void print_cycles(const struct lull_sink *sink, const struct lull_stats *stats)
{
    static const char *const phases[] = {"resting", "marking", "clearing", "sweeping"};
    const struct lull_counters *counters = &stats->counters;
    const char *unit = lull_time_unit();

    lull_print(sink, "cycles       %zu, with %zu rounds; now %s\n", counters->cycles,
               counters->rounds, phases[stats->phase]);
    lull_print(sink, "time         marking %llu %s, sweeping %llu %s, longest pause %llu %s\n",
               lull_time_in_units(counters->mark_time), unit,
               lull_time_in_units(counters->sweep_time), unit,
               lull_time_in_units(counters->longest_pause), unit);
    lull_print(sink, "longest call %llu %s\n", lull_time_in_units(counters->longest_call), unit);
    lull_print(sink, "done in idle %zu%% of the work\n",
               lull_percent(counters->idle_work, counters->mark_work + counters->sweep_work));
    lull_print(sink, "escalations  %zu paid slices, %zu forced rounds, %zu full collections\n",
               counters->paid_slices, counters->forced_rounds, counters->full_collections);
    if (counters->masked_rounds)
        lull_print(sink, "masked       %zu rounds, the longest for %llu %s\n",
                   counters->masked_rounds, lull_time_in_units(counters->longest_mask), unit);
    lull_print(sink, "allocated    %llu bytes; out of memory %zu times, %zu of them for good\n",
               (unsigned long long)counters->allocated, counters->out_of_memory,
               counters->failures);
}

static void print_causes(const struct lull_sink *sink, const struct lull_profile *profile)
{
    lull_print(sink, "causes      ");
    for (unsigned cause = 0; cause < LULL_CAUSES; cause++)
        lull_print(sink, "%s %zu %s", cause ? "," : "", (size_t)profile->cycles[cause],
                   lull_cause_name((enum lull_cause)cause));
    lull_print(sink, "\n");
}

static void print_pause_class(const struct lull_sink *sink, unsigned index, size_t count,
                              size_t most)
{
    bool last = index == LULL_PAUSE_CLASSES - 1;
    lull_print(sink, "  %s %6zu %s %10zu ", last ? ">=" : "< ", (size_t)1 << (index - last),
               lull_time_unit(), count);
    /* Rounded up, as the rare long pause is the one that matters. */
    uint64_t bar = lull_divide_long(lull_multiply_long(count, LONGEST_BAR) + most - 1, most);
    while (bar--)
        lull_print(sink, "#");
    lull_print(sink, "\n");
}

static void print_pauses(const struct lull_sink *sink, const struct lull_profile *profile)
{
    unsigned first = 0;
    unsigned end = 0;
    size_t most = 0;
    for (unsigned i = 0; i < LULL_PAUSE_CLASSES; i++) {
        if (profile->pauses[i]) {
            first = most ? first : i;
            end = i + 1;
            most = max_of(most, profile->pauses[i]);
        }
    }
    if (most)
        lull_print(sink, "pauses       the longest took %llu %s, for %s\n",
                   lull_time_in_units(profile->longest_pause), lull_time_unit(),
                   lull_cause_name(profile->longest_cause));
    for (unsigned i = first; i < end; i++)
        print_pause_class(sink, i, profile->pauses[i], most);
}

static void print_profile(const struct lull_sink *sink, const struct lull_profile *profile)
{
    print_causes(sink, profile);
    print_pauses(sink, profile);
}

/* Another CPU may be in a pause, adding to it. */
static void print_copy_of_profile(const struct lull_sink *sink, const struct lull_profile *profile)
{
    struct lull_profile copy;
    lull_lock();
    copy_bytes(&copy, profile, sizeof copy);
    lull_unlock();
    print_profile(sink, &copy);
}

lull_status lull_print_stats(const struct lull_sink *sink, const struct lull_profile *profile)
{
    if (!is_sink(sink))
        return lull_report(LULL_BAD_ARGUMENT);
    struct lull_stats stats;
    lull_status status = lull_check_thread();
    if (status == LULL_OK)
        status = lull_get_stats(&stats);
    if (status != LULL_OK)
        return status;
    print_cycles(sink, &stats);
    print_setbacks(sink, &stats.counters);
    if (profile)
        (SEVERAL_CPUS ? print_copy_of_profile : print_profile)(sink, profile);
    lull_print_regions(sink);
    lull_print_memory(sink, &stats);
    return LULL_OK;
}

lull_status lull_print_config(const struct lull_sink *sink)
{
    if (!is_sink(sink))
        return lull_report(LULL_BAD_ARGUMENT);
    struct lull_config config;
    lull_status status = lull_get_config(&config);
    if (status != LULL_OK)
        return status;
    lull_print(sink, "strict %s\nslice_work %zu\nslice_time %zu\nstart_after %zu\n",
               config.strict ? "on" : "off", config.slice_work, config.slice_time,
               config.start_after);
    lull_print(sink, "cpu_share %zu\ncpu_window %zu\n", (size_t)config.cpu_share,
               config.cpu_window);
    lull_print(sink, "promise_handlers %s\npromise_fields %s\n",
               config.promises & LULL_HANDLERS_HIDE_NO_POINTERS ? "on" : "off",
               config.promises & LULL_FIELDS_USE_THE_BARRIER ? "on" : "off");
    lull_print(sink, "fixed: page_size %zu, mark_stack_entries %zu, max_types %zu%s\n",
               config.page_size, config.mark_stack_entries, config.max_types,
               config.no_spare_byte ? ", no_spare_byte" : "");
    return LULL_OK;
}
