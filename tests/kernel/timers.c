#include "lock.h"
#include "test.h"
#include "timer.h"

#include <lull/port.h>

static volatile unsigned fired;

static void append_digit(void *digit)
{
    CHECK(lull_port_in_handler());
    fired = fired * 10 + (unsigned)(uintptr_t)digit;
}

static struct timer *digit_timer(uintptr_t digit)
{
    return must_exist(timer_create(append_digit, (void *)digit), "a timer");
}

TEST(timers_fire_in_order_unless_cancelled_or_set_again)
{
    struct timer *const timers[] = {digit_timer(1), digit_timer(2), digit_timer(3), digit_timer(4)};
    fired = 0;
    const uintptr_t saved = kernel_lock();
    timer_start(timers[2], 1);
    timer_start(timers[1], 2);
    timer_start(timers[3], 2);
    timer_start(timers[0], 0);
    timer_start(timers[2], 3);
    timer_cancel(timers[3]);
    kernel_unlock(saved);
    thread_sleep(5);
    CHECK(fired == 123);
    CHECK(!lull_port_in_handler());
}
