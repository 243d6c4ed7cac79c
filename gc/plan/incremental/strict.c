/* A clean scan must see each context at one moment. */
#include "strict.h"
#include "run.h"

enum {
    IDLE_RESTARTS = 2,
    MOST_RESTARTS = 32
};

void lull_strict_apply_alone(void)
{
    lull_look_for_holes_soon();
}

void lull_strict_apply(void) __attribute__((weak, alias("lull_strict_apply_alone")));

bool lull_root_scan_is_clean(void)
{
    return lull_roots.scan.all_barriered && !lull_changes.new_work &&
           lull_marker.found == lull_termination.found_before;
}

static bool is_at(const struct lull_thread *thread)
{
    return lull_roots.scan.stage == STAGE_MUTATORS && lull_roots.scan.mutator == thread;
}

bool lull_root_scan_is_inside(const struct lull_thread *thread)
{
    return is_at(thread) && lull_roots.scan.part && lull_root_scan_is_clean();
}

void lull_restart_context_scan(void)
{
    lull_roots.scan.part = lull_roots.scan.at = 0;
    if (++lull_termination.restarts == MOST_RESTARTS) { /* it never rests for long enough */
        lull_termination.failures = MOST_STRICT_FAILURES;
        note_new_work(); /* or idle time would go on trying */
    }
}

void lull_note_mutator_ran(const struct lull_thread *thread)
{
    if (lull_root_scan_is_inside(thread))
        lull_restart_context_scan();
}

bool lull_is_at_strict_caller(void)
{
    return lull_roots.scan.all_barriered && is_at(lull_roots.caller);
}

/* An idle hook whose gaps are too short for its own stack goes on as lull_step does. */
void lull_note_scan_of_self(struct run *run)
{
    if (!lull_root_scan_is_inside(run->caller))
        return;
    if (run->cause == LULL_BY_IDLE && lull_termination.restarts >= IDLE_RESTARTS) {
        run->cause = LULL_BY_STEP;
        run->work_pending = NULL;
    }
    run->scanning_self = run->cause != LULL_BY_IDLE;
}

bool lull_go_on_scanning_self(const struct run *run)
{
    if (run->scanning_self && lull_marking)
        lull_slice_or_force();
    return run->scanning_self;
}
