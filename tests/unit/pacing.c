/* When cycles start, who pays for them, and each escalation in turn. */
#include "unit.h"

static struct lull_counters counters(void)
{
    return stats_now().counters;
}

/* Ten times the heap, beside a live list. */
static void churn(void *(*allocate)(void), size_t idle_every)
{
    for (size_t i = 1; counters().allocated < 10 * UNIT_RAM; i++) {
        CHECK(allocate());
        if (i % idle_every == 0)
            idle_for(SIZE_MAX);
    }
}

static void *new_node(void)
{
    return lull_new(&node_type);
}

static void *new_plain(void)
{
    return lull_alloc(sizeof(struct node));
}

TEST(with_nothing_to_do_idle_returns_at_once)
{
    keep(lull_alloc(100));
    size_t holds = sim.holds[LULL_HOLD_THREADS];
    CHECK(!lull_idle(NULL, NULL) && !lull_step());
    CHECK_EQ(sim.holds[LULL_HOLD_THREADS], holds);
    AS_HANDLER(lull_request_cycle());
    CHECK(!lull_idle(NULL, NULL));
    CHECK_EQ(counters().cycles, 1);
}

TEST(given_idle_time_allocation_pays_for_nothing)
{
    struct node *list = make_list(&sim.main.stack[0], 1000);
    churn(new_node, 100);
    check_list(list, 1000);
    CHECK(!counters().paid_slices && !counters().forced_rounds);
    CHECK_EQ(counters().idle_work, work_done());
    CHECK_LT(counters().cycles, 60);
}

TEST(start_after_sets_when_idle_time_begins_a_cycle)
{
    sim_restart(&(struct lull_config){.start_after = 20 * KIB});
    lull_alloc(12 * KIB);
    CHECK(!lull_step());
    lull_alloc(12 * KIB);
    CHECK(lull_step());
}

TEST(without_idle_time_a_typed_program_pays_in_slices)
{
    promise(BOTH_PROMISES);
    struct node *list = make_list(&sim.main.stack[0], 1000);
    churn(new_node, SIZE_MAX);
    check_list(list, 1000);
    CHECK_LT(100, counters().paid_slices);
    CHECK(!counters().full_collections && !counters().out_of_memory);
}

TEST(without_idle_time_a_plain_program_marks_once_in_a_forced_round)
{
    keep(lull_alloc(40 * KIB));
    churn(new_plain, SIZE_MAX);
    finish_cycle();
    CHECK_EQ(counters().forced_rounds, counters().cycles);
    CHECK_EQ(counters().rounds, counters().cycles);
    CHECK(!counters().full_collections);
}

TEST(without_idle_time_a_strict_program_needs_no_forced_round)
{
    sim_restart(&(struct lull_config){.strict = true});
    keep(lull_alloc(40 * KIB));
    churn(new_plain, SIZE_MAX);
    CHECK_LT(5, counters().cycles);
    CHECK_EQ(counters().forced_rounds, 0);
}

TEST(marking_that_is_far_longer_than_the_last_ends_before_memory_does)
{
    sim_start(4 * MIB, &(struct lull_config){.strict = true});
    make_list(&sim.main.stack[0], 50);
    lull_collect();
    const struct lull_counters before = counters();
    make_list(&sim.main.stack[1], stats_now().free / 4 / (4 * sizeof(void *)));
    while (counters().cycles == before.cycles)
        CHECK(new_node());
    CHECK_EQ(counters().forced_rounds, before.forced_rounds);
}

TEST(allocation_sweeps_on_demand)
{
    lull_alloc(200 * KIB);
    step_until(LULL_SWEEPING);
    size_t forced = counters().forced_rounds;
    CHECK(lull_alloc(200 * KIB));
    CHECK(counters().paid_slices && counters().forced_rounds == forced);
}

static void allocate_where_old_marks_are_in_the_way(void)
{
    void *large = keep(lull_alloc(200 * KIB));
    lull_collect();
    CHECK(run_into_cycle(3));
    drop(large);
    CHECK(lull_alloc(200 * KIB));
    CHECK(!counters().out_of_memory);
}

TEST(a_full_collection_follows_when_old_marks_are_in_the_way)
{
    sim_restart(&(struct lull_config){.strict = true});
    allocate_where_old_marks_are_in_the_way();
    CHECK_EQ(counters().full_collections, 1);
}

TEST(old_marks_are_dropped_where_a_forced_round_would_repeat_them)
{
    allocate_where_old_marks_are_in_the_way();
    CHECK(counters().abandoned == 1 && counters().forced[LULL_FORCED_BY_FULL_HEAP] == 1);
    CHECK_EQ(counters().full_collections, 0);
}

/* A round over it takes many slices, and the thread runs between any two. */
static void make_rounds_fail(void)
{
    keep(lull_alloc(40 * KIB));
    lull_request_cycle();
    for (size_t slices = 0; idle_for(1); slices++)
        CHECK_LT(slices, 1000);
    CHECK_EQ(lull_current_phase(), LULL_MARKING);
}

TEST(idle_lets_the_cpu_sleep_when_every_round_is_spoilt)
{
    make_rounds_fail();
    size_t work = work_done();
    CHECK(!idle_for(SIZE_MAX));
    CHECK(work_done() == work && !counters().forced_rounds);
}

TEST(allocation_forces_the_round_that_idle_gave_up_long_before_memory_runs_out)
{
    make_rounds_fail();
    while (!counters().forced_rounds)
        lull_alloc(100);
    CHECK_LT(UNIT_RAM / 3, stats_now().free);
}

TEST(a_request_makes_idle_try_again)
{
    make_rounds_fail();
    lull_request_cycle();
    idle_for(SIZE_MAX);
    CHECK(counters().cycles && !counters().forced_rounds);
}

TEST(step_forces_a_round_when_every_one_is_spoilt)
{
    make_rounds_fail();
    step_until(LULL_RESTING);
    CHECK_EQ(counters().forced_rounds, 1);
}

TEST(a_forced_round_that_uncovers_much_lets_the_threads_go)
{
    promise(BOTH_PROMISES);
    sim_start(MIB, NULL);
    struct node *list = make_list(&sim.main.stack[0], 5000);
    sim.main.stack[0] = NULL;
    make_rounds_fail(); /* with the list out of sight, as if it moved ahead of each scan */
    sim.main.stack[0] = list;
    size_t work = work_done();
    lull_step();
    CHECK(counters().forced_rounds == 1 && lull_current_phase() == LULL_MARKING);
    CHECK_LT(work_done() - work, 20000);
    step_until(LULL_RESTING);
    check_list(list, 5000);
}

TEST(threads_that_never_touch_the_heap_and_barrier_handlers_spoil_no_round)
{
    promise(BOTH_PROMISES);
    void **array = keep(lull_alloc(40 * KIB));
    lull_request_cycle();
    sim_switch(NULL);
    while (idle_for(1))
        AS_HANDLER(LULL_STORE(array[0], array));
    CHECK(counters().cycles == 1 && counters().rounds == 1);
}

static void report_unless_held(void)
{
    if (!sim.held[LULL_HOLD_HANDLERS])
        lull_handler_ran();
}

TEST(handlers_are_held_off_only_once_one_has_spoilt_a_forced_round)
{
    promise(BOTH_PROMISES);
    keep(lull_alloc(40 * KIB));
    lull_collect();
    CHECK_EQ(sim.holds[LULL_HOLD_HANDLERS], 0);
    sim.interrupt = report_unless_held;
    lull_collect();
    CHECK(sim.holds[LULL_HOLD_HANDLERS] == 1 && counters().cycles == 2);
}

TEST(a_port_that_cannot_hold_handlers_off_ends_in_a_panic)
{
    promise(BOTH_PROMISES);
    keep(lull_alloc(40 * KIB));
    sim.interrupt = lull_handler_ran;
    CHECK_PANICS(lull_collect(), "lull_port_hold does not hold");
}
