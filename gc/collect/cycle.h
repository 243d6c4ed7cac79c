/* The collector's one door. A cycle is RESTING -> MARKING -> SWEEPING -> RESTING, in slices. */
#ifndef LULL_COLLECT_CYCLE_H
#define LULL_COLLECT_CYCLE_H

#include "../base/word.h"
#include <lull/status.h>

/* Each of these needs the lock, and a caller that has come in through lull_run. */

void lull_cycle_begin(void);

/* One slice of whichever phase is under way, and the work that it did. */
size_t lull_cycle_slice(size_t budget);

/* Marks without letting go until marking ends, or until more than `most_found` work has turned out
 * to be new: that can be done in slices, and the round tried again. */
void lull_cycle_force(size_t most_found);

/* What allocation asks of the collector. */
enum job {
    PAY_DEBT,      /* slices in proportion to what was allocated */
    PAY_SWEEP,     /* one slice, if the sweep is under way */
    FORCE_MARKING, /* end the marking under way, or else mark from the start */
    FORCE_AFRESH,  /* the same, after that has not helped */
    IDLE,
    STEP,
    COLLECT
};

/* Runs a job with the caller's registers in sight. Without the lock. Fails with LULL_BAD_STACK. */
lull_status lull_run(enum job job);

#endif
