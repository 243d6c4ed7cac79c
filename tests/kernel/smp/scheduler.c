#include "scheduler.h"
#include "console.h"
#include "lock.h"
#include "scene.h"
#include "timer.h"

#include <hal/kernel.h>

#define INCREMENTS 20000
#define PATIENCE (20 * TICKS_PER_SECOND)

static volatile uint32_t arrivals, cpus_seen, total;
static volatile bool stop;

static void run_everywhere(unsigned count, void (*body)(void *arg))
{
    struct thread *threads[MAX_CPUS + 1];
    arrivals = cpus_seen = total = 0;
    stop = false;
    for (unsigned i = 0; i < count; i++)
        threads[i] = start_on(ANY_CPU, body, NULL);
    for (unsigned i = 0; i < count; i++)
        thread_join(threads[i]);
}

static void meet_in_a_hold(void *arg)
{
    (void)arg;
    __atomic_fetch_add(&total, 1, __ATOMIC_RELAXED);
    await(&total, cpus_count());
    lull_port_hold(LULL_HOLD_THREADS);
    __atomic_fetch_or(&cpus_seen, 1U << cpu_number(), __ATOMIC_RELAXED);
    __atomic_fetch_add(&arrivals, 1, __ATOMIC_RELAXED);
    await(&arrivals, cpus_count());
    lull_port_release(LULL_HOLD_THREADS);
}

TEST(cpus_all_run_threads_at_the_same_time)
{
    run_everywhere(cpus_count(), meet_in_a_hold);
    CHECK(cpus_seen == (1U << cpus_count()) - 1);
}

static void spin_until_one_moves(void *arg)
{
    (void)arg;
    const unsigned first = cpu_number();
    const uint32_t began = timer_ticks;
    for (unsigned turns = 0; !stop && cpu_number() == first && timer_ticks - began < PATIENCE;
         turns++)
        lull_port_relax(turns);
    if (cpu_number() != first)
        stop = true;
}

CPU_TEST(cpus_are_shared_by_more_busy_threads_than_there_are)
{
    run_everywhere(cpus_count() + 1, spin_until_one_moves);
    CHECK(stop);
}

static void stay_through_ticks(void *arg)
{
    (void)arg;
    lull_port_hold(LULL_HOLD_THREADS);
    const unsigned first = cpu_number();
    lull_port_hold(LULL_HOLD_THREADS);
    lull_port_release(LULL_HOLD_THREADS);
    CHECK(!(__atomic_fetch_or(&cpus_seen, 1U << first, __ATOMIC_RELAXED) >> first & 1));
    await(&timer_ticks, timer_ticks + 10);
    CHECK(cpu_number() == first);
    __atomic_fetch_and(&cpus_seen, ~(1U << first), __ATOMIC_RELAXED);
    lull_port_release(LULL_HOLD_THREADS);
}

static void interrupt_often(void *arg)
{
    (void)arg;
    for (unsigned turn = 0; !stop; turn++) {
        cpu_bind(turn % cpus_count());
        thread_sleep(1);
    }
}

TEST(cpus_a_hold_nests_and_keeps_its_cpu_even_when_an_urgent_thread_preempts)
{
    stop = false;
    struct thread *urgent = must_exist(
        thread_create_outside_heap("urgent", PRIORITY_URGENT, interrupt_often, NULL), "a thread");
    run_everywhere(cpus_count() + 1, stay_through_ticks);
    stop = true;
    thread_join(urgent);
}

static void count_under_the_lock(void *arg)
{
    (void)arg;
    __atomic_fetch_add(&arrivals, 1, __ATOMIC_RELAXED);
    await(&arrivals, cpus_count());
    for (unsigned i = 0; i < INCREMENTS; i++) {
        const uintptr_t saved = kernel_lock();
        const uint32_t before = total;
        kernel_unlock(kernel_lock());
        total = before + 1;
        kernel_unlock(saved);
    }
}

TEST(cpus_take_the_kernels_lock_one_at_a_time)
{
    run_everywhere(cpus_count(), count_under_the_lock);
    CHECK(total == cpus_count() * INCREMENTS);
}

static void chatter(void *arg)
{
    for (;;) {
        print("# CPU %u has nothing to say\n", (unsigned)(uintptr_t)arg);
        __atomic_fetch_add(&total, 1, __ATOMIC_RELAXED);
    }
}

/* For tests/kernel/smp/console.sh. */
static void panic_amid_chatter(struct text arguments)
{
    (void)arguments;
    for (uintptr_t cpu = 0; cpu + 1 < cpus_count(); cpu++)
        start_on((unsigned)cpu, chatter, (void *)cpu);
    cpu_bind(cpus_count() - 1);
    await(&total, 200);
    kernel_panic("CPU %u has the last word", cpu_number());
}
COMMAND("misbehave chatter", "panic while the other CPUs print", panic_amid_chatter);
