/* Counts Lull's instructions from outside, at the port functions. */
#ifndef LATENCY_PROBE_H
#define LATENCY_PROBE_H

#include <counter.h>
#include <hal/smp.h>
#include <lull/control.h>
#include <stdint.h>

#define INSTRUCTIONS_PER_TICK 100000
#define WINDOW_INSTRUCTIONS 200000

static inline uint32_t as_instructions(uint32_t counts)
{
    return (uint32_t)(((uint64_t)counts * 5 + COUNTS_PER_5_INSTRUCTIONS / 2) /
                      COUNTS_PER_5_INSTRUCTIONS);
}

static inline bool is_marking(void)
{
    return lull_current_phase() == LULL_MARKING;
}

/* With two CPUs, CPU 0 runs the workload and is measured. */
static inline bool is_measured(void)
{
    return cpu_number() == 0;
}

/* Makes two CPUs advance together. */
void turns_start(void);

/* Prints a figure for tests/bench/report/. */
void figure(const char *name, uint64_t value);

/* Sets the tick, and fails the run unless the counter is exact. */
void clock_start(void);

/* In instructions. The clock stands still between stop and resume, which nest and need the mask; in
 * the timer's handler; and while an urgent thread runs. */
uint64_t clock_now(void);
uint64_t clock_stop(void);
void clock_resume(void);

/* Sets the stopped clock back, by what a probe spends outside its stop. */
void clock_deduct(uint32_t instructions);

/* Called in the timer's handler. */
extern void (*volatile on_tick)(void);

/* The longest kernel_switch, which is where a thread would wait for the scan of its own stack. */
extern uint32_t longest_switch;

/* Sleeps until the idle thread has nothing left to do. */
void wait_for_halt(void);

/* What has happened, since holds_start, while Lull held the heap threads off. */
extern struct holds {
    uint64_t total;
    uint32_t longest[2][2]; /* [in the idle thread][marking] */
    uint32_t longest_call;  /* from the first hold inside an allocation to its return */
    uint32_t busiest_window;
} held;

void holds_start(void);
void holds_stop(void); /* for a run that needs all of each tick, of which the probes take a part */
uint32_t holds_longest(void);
void holds_report(void);

/* Brackets an allocation. */
void call_begin(void);
void call_end(void);

/* These find something only in the image whose library masks through the probe. */
void masks_start(void);
void masks_report(void);

/* Allocates and frees in the timer's handler, from here on. */
void handler_start(void);
void handler_report(void);

#endif
