/* Interrupt handlers, between operations and inside Lull. */
#include "../model.h"
#include <lull/thread.h>

static size_t period; /* about how many chances pass between two interrupts */
static size_t countdown;
static bool some_report; /* some handlers skip the barrier where they may, and say that they ran */

static void handle(void)
{
    bool barrier_everywhere = model.barrier_everywhere;
    bool reports = some_report && !sim.held[LULL_HOLD_HANDLERS] && one_in(2);
    model.barrier_everywhere |= !reports && has_promised(LULL_HANDLERS_HIDE_NO_POINTERS);
    if (reports)
        lull_handler_ran();
    for (size_t count = 1 + choose(2); count; count--)
        run_operation();
    CHECK_ERROR(LULL_OK);
    model.barrier_everywhere = barrier_everywhere;
    model.stores++;
    tally.interrupts++;
}

static void maybe_interrupt(void)
{
    if (!model.interruptible || countdown--)
        return;
    countdown = choose(2 * period);
    handle();
    model.interruptible = true;
}

OPERATION(interrupt, IN_THREAD | IN_IDLE, 20)
{
    AS_HANDLER(handle());
}

static bool now_and_then(void)
{
    return sim.masked && one_in(period);
}

static void start(void)
{
    sim.pending = one_in(2) ? now_and_then : NULL;
    some_report = one_in(2);
    countdown = period = (size_t)4 << choose(6);
    sim.interrupt = one_in(3) ? NULL : maybe_interrupt;
}

static void finish(void)
{
    sim.interrupt = NULL;
}

FEATURE(.start = start, .finish = finish)
