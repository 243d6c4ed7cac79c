/* The collector's one door. A cycle is RESTING -> MARKING -> CLEARING -> SWEEPING. */
#ifndef LULL_COLLECT_CYCLE_H
#define LULL_COLLECT_CYCLE_H

#include "../base/word.h"
#include <lull/control.h>

/* Each of these needs the lock, and a caller that has come in through lull_run. */

void lull_cycle_begin(void);

/* One slice of whichever phase is under way, and the work that it did. */
size_t lull_cycle_slice(void);
size_t lull_cycle_work(size_t budget); /* the same, of any length */

/* Marks without letting go until marking ends, or until more than `most_found` work has turned out
 * to be new: that can be done in slices, and the round tried again. */
void lull_cycle_force(size_t most_found);

/* Whether marking is over and its garbage is not all free yet. */
static inline bool is_reclaiming(enum lull_phase phase)
{
    return phase >= LULL_CLEARING;
}

/* What allocation asks of the collector. */
enum job {
    SCAN_SELF,     /* the caller's stack, if a clean round is partway through it */
    PAY_DEBT,      /* slices in proportion to what was allocated */
    PAY_SWEEP,     /* one slice, if the sweep is under way */
    FORCE_MARKING, /* end the marking under way, or else mark from the start */
    FORCE_AFRESH,  /* the same, after that has not helped */
    COLLECT,
    TEND_REGIONS, /* these three only with regions */
    COLLECT_YOUNG,
    COMPACT,
    IDLE,
    STEP
};

/* Runs a job with the caller's registers in sight. Without the lock. Fails with LULL_BAD_STACK or
 * _INHIBITED, and leaves reporting that to the caller, which may yet succeed. */
lull_status lull_run(enum job job);

#endif
