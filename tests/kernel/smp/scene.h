/* What the tests on several CPUs share. They need three CPUs at least. */
#ifndef TESTS_KERNEL_SMP_SCENE_H
#define TESTS_KERNEL_SMP_SCENE_H

#include "../test.h"
#include "cpus.h"

#include <lull/control.h>
#include <lull/smp.h>

/* A test that runs on CPU 0: once in the default mode, and once in strict mode. */
#define CPU_TEST(name)             \
    static void name##_once(void); \
    TEST(name)                     \
    {                              \
        in_each_mode(name##_once); \
    }                              \
    static void name##_once(void)

void in_each_mode(void (*test)(void));
bool is_strict(void);

/* Starts a heap thread that is bound to a CPU, or to ANY_CPU. */
struct thread *start_on(unsigned cpu, void (*body)(void *arg), void *arg);

struct lull_cpu_stats stats_of(unsigned cpu);

/* Spins, without giving up the CPU, until the count is at least that. */
void await(const volatile uint32_t *count, uint32_t least);
void raise_to(volatile uint32_t *count, uint32_t value);

/* Between these no idle thread runs on the CPUs that were running, so only lull_step collects. */
void keep_idle_out(void);
void let_idle_in(void);

/* Takes a new cycle one slice into a phase; and to its end. */
void step_into(enum lull_phase phase);
void step_to_rest(void);

/* One whole cycle. In strict mode the idle CPUs run it, while the caller sleeps. */
void run_cycle(void);

/* The prize is an object whose only pointer lies at the far end of a long list, where marking comes
 * last. Taking it leaves the caller with the only pointer. */
void bury_prize(void);
void *take_prize(void);
void put_prize_back(void *object);
void drop_prize(void);
uintptr_t hidden_prize(void);
bool prize_is_intact(void);

/* Runs a scene, which checks that the prize survives, and then drops the prize and sees it go.
 * That shows that it was the scene that kept it, and no stale word. */
void play(void (*scene)(unsigned arg), unsigned arg);

#endif
