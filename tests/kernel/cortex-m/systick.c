/* Not a TEST, since it holds only when QEMU counts instructions in place of real time. */
#include "../test.h"
#include "timer.h"

#include <cortex-m/kernel/systick.h>
#include <lull/port.h>

enum {
    TICKS = 200,
    SLACK = 50
};

static uint64_t clock_at_next_tick(void)
{
    for (const uint32_t now = timer_ticks; timer_ticks == now;) {
    }
    return board_clock();
}

static void check_period(uint32_t cycles)
{
    systick_start(cycles);
    const uint64_t began = clock_at_next_tick();
    uint64_t ended = 0;
    for (unsigned i = 0; i < TICKS; i++)
        ended = clock_at_next_tick();

    const long error = (long)(ended - began) - (long)(TICKS * cycles);
    if (error < -SLACK || error > SLACK)
        fail("%d periods of %lu cycles were off by %ld", TICKS, (unsigned long)cycles, error);
}

static void check_clock_while_masked(uint32_t cycles)
{
    const uintptr_t saved = lull_port_mask();
    systick_start(cycles);
    const uint64_t began = board_clock();
    while (board_clock() - began < 3 * cycles + cycles / 2) {
    }
    const uint32_t elapsed = systick_elapsed();
    lull_port_unmask(saved);
    CHECK(elapsed >= cycles / 2 - SLACK && elapsed <= cycles / 2 + SLACK);
}

static void systick(struct text arguments)
{
    (void)arguments;
    check_period(500);
    check_period(501);
    check_clock_while_masked(1000);
    board_timer_start(TICKS_PER_SECOND);
}
COMMAND("systick", "under -icount, check that the period can be set to the cycle", systick);
