/* The victim and its rivals take turns on one CPU. */
#include "scene.h"

#include <lull/port.h>

static volatile bool held;
static uintptr_t mask_before_hold;

bool threads_are_held(void)
{
    return held;
}

void step_aside(const struct lull_thread *thread, size_t trial)
{
    (void)thread;
    (void)trial;
}

void step_back(struct lull_thread *thread)
{
    lull_thread_switch(thread);
}

bool victim_runs_on(void)
{
    return false;
}

/* A trial may be given up anywhere, so a new scene starts with nothing held. */
lull_status lull_port_start(void)
{
    held = false;
    return LULL_OK;
}

void lull_port_hold(enum lull_hold whom)
{
    expect(!lull_port_in_handler(), "a handler took the lock");
    if (whom == LULL_HOLD_THREADS) {
        expect(!held, "the threads were held twice");
        held = true;
    } else {
        mask_before_hold = lull_port_mask();
    }
}

void lull_port_release(enum lull_hold whom)
{
    if (whom == LULL_HOLD_THREADS)
        held = false;
    else
        lull_port_unmask(mask_before_hold);
}
