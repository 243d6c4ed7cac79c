/* Settings at run time, strict mode, and the lock against collection. */
#include "unit.h"

static struct lull_config config_now(void)
{
    struct lull_config config;
    CHECK_OK(lull_get_config(&config));
    return config;
}

TEST(settings_read_back_with_the_defaults_filled_in)
{
    struct lull_config config = config_now();
    CHECK(config.page_size == lull_page_size() && config.slice_work && config.mark_stack_entries);
    config.slice_work = 77;
    CHECK_OK(lull_set_config(&config));
    CHECK_EQ(config_now().slice_work, 77);
    CHECK_OK(lull_set_config(&(struct lull_config){.start_after = KIB}));
    CHECK(config_now().slice_work > 77 && config_now().page_size == config.page_size);
    lull_alloc(2 * KIB);
    CHECK(lull_step());
}

TEST(one_cpu_takes_settings_that_were_written_for_several)
{
    CHECK_OK(lull_set_config(&(struct lull_config){.max_cpus = 8}));
}

TEST(a_fixed_setting_cannot_change_and_takes_none_with_it)
{
    static const struct lull_config bad[] = {
        {.strict = true, .page_size = MIB},
        {.strict = true, .mark_stack_entries = 17},
        {.strict = true, .max_types = 3},
        {.strict = true, .no_spare_byte = true},
    };
    for (size_t i = 0; i < LULL_COUNT(bad); i++)
        CHECK_REFUSES(lull_set_config(&bad[i]), LULL_BAD_CONFIG);
    CHECK(!config_now().strict);
    CHECK_REFUSES(lull_set_config(NULL), LULL_BAD_ARGUMENT);
    CHECK_REFUSES(lull_get_config(NULL), LULL_BAD_ARGUMENT);
}

/* Whether a cycle ends although the main thread runs between any two slices. */
static bool cycle_ends_unquietly(void)
{
    while (idle_for(1))
        ;
    return lull_current_phase() == LULL_RESTING;
}

TEST(strict_mode_begins_with_the_next_cycle_and_ends_at_once)
{
    keep(lull_alloc(40 * KIB));
    run_into_cycle(1);
    CHECK_OK(lull_set_config(&(struct lull_config){.strict = true}));
    CHECK(!cycle_ends_unquietly());
    run_into_cycle(1);
    CHECK(cycle_ends_unquietly());
    run_into_cycle(1);
    CHECK_OK(lull_set_config(&(struct lull_config){0}));
    CHECK(!cycle_ends_unquietly());
}

TEST(in_strict_mode_a_thread_that_steps_finishes_the_scan_of_its_own_stack)
{
    sim_restart(&(struct lull_config){.strict = true, .slice_work = 1, .mark_stack_entries = 16});
    struct node *list = make_list(&sim.main.stack[0], 10);
    step_until(LULL_SWEEPING);
    CHECK_EQ(stats_now().counters.forced_rounds, 0);
    finish_cycle();
    check_list(list, 10);
}

static size_t forced_rounds_beside_a_restless_thread(bool reports)
{
    static struct sim_thread restless;
    sim_restart(&(struct lull_config){.strict = true, .slice_work = 1, .mark_stack_entries = 16});
    sim_attach(&restless);
    lull_request_cycle();
    for (size_t steps = 0; lull_step(); steps++) {
        CHECK_LT(steps, 1000);
        sim_switch(&restless);
        if (reports)
            lull_thread_woke();
        sim_switch(NULL);
    }
    return stats_now().counters.forced_rounds;
}

TEST(in_strict_mode_a_stack_that_never_rests_forces_a_round_unless_its_owner_helps)
{
    CHECK_EQ(forced_rounds_beside_a_restless_thread(false), 1);
    CHECK_EQ(forced_rounds_beside_a_restless_thread(true), 0);
}

TEST(while_collection_is_inhibited_nothing_is_found_dead)
{
    void *hidden = lull_alloc(150 * KIB);
    CHECK_OK(lull_inhibit_collection());
    CHECK_OK(lull_inhibit_collection());
    CHECK_OK(lull_allow_collection());
    lull_request_cycle();
    CHECK(!lull_idle(NULL, NULL) && !lull_step());
    lull_collect();
    CHECK_ERROR(LULL_INHIBITED);
    CHECK_REFUSES(lull_seal(), LULL_INHIBITED);
    CHECK_FAILS(lull_alloc(150 * KIB), LULL_INHIBITED);
    CHECK(is_alive(hidden) && !work_done());

    CHECK_OK(lull_allow_collection());
    CHECK_REFUSES(lull_allow_collection(), LULL_UNBALANCED);
    CHECK(lull_alloc(150 * KIB));
}

TEST(an_inhibited_allocation_still_sweeps)
{
    lull_alloc(150 * KIB);
    step_until(LULL_SWEEPING);
    CHECK_OK(lull_inhibit_collection());
    CHECK(lull_alloc(150 * KIB));
}

static void start_another_cycle(void)
{
    CHECK_LT(stats_now().counters.cycles, 10);
    lull_request_cycle();
    lull_step();
}

/* Lull's own calls let the threads go too. */
static void rival_keeps_cycles_going(void)
{
    sim.released = NULL;
    if (lull_current_phase() == LULL_RESTING)
        start_another_cycle();
    sim.released = rival_keeps_cycles_going;
}

TEST(a_collection_ends_though_another_thread_starts_every_cycle)
{
    void *garbage = keep(lull_alloc(8));
    CHECK(run_into_cycle(1));
    drop(garbage);
    sim_switch(NULL);
    sim.released = rival_keeps_cycles_going;
    lull_collect();
    sim.released = NULL;
    CHECK(!is_alive(garbage));
}
