/* Counts instructions by what they are spent on. On the host Callgrind counts, and
 * tests/bench/report/unchanged.py adds up what it says at each turn. */
#ifndef DUKTAPE_METER_H
#define DUKTAPE_METER_H

#include <stdint.h>
#include <stdio.h>

enum spending {
    NOT_WAITING,
    IN_A_PAUSE,
    ON_OWN_STACK,
    IN_THE_PROGRAM, /* with its pauses */
    SPENDINGS
};

static enum spending spending;

#ifdef __linux__
#include <valgrind/callgrind.h>

#define METER_HAS_CLOCK 1
#define meter_start() ((void)0)
#define meter_report() ((void)0)

static inline void meter_turn(enum spending next)
{
    static const char *const names[SPENDINGS] = {"", "pause", "stack", "program"};
    if (spending != NOT_WAITING) {
        CALLGRIND_TOGGLE_COLLECT;
        VALGRIND_MONITOR_COMMAND("status internal");
        VALGRIND_PRINTF("spent on %s\n", names[spending]);
    }
    if ((spending = next) != NOT_WAITING)
        CALLGRIND_TOGGLE_COLLECT;
}

static inline void meter_end_wait(void)
{
    VALGRIND_PRINTF("the wait ends\n");
}

#else
#include "../latency/cortex-m/counter.h"

#define METER_HAS_CLOCK 0
#define meter_start machine_start

static struct {
    uint32_t since;
    uint32_t spent[SPENDINGS];
    uint32_t wait;
    uint32_t wait_with_stack;
} meter;

static inline void meter_turn(enum spending next)
{
    meter.spent[spending] += counter_read() - meter.since;
    spending = next;
    meter.since = counter_read();
}

static inline void meter_end_wait(void)
{
    const uint32_t whole = meter.spent[IN_A_PAUSE] + meter.spent[ON_OWN_STACK];
    if (meter.spent[IN_A_PAUSE] > meter.wait)
        meter.wait = meter.spent[IN_A_PAUSE];
    if (whole > meter.wait_with_stack)
        meter.wait_with_stack = whole;
    meter.spent[IN_A_PAUSE] = meter.spent[ON_OWN_STACK] = 0;
}

static inline void meter_figure(const char *name, uint32_t counts)
{
    printf("# figure %s %lu\n", name,
           (unsigned long)((uint64_t)counts * 5 / COUNTS_PER_5_INSTRUCTIONS));
}

static inline void meter_report(void)
{
    meter_figure("instructions", meter.spent[IN_THE_PROGRAM]);
    meter_figure("wait", meter.wait);
    meter_figure("wait-with-stack", meter.wait_with_stack);
}
#endif

#endif
