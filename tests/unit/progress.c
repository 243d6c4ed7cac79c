/* No refusal while a collection could help, and a cause for each one that there is. */
#include "unit.h"
#include <lull/finalize.h>
#include <lull/reserve.h>

static struct lull_counters counters(void)
{
    return stats_now().counters;
}

TEST(refusals_are_counted_by_cause)
{
    CHECK_FAILS(lull_alloc(SIZE_MAX / 2), LULL_TOO_LARGE);
    AS_HANDLER(CHECK_FAILS(lull_alloc_data(8 * KIB), LULL_RESERVE_EMPTY));
    keep(lull_alloc(200 * KIB));
    CHECK_FAILS(lull_alloc(100 * KIB), LULL_NO_MEMORY);
    CHECK_OK(lull_inhibit_collection());
    CHECK_FAILS(lull_alloc(100 * KIB), LULL_INHIBITED);
    const struct lull_counters now = counters();
    for (size_t cause = 0; cause < LULL_REFUSALS; cause++)
        CHECK_EQ(now.refused[cause],
                 cause != LULL_REFUSED_FRAGMENTED && cause != LULL_REFUSED_OVER_QUOTA);
}

TEST(forced_rounds_are_counted_by_cause)
{
    lull_collect();
    CHECK_EQ(counters().forced[LULL_FORCED_BY_CALL], 1);
    while (counters().cycles == 1)
        CHECK(lull_alloc(100));
    CHECK_EQ(counters().forced[LULL_FORCED_BY_FULL_HEAP], 1);
    CHECK_EQ(counters().forced_rounds, 2);
}

TEST(the_longest_call_spans_all_of_its_pauses)
{
    make_list(&sim.main.stack[0], 3000);
    lull_collect();
    CHECK_LT(counters().longest_pause, counters().longest_call);
}

TEST(a_heap_of_data_objects_is_paced)
{
    promise(BOTH_PROMISES);
    while (counters().allocated < 10 * UNIT_RAM)
        CHECK(lull_alloc_data(100));
    CHECK_LT(5, counters().cycles);
    CHECK_EQ(counters().forced_rounds, 0);
}

TEST(a_gap_of_known_length_is_not_overrun)
{
    promise(BOTH_PROMISES);
    make_list(&sim.main.stack[0], 3000);
    lull_request_cycle();
    size_t gaps = 0;
    for (; !counters().cycles; gaps++) {
        const uint64_t began = sim.clock;
        CHECK(!lull_idle_for(40, NULL, NULL));
        CHECK_LE(sim.clock - began, 40);
        CHECK_LT(gaps, 1000);
    }
    CHECK_LT(1, gaps);
    CHECK_EQ(counters().forced_rounds, 0);
}

static void check_that_handlers_are_served(uint64_t gap, size_t slow_pauses)
{
    for (size_t i = 0; i < 20000; i++) {
        AS_HANDLER(CHECK(lull_alloc_data(40)));
        if (slow_pauses && i % 64 == 63) {
            lull_request_cycle();
            sim.slowness = 1000;
            slow_pauses--;
        }
        lull_idle_for(sim.slowness ? 100000 : gap, NULL, NULL);
        sim.slowness = 0;
    }
}

TEST(gaps_that_hold_no_round_still_serve_handlers)
{
    void **slots = make_roots(2500);
    for (size_t i = 0; i < 2500; i++)
        slots[i] = lull_alloc(40);
    CHECK_OK(lull_reserve_for_handlers(4 * KIB));
    check_that_handlers_are_served(100, 0);
    CHECK_LT(0, counters().forced[LULL_FORCED_BY_HANDLERS]);
}

static void serve_handlers_with_so_much_free(size_t free)
{
    sim_restart(NULL);
    keep(lull_alloc(40 * KIB));
    CHECK_OK(lull_reserve_for_handlers(8 * KIB));
    CHECK_OK(lull_inhibit_collection());
    while (stats_now().free > free)
        CHECK(lull_alloc_data(100));
    CHECK_OK(lull_allow_collection());
    lull_request_cycle();
    while (idle_for(1))
        continue;
    for (size_t i = 0; i < 1000; i++) {
        AS_HANDLER(CHECK(lull_alloc_data(40)));
        for (size_t slices = 0; slices < 1000 && idle_for(1); slices++)
            continue;
    }
}

TEST(handlers_are_served_after_a_cycle_was_abandoned_in_a_full_heap)
{
    size_t abandoned = 0;
    for (size_t free = KIB; free <= 4 * KIB; free += KIB / 2) {
        serve_handlers_with_so_much_free(free);
        abandoned += counters().abandoned;
    }
    CHECK_LT(0, abandoned);
}

TEST(slow_pauses_do_not_keep_idle_time_from_short_gaps_for_good)
{
    CHECK_OK(lull_reserve_for_handlers(8 * KIB));
    check_that_handlers_are_served(400, 2);
}

TEST(a_reserve_is_refilled_from_small_holes)
{
    CHECK_OK(lull_reserve_for_handlers(2 * KIB));
    fill_heap(&sim.main.stack[0], 40);
    lull_take_error();
    for (void **kept = sim.main.stack[0]; kept; kept = *kept) {
        for (size_t dropped = 0; dropped < 3 && *kept; dropped++)
            *kept = *(void **)*kept;
    }
    lull_collect();
    for (size_t i = 0; i < 1000; i++) {
        AS_HANDLER(CHECK(lull_alloc_data(40)));
        idle_for(SIZE_MAX);
    }
}

TEST(the_budget_is_on_by_default_only_in_strict_mode)
{
    struct lull_config config;
    CHECK_OK(lull_get_config(&config));
    CHECK_EQ(config.cpu_share, 0);
    sim_restart(&(struct lull_config){.strict = true});
    CHECK_OK(lull_get_config(&config));
    CHECK_EQ(config.cpu_share, 30);
}

static size_t depth, deepest, finalized;

static void finalize_by_allocating(void *object)
{
    (void)object;
    finalized++;
    if (++depth > deepest)
        deepest = depth;
    lull_run_finalizers(NULL, SIZE_MAX); /* as the out-of-memory handler would */
    depth--;
}

TEST(finalizers_nest_twice_however_long_the_queue)
{
    for (size_t i = 0; i < 1000; i++)
        CHECK_OK(lull_set_finalizer(lull_alloc(24), finalize_by_allocating));
    lull_collect();
    lull_run_finalizers(NULL, SIZE_MAX);
    CHECK_EQ(finalized, 1000);
    CHECK_EQ(deepest, 2);
}

static void finalize_nothing(void *object)
{
    (void)object;
}

TEST(garbage_that_awaits_a_prompt_finalizer_causes_no_refusal)
{
    for (size_t size = 200; size < UNIT_RAM / 3; size += 8 * KIB) {
        sim_restart(NULL);
        while (counters().allocated < 10 * UNIT_RAM) {
            void *object = keep(lull_alloc(size));
            CHECK_OK(lull_set_finalizer(object, finalize_nothing));
            drop(object);
            lull_run_finalizers(NULL, SIZE_MAX);
        }
        CHECK_EQ(counters().out_of_memory, 0);
    }
}

static bool after_one_slice(void *asked)
{
    return (*(unsigned *)asked)++;
}

static void start_with_stacks_of_many_slices(void)
{
    sim_restart(&(struct lull_config){.strict = true, .slice_work = 1, .mark_stack_entries = 16});
    lull_request_cycle();
}

TEST(a_loop_whose_gaps_are_shorter_than_its_stack_ends_a_strict_cycle)
{
    start_with_stacks_of_many_slices();
    for (unsigned gaps = 0, asked = 0; lull_idle(after_one_slice, &asked); asked = 0)
        CHECK_LT(gaps++, 10000);
    CHECK_EQ(counters().cycles, 1);
    CHECK_EQ(counters().forced_rounds, 0);
}

TEST(idle_time_gives_up_on_a_stack_that_never_rests)
{
    static struct sim_thread restless;
    start_with_stacks_of_many_slices();
    sim_attach(&restless);
    for (unsigned gaps = 0; idle_for(1); gaps++) {
        CHECK_LT(gaps, 10000);
        sim_switch(&restless);
    }
    CHECK_EQ(counters().cycles, 0);
    CHECK_EQ(counters().forced_rounds, 0);
}

TEST(an_aligned_request_takes_a_hole_that_fits_before_it_collects)
{
    promise(BOTH_PROMISES);
    const size_t size = 13 * GRANULE_SIZE - 1; /* so that the starts meet every alignment */
    void **slots = make_roots(4096);
    CHECK_OK(lull_inhibit_collection());
    for (size_t count = 0; (slots[count] = lull_alloc_data(size)); count++)
        continue;
    lull_take_error();
    CHECK_OK(lull_allow_collection());
    size_t aligned = 1;
    while ((uintptr_t)slots[aligned] % 256)
        aligned++;
    lull_free(slots[aligned]);
    for (size_t i = aligned + 2; i < aligned + 100; i += 2) {
        if ((uintptr_t)slots[i] % 256) /* these come before it in their list */
            lull_free(slots[i]);
    }
    CHECK(slots[aligned] && lull_heap_alloc_data(NULL, size, 256) == slots[aligned]);
    CHECK_EQ(counters().forced_rounds, 0);
}

/* A pause takes as long as its readings of the clock, and the program's time is added by hand. */
static struct lull_counters churn_on_a_budget(unsigned share, size_t live_nodes)
{
    sim_start(MIB, &(struct lull_config){.strict = true, .cpu_share = share});
    sim.slowness = 100;
    make_list(&sim.main.stack[0], live_nodes);
    const struct lull_counters before = counters();
    while (counters().cycles < before.cycles + 4) {
        sim.clock += 40;
        CHECK(lull_new(&node_type));
    }
    struct lull_counters after = counters();
    after.breaches -= before.breaches;
    CHECK_EQ(after.forced_rounds, 0);
    return after;
}

TEST(memory_comes_before_the_budget_and_each_breach_is_counted)
{
    CHECK_EQ(churn_on_a_budget(30, 200).breaches, 0);
    CHECK_LT(0, churn_on_a_budget(1, 8000).breaches);
}
