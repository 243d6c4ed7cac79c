/* The part of Lull's port that every machine shares. */
#include "machine.h"
#include "scene.h"

#include <lull/port.h>

static volatile bool held;
static bool acting_as_handler;
static uintptr_t mask_before_hold;

bool threads_are_held(void)
{
    return held;
}

void act_as_handler(void (*handler)(void))
{
    acting_as_handler = true;
    handler();
    acting_as_handler = false;
}

bool lull_port_in_handler(void)
{
    return acting_as_handler || machine_in_handler();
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

/* A real clock would make one run differ from the next. */
uint64_t lull_port_clock(void)
{
    return 0;
}

void lull_port_log(const char *text)
{
    (void)text;
}
