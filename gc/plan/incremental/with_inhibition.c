/* Holding collection off. */
#include "pacer.h"
#include "run.h"

void lull_cycle_inhibit(void)
{
    lull_cycle.inhibitions++;
}

void lull_cycle_allow(void)
{
    lull_cycle.inhibitions--;
    note_untracked_change(); /* a pointer may have been hidden meanwhile */
}

/* Sweeping frees only what was found dead before, so allocation may still do that. Spare time goes
 * to the extensions alone. */
bool lull_is_inhibited(struct run *run)
{
    if (!lull_cycle.inhibitions || (run->cause == LULL_BY_ALLOCATION && is_reclaiming()))
        return false;
    run->more = is_spare_time(run) && lull_call_hooks(HOOK_IDLE, run);
    if (!is_spare_time(run))
        run->status = LULL_INHIBITED;
    if (run->cause == LULL_BY_EXHAUSTION)
        pacer_request_cycle();
    return true;
}
