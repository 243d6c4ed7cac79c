/* Statistics, against an audit that asks lull_base about every granule. */
#include "unit.h"

struct census {
    size_t used;
    size_t longest_free;
};

static struct census take_census(void)
{
    struct census census = {0, 0};
    size_t run = 0;
    for (size_t at = stats_now().overhead; at < sim.ram_size; at += GRANULE_SIZE) {
        run = lull_base(sim.ram + at) ? 0 : run + GRANULE_SIZE;
        census.used += run ? 0 : GRANULE_SIZE;
        census.longest_free = run > census.longest_free ? run : census.longest_free;
    }
    return census;
}

TEST(statistics_agree_with_a_full_audit_in_every_phase)
{
    sim_start(32 * KIB, &(struct lull_config){.slice_work = 50});
    unsigned phases = 0;
    for (size_t i = 0; i < 600; i++) {
        sim.main.stack[i * 7 % 23] = i % 2 ? lull_alloc(i * 37 % 500) : lull_alloc_data(i % 90);
        if (i % 11 == 0) {
            lull_free(sim.main.stack[i % 23]);
            sim.main.stack[i % 23] = NULL;
        }
        lull_step();
        struct lull_stats stats = stats_now();
        struct census census = take_census();
        CHECK_EQ(stats.total, 32 * KIB);
        CHECK_EQ(stats.used, census.used);
        CHECK_EQ(stats.free, stats.total - stats.overhead - census.used);
        CHECK_LE(stats.largest_free, census.longest_free);
        CHECK_EQ(stats.phase, lull_current_phase());
        phases |= 1U << stats.phase;
    }
    CHECK_EQ(phases, (2U << LULL_SWEEPING) - 1);
}

TEST(the_largest_free_run_can_be_allocated_and_is_near_the_truth)
{
    for (size_t i = 0; i < 300; i++) {
        sim.main.stack[i * 7 % 31] = lull_alloc(i * i * 37 % 9000);
        lull_collect();
        size_t largest = stats_now().largest_free;
        CHECK_LE(take_census().longest_free, largest + largest / 8);
        CHECK_OK(lull_inhibit_collection());
        lull_free(keep(lull_alloc_data(largest - 1)));
        sim.main.stack[SIM_STACK_WORDS - 1] = NULL;
        CHECK_OK(lull_allow_collection());
    }
}

TEST(reading_statistics_touches_a_few_pages_of_a_large_heap)
{
    sim_start(16 * MIB, NULL);
    make_list(&sim.main.stack[0], 100000);
    for (enum lull_phase phase = LULL_RESTING; phase <= LULL_SWEEPING; phase++) {
        step_until(phase);
        watch_pages(sim.ram, 16 * MIB);
        stats_now();
        CHECK_LT(pages_touched(), 8);
    }
}

TEST(allocated_bytes_are_counted_as_they_are_rounded)
{
    for (size_t i = 1; i < 40000; i++) {
        lull_alloc(2 * GRANULE_SIZE + 1);
        CHECK_EQ(stats_now().counters.allocated, i * 3 * GRANULE_SIZE);
    }
    CHECK(stats_now().counters.cycles);
}

static void waste_time(void)
{
    sim.clock += sim.held[LULL_HOLD_THREADS] && lull_current_phase() == LULL_SWEEPING ? 1000 : 0;
}

TEST(time_is_counted_by_phase)
{
    lull_alloc(100);
    step_until(LULL_SWEEPING);
    struct lull_counters marked = stats_now().counters;
    CHECK(marked.mark_time && !marked.sweep_time && marked.longest_pause < 1000);
    sim.interrupt = waste_time;
    step_until(LULL_RESTING);
    struct lull_counters swept = stats_now().counters;
    CHECK_EQ(swept.mark_time, marked.mark_time);
    CHECK(swept.sweep_time >= swept.longest_pause && swept.longest_pause >= 1000);
    CHECK_REFUSES(lull_get_stats(NULL), LULL_BAD_ARGUMENT);
}
