/* Each way for a run to go wrong, so that tests/failures can see it reported. */
#include "scheduler.h"
#include "test.h"

static void overflow(void *arg)
{
    (void)arg;
    scheduler_running()->stack[0] = 0;
}

static void misbehave(struct text how)
{
    if (text_equals(how, "check")) {
        CHECK(how.length == 0);
    } else if (text_equals(how, "hang")) {
        for (;;)
            thread_sleep(1);
    } else if (text_equals(how, "fault")) {
        __builtin_trap();
    } else if (text_equals(how, "stop")) {
        board_power_off(0);
    } else if (text_equals(how, "overflow")) {
        start(PRIORITY_HIGH, overflow, NULL);
    } else {
        fail("misbehave takes one of: check, hang, fault, stop, overflow");
    }
}
COMMAND("misbehave", "make the run fail in a given way", misbehave);
