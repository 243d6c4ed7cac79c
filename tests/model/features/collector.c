/* Slices and cycles. Other threads may preempt the caller between any two of its pauses. */
#include "../model.h"

static size_t preemptions_left;
static bool preempting;

static void maybe_preempt(void)
{
    if (preempting || !preemptions_left || !one_in(4))
        return;
    preemptions_left--;
    preempting = true;
    model.interruptible = false;
    preempt();
    model.interruptible = true;
    preempting = false;
}

static void allow_preemption(bool allowed)
{
    if (!preempting) {
        preemptions_left = allowed && one_in(4) ? 4 : 0;
        sim.released = preemptions_left ? maybe_preempt : NULL;
    }
}

#define PREEMPTIBLY(...) \
    (allow_preemption(true), INTERRUPTIBLY(__VA_ARGS__), allow_preemption(false))

static bool count_down(void *left)
{
    return !(*(size_t *)left)--;
}

INCREMENTAL_OPERATION(step, IN_THREAD | IN_IDLE, 100)
{
    PREEMPTIBLY(lull_step());
}

OPERATION(idle, IN_THREAD | IN_IDLE, 40)
{
    size_t slices = choose_scaled(200);
    if (!SMALL_PLAN && slices % 4 == 3)
        PREEMPTIBLY(lull_idle_for(2 * slices, count_down, &slices));
    else
        PREEMPTIBLY(lull_idle(count_down, &slices));
}

/* So that many operations meet a phase that is usually over in a slice or two. */
INCREMENTAL_OPERATION(stall_while_clearing, IN_THREAD, 1)
{
    for (size_t steps = 0; steps < 200 && lull_current_phase() == LULL_MARKING; steps++)
        INTERRUPTIBLY(lull_step());
    if (lull_current_phase() == LULL_CLEARING && !model.inhibitions)
        inhibit();
}

INCREMENTAL_OPERATION(request_a_cycle, IN_THREAD | IN_IDLE | IN_HANDLER, 3)
{
    lull_request_cycle();
}

OPERATION(collect, IN_THREAD | IN_IDLE, 1)
{
    trace_shadows();
    size_t trace = model.traces;
    PREEMPTIBLY(lull_collect());
    lull_status status = lull_take_error();
    if (status == LULL_OK)
        check_reclaimed(trace);
    else
        CHECK(status == LULL_INHIBITED && model.ever_inhibited);
}

OPERATION(audit_in_any_phase, IN_THREAD | IN_IDLE, 1)
{
    audit();
}
