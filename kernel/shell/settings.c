/* `gc set`: the collector's settings, the stress switch and the log of cycles. */
#include "../command.h"
#include "../console.h"
#include "../report.h"
#include "inspect.h"

#include <lull/debug.h>
#include <lull/report.h>

static const char *const switch_names[] = {"off", "on", NULL};
static const char *const stress_names[] = {"off", "slice", "cycle", NULL};

static struct lull_cycle_log cycle_log;
static size_t logging;
static size_t stress;
static size_t stress_interval = 1;

static bool choose(struct text word, const char *const names[], size_t *choice)
{
    for (size_t i = 0; names[i]; i++) {
        if (text_equals(word, names[i])) {
            *choice = i;
            return true;
        }
    }
    return false;
}

/* Each of these returns false if the name or the value is not one of its own. */

static bool set_log(struct text value)
{
    const size_t before = logging;
    if (!choose(value, switch_names, &logging))
        return false;
    if (logging != before)
        succeeded(logging ? lull_add_cycle_log(&cycle_log, NULL)
                          : lull_remove_observer(&cycle_log.observer));
    return true;
}

static bool set_stress(struct text value)
{
    const struct text mode = text_take(&value, ' ');
    size_t interval = 1;
    if (value.length && (!text_to_size(text_take(&value, ';'), &interval) || !interval))
        return false;
    if (!choose(mode, stress_names, &stress))
        return false;
    stress_interval = interval;
    succeeded(lull_set_stress((enum lull_stress)stress, interval));
    return true;
}

static bool set_promise(struct lull_config *config, enum lull_promise promise, struct text value)
{
    size_t on;
    if (!choose(value, switch_names, &on))
        return false;
    config->promises = on ? config->promises | promise : config->promises & ~(unsigned)promise;
    return true;
}

static bool set_share(struct lull_config *config, struct text value)
{
    size_t share;
    if (!text_to_size(value, &share) || share > 100)
        return false;
    config->cpu_share = (unsigned)share;
    return true;
}

static bool edit_config(struct lull_config *config, struct text name, struct text value)
{
    size_t strict;
    if (text_equals(name, "strict") && choose(value, switch_names, &strict)) {
#ifndef LULL_PLUGIN
        if (strict)
            print("'demo' stores pointers without the barrier, so it may now lose objects\n");
#endif
        config->strict = strict;
        return true;
    }
    return (text_equals(name, "promise_handlers") &&
            set_promise(config, LULL_HANDLERS_HIDE_NO_POINTERS, value)) ||
           (text_equals(name, "promise_fields") &&
            set_promise(config, LULL_FIELDS_USE_THE_BARRIER, value)) ||
           (text_equals(name, "slice_work") && text_to_size(value, &config->slice_work)) ||
           (text_equals(name, "slice_time") && text_to_size(value, &config->slice_time)) ||
           (text_equals(name, "cpu_share") && set_share(config, value)) ||
           (text_equals(name, "cpu_window") && text_to_size(value, &config->cpu_window)) ||
           (text_equals(name, "start_after") && text_to_size(value, &config->start_after));
}

static bool set(struct text name, struct text value)
{
    if (text_equals(name, "log"))
        return set_log(value);
    if (text_equals(name, "stress"))
        return set_stress(value);
    struct lull_config config;
    if (!succeeded(lull_get_config(&config)) || !edit_config(&config, name, value))
        return false;
    succeeded(lull_set_config(&config));
    return true;
}

static void gc_set(struct text arguments)
{
    const struct text name = text_take(&arguments, ' ');
    if (!name.length) {
        print("log %s\nstress %s %zu\n", switch_names[logging], stress_names[stress],
              stress_interval);
        succeeded(lull_print_config(NULL));
    } else if (!set(name, text_take(&arguments, ';'))) {
        fail("gc set takes: log on|off, stress off|slice|cycle [INTERVAL], strict on|off, "
             "promise_handlers on|off, promise_fields on|off, slice_work N, slice_time TICKS, "
             "cpu_share PERCENT, cpu_window TICKS, start_after SIZE");
    }
}
COMMAND("gc set", "[NAME VALUE]: show the settings, or change one", gc_set);
