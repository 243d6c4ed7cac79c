/* Regions: settings, roles, cards and young collections. */
#include "regions.h"
#include <lull/keep.h>
#include <lull/reserve.h>

TEST(regions_refuse_bad_settings_and_calls_before_their_start)
{
    struct lull_region_stats stats;
    CHECK_REFUSES(lull_collect_young(), LULL_NOT_STARTED);
    CHECK_REFUSES(lull_get_region_stats(&stats), LULL_NOT_STARTED);
    const struct lull_region_config bad[] = {
        {.region_size = 1024},   {.region_size = 3 * KIB}, {.region_size = UNIT_RAM / 4},
        {.mark_threshold = 101}, {.promotion_age = 9},     {.mixed_collections = 1 << 16},
    };
    for (size_t i = 0; i < LULL_COUNT(bad); i++)
        CHECK_REFUSES(lull_regions_start(&bad[i]), LULL_BAD_CONFIG);
    AS_HANDLER(CHECK_REFUSES(lull_regions_start(NULL), LULL_WRONG_CONTEXT));

    CHECK_OK(lull_regions_start(NULL));
    CHECK_REFUSES(lull_regions_start(NULL), LULL_ALREADY_STARTED);
    struct lull_region_config config;
    CHECK_OK(lull_get_region_config(&config));
    CHECK(config.mark_threshold == 45 && config.mixed_collections == 8);
    config.region_size *= 2;
    CHECK_REFUSES(lull_set_region_config(&config), LULL_BAD_CONFIG);
    struct lull_region region;
    CHECK_REFUSES(lull_get_region(&stats, &region), LULL_NOT_IN_HEAP);
}

TEST(regions_without_room_for_their_tables_say_so_and_can_start_later)
{
    fill_heap(&sim.main.stack[0], GRANULE_SIZE - 1);
    CHECK_REFUSES(lull_regions_start(NULL), LULL_NO_MEMORY);
    sim.main.stack[0] = NULL;
    CHECK_OK(lull_regions_start(NULL));
    CHECK_EQ(region_of(new_node(&node_type, 0)).role, LULL_ROLE_EDEN);
}

TEST(each_kind_of_object_is_made_in_a_region_with_its_role)
{
    start_regions(MIB, NULL);
    size_t size = region_stats().region_size;
    struct lull_region fixed = region_of(keep(new_node(&node_type, 0)));
    struct lull_region movable = region_of(keep(new_node(&mover_type, 0)));
    CHECK(fixed.role == LULL_ROLE_EDEN && !fixed.movable && fixed.live == 2 * GRANULE_SIZE);
    CHECK(movable.role == LULL_ROLE_EDEN && movable.movable && movable.start != fixed.start);
    char *array = keep(lull_new_array(&lull_ref_type, 3 * size / sizeof(void *)));
    CHECK_EQ(region_of(array + size).role, LULL_ROLE_HUMONGOUS);
    CHECK_EQ(region_of((char *)keep(lull_alloc(3 * size)) + size).role, LULL_ROLE_UNMANAGED);
    CHECK_EQ(region_of(sim.ram + MIB / 2).role, LULL_ROLE_FREE);
    CHECK_OK(lull_verify(NULL));
}

TEST(a_young_collection_frees_garbage_without_a_cycle_and_gives_its_regions_back)
{
    start_regions(MIB, NULL);
    new_node(&node_type, 0);
    CHECK_OK(lull_collect_young());
    size_t used = stats_now().used;
    churn(&node_type, 4 * MIB);
    churn(&mover_type, 4 * MIB);
    CHECK_OK(lull_collect_young());
    CHECK_EQ(stats_now().used, used);
    CHECK_EQ(stats_now().counters.cycles, 0);
    CHECK_EQ(region_stats().regions[LULL_ROLE_EDEN] + region_stats().regions[LULL_ROLE_OLD], 0);
    CHECK_OK(lull_verify(NULL));
}

TEST(a_survivor_ages_and_is_promoted_at_the_set_age)
{
    start_regions(MIB, &(struct lull_region_config){.promotion_age = 4});
    push_node(0, &mover_type, 7);
    for (unsigned age = 1; age < 4; age++) {
        void *before = held[0];
        CHECK_OK(lull_collect_young());
        CHECK(held[0] != before && !is_alive(before));
        CHECK(region_of(held[0]).role == LULL_ROLE_SURVIVOR && region_of(held[0]).age == age);
    }
    CHECK_OK(lull_collect_young());
    CHECK_EQ(region_of(held[0]).role, LULL_ROLE_OLD);
    CHECK_EQ(((struct node *)held[0])->value, 7);
    CHECK_EQ(region_stats().counters.promoted, 2 * GRANULE_SIZE);
}

TEST(a_fixed_object_keeps_its_address_and_its_region_is_promoted_in_place)
{
    start_regions(MIB, NULL);
    struct node *node = push_node(0, &node_type, 7);
    struct node *garbage = new_node(&node_type, 0);
    make_old(0);
    CHECK(held[0] == node && is_alive(node) && !is_alive(garbage));
    CHECK_EQ(region_stats().counters.copied, 0);
}

/* The holder is in an old region, in the pool from before regions, humongous, or a handler's. */
TEST(a_card_keeps_a_young_object_that_only_an_old_one_points_to)
{
    sim_start(MIB, NULL);
    struct node *early = keep(new_node(&node_type, 0));
    CHECK_OK(lull_add_root_slots(held, HELD_SLOTS));
    CHECK_OK(lull_reserve_for_handlers(KIB));
    CHECK_OK(lull_regions_start(NULL));
    struct node *old = push_node(0, &node_type, 0);
    make_old(0);
    void **array = keep(lull_new_array(&lull_ref_type, 10000));
    struct node *handlers = NULL;
    AS_HANDLER(handlers = keep(new_node(&mover_type, 0)));
    CHECK_EQ(region_of(handlers).role, LULL_ROLE_UNMANAGED);

    void **slots[] = {&early->other, &old->other, &array[0], &array[7777], &handlers->other};
    for (size_t i = 0; i < LULL_COUNT(slots); i++) {
        struct node *young = new_node(&mover_type, i);
        LULL_STORE(*slots[i], young);
    }
    for (size_t round = 0; round < 5; round++) {
        CHECK_OK(lull_collect_young());
        for (size_t i = 0; i < LULL_COUNT(slots); i++)
            CHECK(is_alive(*slots[i]) && ((struct node *)*slots[i])->value == i);
    }
    CHECK_EQ(region_of(old->other).role, LULL_ROLE_OLD);
}

static size_t work_of_a_young_collection(void)
{
    size_t before = work_done();
    CHECK_OK(lull_collect_young());
    return work_done() - before;
}

TEST(a_young_collection_costs_the_same_however_much_is_old)
{
    size_t work[2];
    for (size_t large = 0; large < 2; large++) {
        start_regions(16 * MIB, NULL);
        hold_list(0, &mover_type, large ? 100000 : 1000);
        void **array = keep(lull_new_array(&lull_ref_type, large ? 200000 : 2000));
        for (size_t i = 0; i < 5; i++)
            CHECK_OK(lull_collect_young());
        struct node *young = new_node(&mover_type, 0);
        LULL_STORE(array[1500], young);
        work[large] = work_of_a_young_collection();
    }
    CHECK_LE(work[1], work[0] + work[0] / 4);
}

TEST(eden_grows_while_little_survives_and_shrinks_when_much_does)
{
    start_regions(16 * MIB, NULL);
    size_t first = region_stats().eden_size;
    churn(&mover_type, 8 * MIB);
    size_t grown = region_stats().eden_size;
    CHECK_LT(16 * first, grown);
    hold_list(0, &mover_type, 100000);
    CHECK_LT(region_stats().eden_size, grown / 16);
    check_list(held[0], 100000);
}

TEST(a_collection_that_would_overrun_its_target_promotes_all_in_place)
{
    start_regions(16 * MIB, NULL);
    churn(&mover_type, 8 * MIB);
    CHECK_OK(lull_collect_young());
    hold_list(0, &mover_type, 4000);
    void *first = held[0];
    CHECK_EQ(region_stats().counters.abandoned, 0);
    CHECK_LE(work_of_a_young_collection(), 8192);
    CHECK_EQ(region_stats().counters.abandoned, 1);
    CHECK(held[0] == first && region_of(first).role == LULL_ROLE_OLD);
    check_list(held[0], 4000);
    CHECK_OK(lull_verify(NULL));
}

static size_t ticks_per_root;

static bool take_time(const void *holder, size_t *cursor, struct lull_tracer *tracer)
{
    (void)holder, (void)cursor, (void)tracer;
    sim.clock += ticks_per_root;
    return true;
}

TEST(with_a_time_for_a_target_a_slower_machine_gets_a_smaller_eden)
{
    static struct lull_provider provider = {.trace = take_time};
    size_t eden[2];
    for (size_t slow = 0; slow < 2; slow++) {
        start_regions(16 * MIB, &(struct lull_region_config){.pause_time = 1000});
        CHECK_OK(lull_add_provider(&provider));
        ticks_per_root = slow ? 2000 : 100;
        churn(&mover_type, 8 * MIB);
        eden[slow] = region_stats().eden_size;
    }
    CHECK_LT(16 * eden[1], eden[0]);
}

TEST(idle_time_collects_eden_before_it_is_full_and_refines_cards)
{
    start_regions(4 * MIB, NULL);
    hold_list(0, &mover_type, 2000);
    make_old(0);
    void **array = keep(lull_new_array(&lull_ref_type, 10000));
    CHECK(!idle_for(100000));
    struct lull_region_counters before = region_stats().counters;
    for (size_t i = 0; i < 10000; i += 100)
        LULL_STORE(array[i], held[0]);
    for (size_t i = 0; i < 20000; i++) {
        new_node(&mover_type, 0);
        CHECK(!idle_for(1000));
    }
    CHECK_LT(before.young_collections, region_stats().counters.young_collections);
    CHECK_LE(before.refined_cards + 70, region_stats().counters.refined_cards);

    struct lull_counters counters = stats_now().counters;
    for (size_t i = 0; i < 20000; i++) {
        new_node(&mover_type, 0);
        CHECK(!idle_for(1000));
    }
    CHECK_EQ(stats_now().counters.mark_work - counters.mark_work,
             stats_now().counters.idle_work - counters.idle_work);
}

TEST(a_cycle_starts_after_a_young_collection_once_the_threshold_is_passed)
{
    for (unsigned threshold = 45; threshold <= 75; threshold += 30) {
        start_regions(4 * MIB, &(struct lull_region_config){.mark_threshold = threshold});
        size_t collections = 0;
        while (lull_current_phase() == LULL_RESTING) {
            collections = region_stats().counters.young_collections;
            for (size_t i = 0; i < 64; i++)
                push_node(0, &mover_type, 0);
            CHECK_OK(lull_collect_young()); /* left to itself, it would soon pretenure them */
        }
        struct lull_stats stats = stats_now();
        size_t percent = stats.used / ((stats.total - stats.overhead) / 100);
        CHECK(percent + 2 >= threshold && percent <= threshold + 2);
        CHECK_LT(collections, region_stats().counters.young_collections);
    }
}

TEST(a_large_stable_heap_is_not_marked_again)
{
    start_regions(4 * MIB, NULL);
    hold_list(0, &mover_type, 3 * MIB / (2 * GRANULE_SIZE));
    lull_collect();
    size_t cycles = stats_now().counters.cycles;
    churn(&mover_type, 16 * MIB);
    CHECK(stats_now().counters.cycles == cycles && lull_current_phase() == LULL_RESTING);
}

TEST(no_young_collection_runs_while_collection_is_inhibited_or_a_stack_is_bad)
{
    start_regions(MIB, NULL);
    struct node *node = new_node(&mover_type, 0);
    CHECK_OK(lull_inhibit_collection());
    CHECK_REFUSES(lull_collect_young(), LULL_INHIBITED);
    churn(&mover_type, 256 * KIB);
    CHECK_OK(lull_allow_collection());
    CHECK_EQ(region_stats().counters.young_collections, 0);

    static struct sim_thread other;
    sim_attach(&other);
    other.sp = &sim;
    CHECK_REFUSES(lull_collect_young(), LULL_BAD_STACK);
    CHECK(is_alive(node));
}

TEST(a_bank_that_is_added_later_gets_cards_and_regions)
{
    start_regions(64 * KIB, NULL);
    char *ram = sim_ram(MIB);
    CHECK_OK(lull_add_memory(ram, MIB / 2 + 100 * GRANULE_SIZE));
    CHECK_OK(lull_add_memory(ram + MIB / 2 + 100 * GRANULE_SIZE, MIB / 4));
    void **array = keep(lull_new_array(&lull_ref_type, 20000));
    for (size_t i = 0; i < 20000; i += 2) {
        struct node *node = new_node(&mover_type, i);
        LULL_STORE(array[i], node);
    }
    churn(&mover_type, MIB);
    for (size_t i = 0; i < 20000; i += 2)
        CHECK(is_alive(array[i]) && ((struct node *)array[i])->value == i);
    CHECK(region_of(array[19000]).movable);
    CHECK_OK(lull_verify(NULL));
}

TEST(cards_and_remembered_sets_take_under_three_percent)
{
    for (size_t size = 32 * KIB; size <= 256 * MIB; size *= 4) {
        start_regions(size, NULL);
        CHECK_LT(region_stats().card_bytes, size / 100 * 3);
    }
}
