/* Running out of memory. */
#include "unit.h"

static size_t calls;

static void start_with_handler(bool (*out_of_memory)(size_t size, lull_status why, void *arg))
{
    sim_restart(&(struct lull_config){.out_of_memory = out_of_memory, .out_of_memory_arg = &calls});
}

TEST(a_full_pool_gives_null_says_why_and_recovers)
{
    size_t count = fill_heap(&sim.main.stack[0], GRANULE_SIZE - 1);
    CHECK_ERROR(LULL_NO_MEMORY);
    CHECK_EQ(stats_now().free, 0);
    CHECK_LT(UNIT_RAM / 10 * 9, count * GRANULE_SIZE);
    CHECK_FAILS(lull_new(&node_type), LULL_NO_MEMORY);
    CHECK_FAILS(lull_alloc_pages(1, 0, NULL), LULL_NO_MEMORY);
    CHECK_FAILS(lull_heap_create(&(struct lull_heap_config){.name = "a"}), LULL_NO_MEMORY);
    CHECK_EQ(stats_now().counters.failures, 4);
    CHECK_OK(lull_verify(NULL));
    sim.main.stack[0] = NULL;
    CHECK_EQ(fill_heap(&sim.main.stack[0], GRANULE_SIZE - 1), count);
}

TEST(one_survivor_on_each_page_is_reported_as_fragmentation)
{
    fill_heap(&sim.main.stack[0], 100);
    for (void **link = sim.main.stack[0]; link; link = *link) {
        while (*link && (uintptr_t)*link / lull_page_size() == (uintptr_t)link / lull_page_size())
            *link = *(void **)*link;
    }
    CHECK_FAILS(lull_alloc(UNIT_RAM / 4), LULL_FRAGMENTED);
    CHECK_LT(UNIT_RAM / 4 * 3, stats_now().free);
    CHECK_LT(stats_now().largest_free, 2 * lull_page_size());
}

TEST(the_last_resort_looks_at_every_hole)
{
    void *fits = lull_alloc_data(271 * GRANULE_SIZE);
    keep(lull_alloc(1));
    void *too_short = keep(lull_alloc_data(257 * GRANULE_SIZE));
    keep(fits);
    fill_heap(&sim.main.stack[0], GRANULE_SIZE - 1);
    lull_free(fits);
    lull_free(too_short);
    CHECK_EQ(lull_alloc_data(271 * GRANULE_SIZE), fits);
}

/* Messages of mixed sizes and lifetimes, in a third of the heap. */
TEST(under_a_long_message_load_the_largest_free_run_levels_off)
{
    enum {
        SLOTS = 256,
        PERIODS = 144 /* it can stay above its floor for fifty of them */
    };
    void **inbox = keep(lull_new_array(&lull_ref_type, SLOTS));
    size_t sums[PERIODS] = {0};
    uint32_t random = 1;
    for (size_t i = 0; i < PERIODS * 50000; i++) {
        random = random * 1664525 + 1013904223;
        size_t slot = (random >> 24) >> (random >> 21) % 8;
        void *message = lull_alloc_data(16 + ((random >> 8) % 2048 >> (random >> 19) % 4 * 2));
        CHECK(message);
        LULL_STORE(inbox[slot], message);
        if (i % 50 == 0 && !idle_for(SIZE_MAX))
            sums[i / 50000] += stats_now().largest_free;
    }
    /* It swings with where the oldest messages happen to lie. What must not sink is its floor. */
    size_t floors[2] = {SIZE_MAX, SIZE_MAX};
    for (size_t period = 0; period < PERIODS; period++) {
        size_t *floor = &floors[period >= PERIODS / 2];
        *floor = sums[period] < *floor ? sums[period] : *floor;
    }
    CHECK_LT(floors[0] / 8 * 7, floors[1]);
    CHECK_LT(4 * KIB, floors[1] / 1000);
}

static bool drop_the_cache(size_t size, lull_status why, void *arg)
{
    CHECK(size >= 150 * KIB && why == LULL_NO_MEMORY && arg == &calls);
    sim_check_at_rest();
    if (++calls == 3)
        sim.main.stack[0] = NULL;
    return true;
}

TEST(the_handler_is_asked_until_it_helps)
{
    start_with_handler(drop_the_cache);
    lull_alloc(150 * KIB);
    sim.main.stack[0] = lull_alloc(150 * KIB);
    CHECK_EQ(calls, 0);
    CHECK(lull_alloc(150 * KIB));
    CHECK_ERROR(LULL_OK);
    struct lull_counters counters = stats_now().counters;
    CHECK(calls == 3 && counters.out_of_memory == 3 && !counters.failures);
}

static bool add_a_bank_once(size_t size, lull_status why, void *arg)
{
    (void)why;
    (void)arg;
    return !calls++ && lull_add_memory(sim_ram(2 * size), 2 * size) == LULL_OK;
}

TEST(the_handler_may_add_memory_or_give_up)
{
    start_with_handler(add_a_bank_once);
    keep(lull_alloc(MIB));
    CHECK_FAILS(lull_alloc(3 * MIB / 2), LULL_NO_MEMORY);
    CHECK(calls == 2 && stats_now().counters.failures == 1);
}

TEST(an_allocation_that_the_handler_rescues_leaves_no_error)
{
    start_with_handler(add_a_bank_once);
    CHECK_OK(lull_inhibit_collection());
    CHECK(lull_alloc(150 * KIB) && lull_alloc(150 * KIB));
    CHECK_ERROR(LULL_OK);
}

static struct sim_thread rival;

static size_t rival_size;
static void *rival_object;

/* Preempts the main thread once, between its collection and its next try. */
static void let_the_rival_allocate(void)
{
    if (lull_current_phase() == LULL_SWEEPING) {
        sim.released = NULL;
        sim_switch(&rival);
        rival_object = lull_alloc_data(rival_size);
        sim_switch(&sim.main);
    }
}

static char *allocate_against_a_rival(size_t size)
{
    sim_attach(&rival);
    lull_alloc(200 * KIB); /* plain, so that no assist begins a cycle first */
    rival_size = size;
    sim.released = let_the_rival_allocate;
    char *object = lull_alloc_data(size);
    CHECK(rival_object);
    return object;
}

TEST(two_threads_that_race_for_reclaimed_room_do_not_overlap)
{
    char *mine = allocate_against_a_rival(100 * KIB);
    char *theirs = rival_object;
    CHECK(is_alive(mine) && is_alive(theirs));
    CHECK(mine + 100 * KIB < theirs || theirs + 100 * KIB < mine);
}

/* Whenever there is room the rival takes it, and begins a cycle whose marks keep what it took. */
static void let_the_rival_take_all_room(void)
{
    sim.released = NULL;
    if (stats_now().phase != LULL_MARKING && stats_now().largest_free > 200 * KIB) {
        sim_switch(&rival);
        rival_object = keep(lull_alloc_data(200 * KIB));
        run_into_cycle(1);
        drop(rival_object);
        sim_switch(&sim.main);
    }
    sim.released = let_the_rival_take_all_room;
}

TEST(a_thread_that_always_takes_the_room_first_causes_no_failure)
{
    sim_restart(&(struct lull_config){.slice_work = 200});
    sim_attach(&rival);
    lull_alloc_data(200 * KIB);
    sim.released = let_the_rival_take_all_room;
    CHECK(lull_alloc_data(200 * KIB) && rival_object);
}

TEST(garbage_that_another_thread_makes_meanwhile_causes_no_failure)
{
    CHECK(allocate_against_a_rival(200 * KIB));
}
