/* Weak stand-ins for what a small program never gets to, so that it does not link the real thing.
 * Each real function lies in a file that must be linked for another reason before it can matter.
 *
 * A linker takes the first definition that it meets in an archive. So these are a part of start.c,
 * which every program needs, and which comes before those files or their callers. */
#ifndef LULL_PLAN_INCREMENTAL_STAND_INS_H
#define LULL_PLAN_INCREMENTAL_STAND_INS_H

#include "../../sync/context.h"
#include "accounts.h"
#include "strict.h"
#include "with_settings.h"

#ifndef LULL_SINGLE_FILE

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#define STAND_IN __attribute__((weak))

/* NOLINTBEGIN(misc-unused-parameters, misc-definitions-in-headers) */

/* Until lull_extend. */

STAND_IN bool lull_call_hooks(enum hook hook, void *event)
{
    return false;
}

STAND_IN bool lull_step_extension(struct root_scan *scan, enum hook hook)
{
    return true;
}

STAND_IN bool lull_clear_slice(size_t budget)
{
    return true;
}

STAND_IN void lull_announce(enum lull_event_kind kind)
{
}

STAND_IN void lull_report_marked(struct marker *marker, granule row, word starts)
{
}

STAND_IN struct space *lull_space_at(const struct bank *bank, granule start)
{
    return NULL;
}

STAND_IN struct space *lull_space_of(uint8_t owner)
{
    return NULL;
}

STAND_IN granule lull_skip_immortals(const struct bank *bank, granule at, word *starts)
{
    return at;
}

/* Until lull_make_tight. */

STAND_IN void lull_push_tight_borders(const word *found)
{
}

/* Until lull_cycle_inhibit. */

STAND_IN bool lull_is_inhibited(struct run *run)
{
    return false;
}

/* Until lull_counters. */

STAND_IN void lull_account(enum account_entry entry, size_t amount)
{
}

STAND_IN void lull_account_for(enum occurrence what)
{
}

STAND_IN void *lull_refuse(lull_status why)
{
    return fail(why);
}

/* Until lull_init_with or lull_set_config. */

STAND_IN size_t lull_timed_slice(size_t budget)
{
    return 0;
}

STAND_IN bool lull_ask_program(const struct request *request)
{
    return false;
}

STAND_IN void lull_budget_charge(size_t began)
{
}

STAND_IN void lull_look_for_holes(void)
{
}

STAND_IN bool lull_root_scan_is_clean(void)
{
    return false;
}

STAND_IN bool lull_root_scan_is_inside(const struct lull_thread *thread)
{
    return false;
}

STAND_IN void lull_note_mutator_ran(const struct lull_thread *thread)
{
}

STAND_IN void lull_note_scan_of_self(struct run *run)
{
}

STAND_IN bool lull_go_on_scanning_self(const struct run *run)
{
    return false;
}

STAND_IN bool lull_is_at_strict_caller(void)
{
    return false;
}

/* NOLINTEND(misc-unused-parameters, misc-definitions-in-headers) */
#pragma GCC diagnostic pop

#endif

#endif
