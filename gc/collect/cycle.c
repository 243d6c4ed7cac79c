#include "cycle.h"
#include "../base/core.h"
#include "../memory/space.h"
#include "../smp/hooks.h"
#include "sweep.h"

enum {
    /* Nobody waits for one slice of a forced round, so they may as well be long. */
    FORCED_SLICE_WORK = 1 << 16,
    WORK_BETWEEN_CLOCK_READINGS = 64,
    MOST_SPOILT_WHILE_HELD = 8
};

volatile SHARED bool lull_marking;

/* An object that is born marked before the barrier is on could be given a white child unnoticed.
 * So the barrier comes first; until its bank's turn, a handler's object is merely born white. */
void lull_cycle_begin(void)
{
    struct core *core = lull_core;
    lull_buffer_retire(own_buffer()); /* or it would keep its neighbours from merging */
    for (struct extension *extension = core->extensions; extension; extension = extension->next) {
        if (extension->begin)
            extension->begin(extension);
    }
    lull_pacing_begin_cycle();
    for (struct bank *bank = core->banks; bank; bank = bank->next)
        rowset_clear(&bank->plain_rows);
    compiler_fence();
    core->phase = LULL_MARKING;
    lull_marking = true;
    RELEASE(lull_barrier_on, true);
    compiler_fence();
    lull_smp_begin_marking(core);
    lull_round_begin_first(&core->round);
    announce(core, LULL_MARKING_BEGINS, 0);
}

/* The test and the change of phase are one step, or a handler could shade between them. */
static void try_to_end_marking(struct core *core)
{
    bool stopped = lull_smp_stop_for_end(core);
    word saved = mask();
    if (round_holds(&core->round) && !lull_marker_grey_bank()) {
        lull_marking = false;
        RELEASE(lull_barrier_on, barrier_outlasts_marking(core));
        core->phase = LULL_CLEARING;
    }
    unmask(saved);
    if (core->phase == LULL_CLEARING) {
        DEBUG_HOOK(lull_debug_check_marks());
        lull_pacing_end_marking();
        lull_round_begin_clearing(&core->round);
        for (struct extension *each = core->extensions; each; each = each->next) {
            if (each->marked)
                each->marked(each);
        }
    }
    if (stopped)
        lull_resume_others();
}

static size_t mark_slice(struct core *core, size_t budget)
{
    if (!lull_smp_may_mark(core))
        return 0;
    marker_begin_slice(&core->marker, budget);
    bool complete = lull_round_mark(&core->round, budget);
    core->counters.mark_work += core->marker.work;
    core->pacing.mark_work += core->marker.work;
    tally_work(core->marker.work, 0);
    if (complete && core->round.error == LULL_OK && lull_smp_may_end_marking(core))
        try_to_end_marking(core);
    return core->marker.work;
}

/* A weak read on another CPU may be judging its target by the marks, which the sweep takes off. */
static void begin_sweeping(struct core *core)
{
    word saved = exclude_others();
    core->sweeping = core->banks;
    core->phase = LULL_SWEEPING;
    admit_others(saved);
    announce(core, LULL_SWEEPING_BEGINS, 0);
}

static size_t clear_slice(struct core *core, size_t budget)
{
    struct marker *marker = &core->marker;
    for (marker_begin_slice(marker, budget); marker->work < budget; marker->work += STEP_WORK) {
        if (lull_round_extend(&core->round)) {
            begin_sweeping(core);
            break;
        }
    }
    core->counters.mark_work += marker->work;
    tally_work(marker->work, 0);
    return marker->work;
}

static size_t sweep_slice(struct core *core, size_t budget)
{
    size_t free_before = core->free;
    size_t work = lull_sweep(budget, &core->pacing.passed);
    core->pacing.reclaimed = core->free - free_before;
    core->pacing.headroom += core->pacing.reclaimed;
    core->counters.sweep_work += work;
    tally_work(0, work);
    if (!core->sweeping) {
        core->phase = LULL_RESTING;
        lull_pacing_end_cycle();
        core->counters.cycles++;
        core->chores = core->reserves != NULL; /* a refill may have been waiting for this */
        announce(core, LULL_CYCLE_ENDS, 0);
    }
    return work;
}

size_t lull_cycle_work(size_t budget)
{
    struct core *core = lull_core;
    if (core->phase == LULL_MARKING)
        return mark_slice(core, budget);
    return core->phase == LULL_CLEARING ? clear_slice(core, budget) : sweep_slice(core, budget);
}

size_t lull_cycle_slice(void)
{
    struct core *core = lull_core;
    size_t budget = core->config.slice_work;
    if (!core->config.slice_time)
        return lull_cycle_work(budget);

    size_t began = (size_t)lull_port_clock();
    enum lull_phase phase = core->phase;
    size_t work = 0;
    do
        work += lull_cycle_work(min_of(budget - work, WORK_BETWEEN_CLOCK_READINGS));
    while (work && work < budget && core->phase == phase && core->round.error == LULL_OK &&
           (size_t)lull_port_clock() - began < core->config.slice_time);
    return work;
}

/* With the threads held off, only a handler can spoil a round. The handlers that do are held off
 * too, but only once one has, since that may mean masking interrupts for a whole round. */
void lull_cycle_force(size_t most_found)
{
    struct core *core = lull_core;
    struct round *round = &core->round;
    size_t budget = min_of(most_found, FORCED_SLICE_WORK);
    size_t before = marker_progress(&core->marker);
    unsigned spoilt = 0;

    lull_stop_others();
    core->counters.forced_rounds++;
    round->forced = true;
    round->unclean = true; /* a quiet round is now the quicker way */
    round->attempts = round->spoilt ? 0 : 1;
    for (unsigned turns = 0;
         core->phase == LULL_MARKING && marker_progress(&core->marker) - before <= most_found;) {
        if (lull_smp_was_waiting())
            lull_smp_wait(turns++);
        mark_slice(core, budget);
        if (round->error != LULL_OK && !round->spoilt)
            break;
        if (round->attempts > 1) {
            round->attempts = 1;
            if (!spoilt++)
                hold_handlers();
            if (spoilt > MOST_SPOILT_WHILE_HELD)
                lull_port_panic("lull_port_hold does not hold off the heap threads or handlers");
        }
    }
    round->forced = false;
    round->unclean = true; /* if it gave way, some roots may never have been scanned whole */
    if (spoilt)
        release_handlers();
    lull_resume_others();
}
