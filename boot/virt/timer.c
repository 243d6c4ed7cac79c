/* A periodic tick from a one-shot timer, and the rate of the cycle counter that is board_clock.
 * Under `-icount shift=0` a cycle is one instruction. Several CPUs each count their own cycles, so
 * their board_clock is the timer's count, which they share. */
#include "virt.h"
#include <hal/board.h>
#include <hal/kernel.h>
#include <hal/smp.h>

static uint32_t clock_khz;

/* Written before interrupts are unmasked, and then only by the handler. */
static struct tick {
    uint32_t hz;
    uint64_t deadline;
    uint32_t remainder; /* in 1/hz of a timer count, so that any rate is kept on average */
} ticks[MAX_CPUS];

struct instant {
    uint64_t cycles;
    uint64_t time;
};

/* Reads both counters. The host may stall QEMU between two reads, so the tightest try wins. */
static struct instant read_both(void)
{
    struct instant best = {0, 0};
    uint64_t tightest = UINT64_MAX;
    for (int i = 0; i < 8; i++) {
        uint64_t before = board_clock();
        uint64_t time = timer_now();
        uint64_t gap = board_clock() - before;
        if (gap < tightest) {
            tightest = gap;
            best = (struct instant){before + gap / 2, time};
        }
    }
    return best;
}

static uint32_t measure_clock_khz(void)
{
    struct instant start = read_both();
    while (timer_now() - start.time <= timer_hz() / 1000) {
    }
    struct instant end = read_both();
    return (uint32_t)((end.cycles - start.cycles) * (timer_hz() / 1000) / (end.time - start.time));
}

uint32_t board_clock_khz(void)
{
    return clock_khz;
}

/* Ticks that were missed are dropped: catching up would starve the threads. */
void virt_schedule_tick(void)
{
    struct tick *tick = &ticks[cpu_number()];
    uint32_t period = timer_hz() / tick->hz;
    tick->remainder += timer_hz() % tick->hz;
    if (tick->remainder >= tick->hz) {
        tick->remainder -= tick->hz;
        period++;
    }
    uint64_t now = timer_now();
    tick->deadline = tick->deadline + period > now ? tick->deadline + period : now + period;
    timer_set_deadline(tick->deadline);
}

void board_timer_start(uint32_t hz)
{
    if (hz == 0 || hz > timer_hz())
        kernel_panic("the timer ticks at 1 to %u Hz, not %u", (unsigned)timer_hz(), (unsigned)hz);
    if (clock_khz == 0)
        clock_khz = measure_clock_khz();
    struct tick *tick = &ticks[cpu_number()];
    tick->hz = hz;
    tick->deadline = timer_now();
    tick->remainder = 0;
    virt_schedule_tick();
    timer_unmask();
}

#ifdef LULL_SMP
uint64_t virt_tick_deadline(void)
{
    return ticks[cpu_number()].deadline;
}

void board_timer_stop(void)
{
    const uintptr_t saved = lull_port_mask();
    ticks[cpu_number()].deadline = 0;
    timer_set_deadline(UINT64_MAX);
    lull_port_unmask(saved);
}
#endif
