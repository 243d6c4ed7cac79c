#include "scheduler.h"
#include "lock.h"
#include "test.h"
#include "timer.h"

#include <lull/port.h>

static void count_once(void *counter)
{
    ++*(volatile unsigned *)counter;
}

static void spin_for_ticks(uint32_t ticks)
{
    const uint32_t began = timer_ticks;
    while (timer_ticks - began < ticks) {
    }
}

TEST(scheduler_runs_a_higher_priority_at_once)
{
    unsigned runs = 0;
    start(PRIORITY_HIGH, count_once, &runs);
    CHECK(runs == 1);
}

TEST(scheduler_runs_a_lower_priority_only_when_we_wait)
{
    unsigned runs = 0;
    struct thread *thread = start(PRIORITY_LOW, count_once, &runs);
    spin_for_ticks(3);
    CHECK(runs == 0);
    thread_join(thread);
    CHECK(runs == 1);
}

static void answer_without_yielding(void *arg)
{
    volatile unsigned *turn = arg;
    while (*turn != 1) {
    }
    *turn = 2;
    while (*turn != 3) {
    }
}

TEST(scheduler_makes_busy_equals_take_turns)
{
    volatile unsigned turn = 0;
    struct thread *thread = start(PRIORITY_NORMAL, answer_without_yielding, (void *)&turn);
    turn = 1;
    spin_for_ticks(4);
    CHECK(turn == 2);
    turn = 3;
    thread_join(thread);
}

TEST(scheduler_sleeps_for_the_ticks_asked)
{
    const uint32_t began = timer_ticks;
    const uint64_t clock = board_clock();
    thread_sleep(5);
    CHECK(timer_ticks - began >= 5);
    CHECK(board_clock() > clock);
}

static struct thread_queue gate;
static volatile unsigned order;

static void wait_at_gate(void *digit)
{
    const uintptr_t saved = kernel_lock();
    scheduler_wait(&gate, saved);
    order = order * 10 + (unsigned)(uintptr_t)digit;
    kernel_unlock(saved);
}

static struct thread *start_waiter(enum priority priority, uintptr_t digit)
{
    struct thread *thread = start(priority, wait_at_gate, (void *)digit);
    while (thread->state != THREAD_WAITING)
        thread_sleep(1);
    return thread;
}

TEST(scheduler_wakes_by_priority_and_then_by_arrival)
{
    order = 0;
    struct thread *second = start_waiter(PRIORITY_LOW, 2);
    struct thread *third = start_waiter(PRIORITY_LOW, 3);
    struct thread *const expected[] = {start_waiter(PRIORITY_HIGH, 1), second, third};
    for (size_t i = 0; i < LULL_COUNT(expected); i++) {
        const uintptr_t saved = kernel_lock();
        scheduler_wake_one(&gate);
        kernel_unlock(saved);
        if (!CHECK(expected[i]->state != THREAD_WAITING))
            return;
        thread_join(expected[i]);
    }
    CHECK(order == 123);
}

static volatile bool stop_beating;
static volatile unsigned urgent_beats, heap_beats;

static void beat(void *counter)
{
    while (!stop_beating) {
        count_once(counter);
        thread_sleep(1);
    }
}

TEST(scheduler_ceiling_holds_heap_threads_but_not_urgent_ones)
{
    stop_beating = false;
    struct thread *heap = start(PRIORITY_CEILING, beat, (void *)&heap_beats);
    struct thread *urgent = must_exist(
        thread_create_outside_heap("urgent", PRIORITY_URGENT, beat, (void *)&urgent_beats),
        "a thread");

    lull_port_hold(LULL_HOLD_THREADS);
    const unsigned heap_before = heap_beats;
    const unsigned urgent_before = urgent_beats;
    spin_for_ticks(5);
    CHECK(heap_beats == heap_before);
    CHECK(urgent_beats > urgent_before);
    lull_port_release(LULL_HOLD_THREADS);
    CHECK(heap_beats > heap_before);

    /* Now the real thing: it sleeps and wakes, through the barrier, in the middle of slices. */
    const unsigned urgent_goal = urgent_beats + 50;
    while (urgent_beats < urgent_goal)
        lull_collect();

    stop_beating = true;
    thread_join(heap);
    thread_join(urgent);
}
