#include "cycle.h"
#include "../base/core.h"
#include "../memory/space.h"
#include "sweep.h"

enum {
    /* Nobody waits for one slice of a forced round, so they may as well be long. */
    FORCED_SLICE_WORK = 1 << 16,
    MOST_SPOILT_WHILE_HELD = 8
};

volatile bool lull_marking;

/* Buffers would keep their neighbours from merging, and a heap's page from going back. */
static void retire_all_buffers(void)
{
    lull_buffer_retire(&lull_buffer);
    if (lull_core->heaps)
        lull_core->heaps->retire_buffers();
}

/* An object that is born marked before the barrier is on could be given a white child unnoticed.
 * So the barrier comes first; until its bank's turn, a handler's object is merely born white. */
void lull_cycle_begin(void)
{
    struct core *core = lull_core;
    retire_all_buffers();
    lull_pacing_begin_cycle();
    for (struct bank *bank = core->banks; bank; bank = bank->next)
        rowset_clear(&bank->plain_rows);
    compiler_fence();
    core->phase = LULL_MARKING;
    lull_marking = true;
    compiler_fence();
    for (struct bank *bank = core->banks; bank; bank = bank->next)
        bank->swept = 0;
    lull_round_begin_first(&core->round);
    announce(core, LULL_MARKING_BEGINS, 0);
}

/* The test and the change of phase are one step, or a handler could shade between them. */
static void try_to_end_marking(struct core *core)
{
    word saved = mask();
    if (!core->round.spoilt && !lull_marker_grey_bank()) {
        lull_marking = false;
        core->phase = LULL_SWEEPING;
        core->sweeping = core->banks;
    }
    unmask(saved);
}

static size_t mark_slice(struct core *core, size_t budget)
{
    core->marker.work = 0;
    if (lull_round_mark(&core->round, budget) && core->round.error == LULL_OK)
        try_to_end_marking(core);
    core->counters.mark_work += core->marker.work;
    core->pacing.mark_work += core->marker.work;
    if (core->phase != LULL_MARKING)
        announce(core, LULL_SWEEPING_BEGINS, 0);
    return core->marker.work;
}

static size_t sweep_slice(struct core *core, size_t budget)
{
    size_t free_before = core->free;
    size_t work = lull_sweep(budget);
    core->pacing.headroom += core->free - free_before;
    core->counters.sweep_work += work;
    if (!core->sweeping) {
        core->phase = LULL_RESTING;
        lull_pacing_end_cycle();
        core->counters.cycles++;
        announce(core, LULL_CYCLE_ENDS, 0);
    }
    return work;
}

size_t lull_cycle_slice(size_t budget)
{
    struct core *core = lull_core;
    return core->phase == LULL_MARKING ? mark_slice(core, budget) : sweep_slice(core, budget);
}

/* With the threads held off, only a handler can spoil a round. The handlers that do are held off
 * too, but only once one has, since that may mean masking interrupts for a whole round. */
void lull_cycle_force(size_t most_found)
{
    struct core *core = lull_core;
    struct round *round = &core->round;
    size_t budget = min_of(most_found, FORCED_SLICE_WORK);
    size_t found_before = core->marker.found;
    unsigned spoilt = 0;

    core->counters.forced_rounds++;
    round->first = false; /* if it is spoilt, there is no use in finishing it */
    round->attempts = round->spoilt ? 0 : 1;
    while (core->phase == LULL_MARKING && core->marker.found - found_before <= most_found) {
        mark_slice(core, budget);
        if (round->error != LULL_OK && !round->spoilt)
            break;
        if (round->attempts > 1) {
            round->attempts = 1;
            if (!spoilt++)
                lull_port_hold(LULL_HOLD_HANDLERS);
            if (spoilt > MOST_SPOILT_WHILE_HELD)
                lull_port_panic("lull_port_hold does not hold off the heap threads or handlers");
        }
    }
    if (spoilt)
        lull_port_release(LULL_HOLD_HANDLERS);
}
