/* Runs the checks, and reports them as KTAP. */
#include "../base/print.h"
#include "../sync/context.h"
#include "../sync/hold.h"
#include "check.h"
#include <lull/selftest.h>

static const struct check *const tables[] = {lull_port_checks, lull_thread_checks,
                                             lull_collector_checks, lull_plan_checks};

static size_t count_checks(void)
{
    size_t count = 0;
    for (size_t i = 0; i < LULL_COUNT(tables); i++) {
        for (const struct check *check = tables[i]; check->name; check++)
            count++;
    }
    return count;
}

static bool run_check(const struct check *check, size_t number, struct trial *trial, bool sound)
{
    trial->culprit = NULL;
    /* On a port that loses objects, going on could only crash. */
    trial->skipped = sound ? NULL : "an earlier check failed";
    const char *advice = sound ? check->run(trial) : NULL;
    if (sound && lull_hold_trial.failed) { /* that may have caused any other fault */
        trial->culprit = NULL;
        advice = lull_advice_on_hold;
    }

    if (advice && trial->culprit)
        lull_log("# %s: %s\n", trial->culprit, advice);
    else if (advice)
        lull_log("# %s\n", advice);
    lull_log("%sok %zu %s", advice ? "not " : "", number, check->name);
    if (trial->skipped)
        lull_log(" # SKIP %s", trial->skipped);
    lull_log("\n");
    return sound && !advice;
}

static lull_status start_trial(void *base, size_t size)
{
    if (base || size)
        return size < LULL_SELFTEST_MIN_SIZE ? LULL_BANK_TOO_SMALL : lull_init(base, size, NULL);
    return lull_check_thread();
}

static const char *advice_on_start(lull_status status)
{
    if (status == LULL_BAD_STACK)
        return "the stack bounds are missing or reversed: mend lull_port_start or the linker "
               "script";
    if (status == LULL_WRONG_CONTEXT)
        return "lull_port_in_handler is true: call from a thread, or mend that function";
    if (status == LULL_CANNOT_MASK)
        return "the default mask does not work in this CPU mode: define lull_port_mask and _unmask";
    return "lend LULL_SELFTEST_MIN_SIZE bytes or more before lull_init, or NULL after it";
}

NOINLINE lull_status lull_selftest(void *base, size_t size, const struct lull_selftest_hooks *hooks)
{
    lull_log("KTAP version 1\n");
    lull_status status = start_trial(base, size);
    if (status != LULL_OK) {
        lull_log("1..1\n# %s: %s\nnot ok 1 lull starts\n", lull_status_name(status),
                 advice_on_start(status));
        return lull_report(status);
    }

    struct trial trial;
    trial.ticks = hooks ? hooks->ticks : NULL;
    trial.spawn = hooks ? hooks->spawn : NULL;
    trial.spawn_highest = hooks ? hooks->spawn_highest : NULL;
    trial.sleep = hooks ? hooks->sleep : NULL;
    trial.frame = __builtin_frame_address(0);
    trial.own_heap = base != NULL;

    lull_log("1..%zu\n", count_checks());
    bool sound = true;
    size_t number = 0;
    lull_hold_trial.failed = false;
    lull_hold_trial.on = true;
    for (size_t i = 0; i < LULL_COUNT(tables); i++) {
        for (const struct check *check = tables[i]; check->name; check++)
            sound = run_check(check, ++number, &trial, sound);
    }
    lull_hold_trial.on = false;
    if (trial.own_heap)
        lull_shutdown();
    return sound ? LULL_OK : lull_report(LULL_SELFTEST_FAILED);
}
