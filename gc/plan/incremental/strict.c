/* A clean scan must see each context at one moment. */
#include "strict.h"

enum {
    MOST_RESTARTS = 32
};

void lull_strict_apply(void)
{
    lull_look_for_holes_soon();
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
    if (++lull_termination.restarts == MOST_RESTARTS) /* it never rests for long enough */
        lull_termination.failures = MOST_STRICT_FAILURES;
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
