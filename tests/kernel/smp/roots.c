/* The only pointer to an object is on another CPU, which makes it awkward to ask. */
#include "lock.h"
#include "scene.h"
#include "scheduler.h"
#include "timer.h"

#include <hal/cpu.h>
#include <lull/cpu.h>

#define MASKED_MILLISECONDS 30

/* The first three are those of lull_cpu_spin_holding. */
enum {
    STARTING,
    HOLDING,
    DONE
};

static volatile uint32_t stage;
static struct thread_queue bed;

static struct thread *start_holder(unsigned cpu, void (*body)(void *arg), uintptr_t arg)
{
    stage = STARTING;
    struct thread *holder = start_on(cpu, body, (void *)arg);
    while (stage != HOLDING)
        thread_sleep(1);
    return holder;
}

static void dismiss(struct thread *holder)
{
    raise_to(&stage, DONE);
    thread_join(holder);
}

static void spin_with_register(void *index)
{
    lull_cpu_spin_holding((unsigned)(uintptr_t)index, hidden_prize(), &stage);
}

static void hold_in_register(unsigned index)
{
    struct thread *holder = start_holder(1, spin_with_register, index);
    const uint64_t answers = stats_of(1).answers;
    drop_prize();
    run_cycle();
    if (!prize_is_intact())
        fail("register %s was missed", lull_cpu_register_names[index]);
    CHECK(stats_of(1).answers > answers);
    dismiss(holder);
}

CPU_TEST(cpus_each_register_of_a_running_cpu_is_a_root)
{
    for (unsigned index = 0; index < lull_cpu_register_count; index++)
        play(hold_in_register, index);
}

/* With its tick stopped, only another CPU can wake this one. */
static void sleep_deeply(void *in_idle)
{
    void *volatile prize = take_prize();
    board_timer_stop();
    raise_to(&stage, HOLDING);
    const uintptr_t saved = kernel_lock();
    while (in_idle && stage != DONE)
        scheduler_wait(&bed, saved);
    kernel_unlock(saved);

    while (stage != DONE) {
        lull_port_mask();
        if (stage != DONE)
            cpu_halt();
        lull_port_unmask(saved);
    }
    board_timer_start(TICKS_PER_SECOND);
    put_prize_back(prize);
}

static void hold_asleep(unsigned in_idle)
{
    struct thread *holder = start_holder(1, sleep_deeply, in_idle);
    run_cycle();
    CHECK(prize_is_intact());

    const uintptr_t saved = kernel_lock();
    stage = DONE;
    scheduler_wake_all(&bed);
    kernel_unlock(saved);
    if (!in_idle)
        board_cpu_interrupt(1);
    thread_join(holder);
}

CPU_TEST(cpus_a_cpu_that_sleeps_in_idle_delays_no_cycle)
{
    play(hold_asleep, true);
}

CPU_TEST(cpus_a_cpu_that_sleeps_in_a_heap_thread_keeps_its_roots)
{
    play(hold_asleep, false);
}

static volatile uint32_t cycle_asked_for, unmasking;

static void stay_masked(void *arg)
{
    (void)arg;
    const uintptr_t saved = lull_port_mask();
    void *volatile prize = take_prize();
    raise_to(&stage, HOLDING);
    await(&cycle_asked_for, true);
    const uint64_t end = board_clock() + (uint64_t)MASKED_MILLISECONDS * board_clock_khz();
    for (unsigned turns = 0; board_clock() < end; turns++)
        lull_port_relax(turns);
    raise_to(&unmasking, true);
    lull_port_unmask(saved);
    await(&stage, DONE);
    put_prize_back(prize);
}

static void hold_masked(unsigned arg)
{
    cycle_asked_for = unmasking = false;
    struct thread *holder = start_holder(1, stay_masked, arg);
    raise_to(&cycle_asked_for, true);
    run_cycle();
    CHECK(unmasking);
    CHECK(prize_is_intact());
    dismiss(holder);
}

CPU_TEST(cpus_a_cycle_waits_for_a_cpu_with_interrupts_masked)
{
    play(hold_masked, 0);
}

static volatile uint32_t arrivals;

static void collect_at_once(void *masked)
{
    uint32_t *volatile own = must_exist(lull_alloc_data(sizeof(*own)), "an object");
    __atomic_fetch_add(&arrivals, 1, __ATOMIC_RELAXED);
    await(&arrivals, 2);
    const uintptr_t saved = masked ? lull_port_mask() : 0;
    for (unsigned i = 0; i < 3; i++)
        lull_collect();
    if (masked)
        lull_port_unmask(saved);
    CHECK(lull_take_error() == LULL_OK);
    CHECK(lull_base(own) == own);
}

CPU_TEST(cpus_two_cpus_collect_at_once_with_interrupts_on_or_off)
{
    for (uintptr_t masked = 0; masked < 4; masked++) {
        arrivals = 0;
        struct thread *first = start_on(1, collect_at_once, (void *)(masked & 1));
        thread_join(start_on(2, collect_at_once, (void *)(masked & 2)));
        thread_join(first);
    }
}

static void hold_on_stack(void *arg)
{
    (void)arg;
    void *volatile prize = take_prize();
    raise_to(&stage, HOLDING);
    await(&stage, DONE);
    put_prize_back(prize);
}

/* Marking is inhibited so that the newcomer's idle thread leaves the prize unmarked. */
static void join_late(unsigned phase)
{
    cpu_stop(2);
    keep_idle_out();
    step_into((enum lull_phase)phase);
    must_succeed(lull_inhibit_collection(), "inhibiting");
    CHECK(!stats_of(2).joined);
    cpu_start(2);
    CHECK(stats_of(2).joined);
    struct thread *holder = start_holder(2, hold_on_stack, 0);
    CHECK(phase != LULL_MARKING || lull_current_phase() == LULL_MARKING);
    must_succeed(lull_allow_collection(), "allowing");
    step_to_rest();
    CHECK(prize_is_intact());
    let_idle_in();
    run_cycle();
    CHECK(prize_is_intact());
    dismiss(holder);
}

CPU_TEST(cpus_a_cpu_joins_in_the_middle_of_a_cycle)
{
    play(join_late, LULL_MARKING);
    play(join_late, LULL_SWEEPING);
}

/* It leaves the rest of a buffer behind, too. */
static void allocate_and_hold(void *arg)
{
    void *volatile own = must_exist(lull_alloc(1), "an object");
    hold_on_stack(arg);
    CHECK(lull_base(own) == own);
}

static void leave_early(unsigned phase)
{
    keep_idle_out();
    step_into((enum lull_phase)phase);
    must_succeed(lull_inhibit_collection(), "inhibiting");
    struct thread *holder = start_holder(2, allocate_and_hold, 0);
    cpu_stop(2);
    CHECK(phase != LULL_MARKING || lull_current_phase() == LULL_MARKING);
    must_succeed(lull_allow_collection(), "allowing");
    const struct lull_cpu_stats gone = stats_of(2);
    step_to_rest();
    CHECK(prize_is_intact());
    lull_collect();
    CHECK(prize_is_intact());
    dismiss(holder);
    let_idle_in();
    run_cycle();
    CHECK(!gone.joined && stats_of(2).answers == gone.answers);
    cpu_start(2);
}

CPU_TEST(cpus_a_cpu_leaves_in_the_middle_of_a_cycle)
{
    play(leave_early, LULL_MARKING);
    play(leave_early, LULL_SWEEPING);
}

static volatile uint32_t hops_asked, hops_made, cpus_seen_marking;

static void hop_on_cue(void *arg)
{
    (void)arg;
    void *volatile prize = NULL;
    raise_to(&stage, HOLDING);
    for (uint32_t hop = 1; await(&hops_asked, hop), stage != DONE; hop++) {
        if (!prize)
            prize = take_prize();
        cpu_bind(1 + hop % (cpus_count() - 1));
        if (lull_current_phase() == LULL_MARKING)
            cpus_seen_marking |= 1U << cpu_number();
        raise_to(&hops_made, hop);
    }
    put_prize_back(prize);
}

/* After each slice the holder is on another CPU, which may have answered already. */
static void migrate(unsigned arg)
{
    hops_asked = hops_made = cpus_seen_marking = 0;
    keep_idle_out();
    struct thread *holder = start_holder(1, hop_on_cue, arg);
    step_into(LULL_MARKING);
    while (lull_current_phase() != LULL_RESTING) {
        raise_to(&hops_asked, hops_asked + 1);
        await(&hops_made, hops_asked);
        lull_step();
    }
    CHECK(prize_is_intact());
    CHECK(cpus_seen_marking == (1U << cpus_count()) - 2);
    stage = DONE;
    raise_to(&hops_asked, UINT32_MAX);
    thread_join(holder);
    let_idle_in();
}

CPU_TEST(cpus_a_thread_migrates_in_the_middle_of_a_cycle)
{
    play(migrate, 0);
}
