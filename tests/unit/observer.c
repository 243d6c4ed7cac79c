#include "unit.h"
#include <lull/observer.h>

struct recorder {
    struct lull_observer observer;
    char phases[16]; /* a letter for each change of phase */
    enum lull_cause cause;
    size_t pauses;
    bool in_pause;
    uint64_t time;
};

static void record(struct lull_observer *observer, const struct lull_event *event)
{
    struct recorder *recorder = (struct recorder *)observer;
    CHECK(sim.held[LULL_HOLD_THREADS] && !sim.masked);
    CHECK_EQ(recorder->in_pause, event->kind != LULL_PAUSE_BEGINS);
    CHECK_EQ(event->phase, stats_now().phase);
    CHECK_LT(recorder->time, event->time);
    recorder->time = event->time;
    recorder->in_pause = event->kind != LULL_PAUSE_ENDS;
    recorder->pauses += event->kind == LULL_PAUSE_ENDS;
    if (event->kind == LULL_MARKING_BEGINS && !recorder->phases[0])
        recorder->cause = event->cause;
    if (event->kind != LULL_PAUSE_BEGINS && event->kind != LULL_PAUSE_ENDS)
        recorder->phases[strlen(recorder->phases)] = "RMCS"[event->phase];
}

static void start_recording(struct recorder *recorder)
{
    *recorder = (struct recorder){.observer.notify = record};
    CHECK_OK(lull_add_observer(&recorder->observer));
}

TEST(an_observer_sees_each_phase_inside_a_pause)
{
    struct recorder recorder;
    start_recording(&recorder);
    make_list(&sim.main.stack[0], 1000);
    lull_request_cycle();
    size_t steps = 1;
    while (lull_step())
        steps++;
    CHECK(!strcmp(recorder.phases, "MSR"));
    CHECK_EQ(recorder.pauses, steps);
    CHECK_EQ(recorder.cause, LULL_BY_REQUEST);
}

static void allocate_and_idle(void)
{
    CHECK(lull_alloc(100));
    lull_idle(NULL, NULL);
}

static void allocate_and_step(void)
{
    CHECK(lull_alloc(100));
    lull_step();
}

static void allocate_typed(void)
{
    CHECK(lull_new(&node_type));
}

static void allocate_much(void)
{
    CHECK(lull_alloc(UNIT_RAM * 2 / 3));
}

static void allocate_data(void)
{
    CHECK(lull_alloc_data(100));
}

static enum lull_cause first_cause(void (*action)(void))
{
    sim_start(UNIT_RAM, NULL);
    struct recorder recorder;
    start_recording(&recorder);
    while (!recorder.phases[0])
        action();
    return recorder.cause;
}

TEST(each_cycle_names_its_cause)
{
    promise(BOTH_PROMISES);
    CHECK_EQ(first_cause(allocate_and_idle), LULL_BY_IDLE);
    CHECK_EQ(first_cause(allocate_and_step), LULL_BY_STEP);
    CHECK_EQ(first_cause(allocate_typed), LULL_BY_ALLOCATION);
    CHECK_EQ(first_cause(allocate_data), LULL_BY_ALLOCATION);
    CHECK_EQ(first_cause(allocate_much), LULL_BY_EXHAUSTION);
    CHECK_EQ(first_cause(lull_collect), LULL_BY_COLLECT);
    CHECK(!strcmp(lull_cause_name(LULL_BY_EXHAUSTION), "exhaustion"));
    CHECK(!strcmp(lull_cause_name(LULL_CAUSES), "unknown"));
}

TEST(observers_come_and_go_one_by_one)
{
    struct recorder first, second;
    start_recording(&first);
    start_recording(&second);
    CHECK_OK(lull_add_observer(&first.observer));
    lull_collect();
    CHECK_OK(lull_remove_observer(&first.observer));
    lull_collect();
    CHECK(!strcmp(first.phases, "MSR") && !strcmp(second.phases, "MSRMSR"));
    CHECK_REFUSES(lull_remove_observer(&first.observer), LULL_NOT_REGISTERED);
    CHECK_REFUSES(lull_add_observer(NULL), LULL_BAD_ARGUMENT);
}

TEST(shutdown_forgets_the_observers)
{
    struct recorder old, new;
    start_recording(&old);
    sim_start(UNIT_RAM, NULL);
    start_recording(&new);
    lull_collect();
    CHECK(!old.pauses && new.pauses);
}
