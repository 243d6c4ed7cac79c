/* Memory that is set aside for handlers, and for a thread. */
#include "unit.h"
#include <lull/reserve.h>

static size_t drain_in_a_handler(size_t size)
{
    size_t holds = sim.holds[LULL_HOLD_THREADS];
    size_t count;
    AS_HANDLER(count = fill_heap(&sim.main.stack[0], size); CHECK_ERROR(LULL_RESERVE_EMPTY));
    CHECK_EQ(sim.holds[LULL_HOLD_THREADS], holds);
    return count;
}

TEST(a_handler_without_a_reserve_gets_null_and_cannot_free)
{
    void *object = keep(lull_alloc(1));
    drain_in_a_handler(8);
    AS_HANDLER(lull_free(object); CHECK_ERROR(LULL_WRONG_CONTEXT));
    CHECK(is_alive(object) && !work_done());
}

TEST(a_reservation_is_no_reserve_for_handlers)
{
    void *object = keep(lull_alloc(1));
    CHECK_OK(lull_reservation_begin(8 * KIB));
    AS_HANDLER(CHECK_FAILS(lull_alloc(5 * KIB), LULL_RESERVE_EMPTY));
    AS_HANDLER(lull_free(object); CHECK_ERROR(LULL_WRONG_CONTEXT));
}

TEST(a_handler_allocates_until_nothing_is_left_and_never_collects)
{
    CHECK_OK(lull_reserve_for_handlers(8 * KIB));
    for (enum lull_phase phase = LULL_RESTING; phase <= LULL_SWEEPING; phase++) {
        idle_for(SIZE_MAX);
        step_until(phase);
        size_t work = work_done();
        size_t count = drain_in_a_handler(LULL_HANDLER_MAX_SIZE);
        CHECK_LT(6 * KIB / LULL_HANDLER_MAX_SIZE, count);
        CHECK_EQ(work_done(), work);
        finish_cycle();
        for (void **link = sim.main.stack[0]; link; link = *link)
            CHECK(is_alive(link));
        CHECK_OK(lull_verify(NULL));
    }
}

TEST(a_handler_may_make_typed_objects)
{
    CHECK_OK(lull_reserve_for_handlers(8 * KIB));
    AS_HANDLER(make_list(&sim.main.stack[0], 100));
    lull_collect();
    check_list(sim.main.stack[0], 100);
}

TEST(the_reserve_outlasts_a_full_pool)
{
    CHECK_OK(lull_reserve_for_handlers(4 * KIB));
    fill_heap(&sim.main.stack[1], 8);
    CHECK_LT(3 * KIB / 100, drain_in_a_handler(100));
    sim.main.stack[1] = NULL;
    lull_collect();
    idle_for(SIZE_MAX);
    CHECK_LT(3 * KIB / 100, drain_in_a_handler(100));
}

TEST(allocation_in_threads_refills_the_reserve)
{
    CHECK_OK(lull_reserve_for_handlers(4 * KIB));
    drain_in_a_handler(100);
    for (size_t i = 0; i < 10; i++)
        lull_alloc(8 * KIB);
    CHECK_LT(3 * KIB / 100, drain_in_a_handler(100));
}

TEST(a_reserve_that_runs_dry_forces_the_cycle_that_can_refill_it)
{
    sim_start(1024 * KIB, &(struct lull_config){.slice_work = 1});
    CHECK_OK(lull_reserve_for_handlers(2 * KIB));
    keep(lull_alloc(800 * KIB));
    CHECK_OK(lull_inhibit_collection());
    while (lull_alloc_data(100))
        continue;
    CHECK_ERROR(LULL_INHIBITED);
    CHECK_OK(lull_allow_collection());
    step_until(LULL_MARKING);
    for (size_t i = 0; i < 200; i++) {
        AS_HANDLER(CHECK(lull_alloc_data(32)));
        for (size_t step = 0; step < 8; step++)
            lull_step();
    }
}

TEST(a_handler_is_refused_what_the_reserve_cannot_serve)
{
    struct lull_heap *heap = lull_heap_create(&(struct lull_heap_config){.name = "a"});
    CHECK_OK(lull_reserve_for_handlers(4 * KIB));
    sim_enter_handler();
    CHECK_FAILS(lull_alloc(8 * KIB), LULL_RESERVE_EMPTY);
    CHECK_FAILS(lull_heap_alloc(heap, 8, 0), LULL_RESERVE_EMPTY);
    CHECK_FAILS(lull_heap_alloc(NULL, 8, 64), LULL_RESERVE_EMPTY);
    lull_free(&sim);
    CHECK_ERROR(LULL_NOT_IN_HEAP);
    CHECK(lull_alloc(8));
    sim_leave_handler();
}

TEST(a_free_in_a_handler_is_carried_out_in_idle_time)
{
    CHECK_OK(lull_reserve_for_handlers(KIB));
    void *object = lull_alloc(100);
    AS_HANDLER(lull_free(object));
    idle_for(SIZE_MAX);
    CHECK(!is_alive(object) && !work_done());
}

TEST(frees_that_fall_behind_are_left_to_the_collector)
{
    CHECK_OK(lull_reserve_for_handlers(KIB));
    void *objects[200];
    for (size_t i = 0; i < LULL_COUNT(objects); i++)
        objects[i] = lull_alloc(8);
    sim_enter_handler();
    for (size_t i = 0; i < LULL_COUNT(objects); i++)
        lull_free(objects[i]);
    CHECK_ERROR(LULL_OK);
    sim_leave_handler();
    idle_for(SIZE_MAX);
    lull_collect();
    for (size_t i = 0; i < LULL_COUNT(objects); i++)
        CHECK(!is_alive(objects[i]));
}

TEST(a_waiting_free_never_hits_a_newcomer_in_the_same_place)
{
    CHECK_OK(lull_reserve_for_handlers(KIB));
    void *object = lull_alloc(100 * KIB);
    AS_HANDLER(lull_free(object));
    lull_collect();
    void *newcomer = keep(lull_alloc(100 * KIB));
    idle_for(SIZE_MAX);
    CHECK(is_alive(newcomer));
}

TEST(what_a_handler_has_freed_is_there_for_a_thread_that_needs_it)
{
    CHECK_OK(lull_reserve_for_handlers(KIB));
    void *objects[8];
    for (size_t i = 0; i < LULL_COUNT(objects); i++)
        objects[i] = keep(lull_alloc_data(25 * KIB));
    for (size_t i = 0; i < LULL_COUNT(objects); i++) {
        drop(objects[i]);
        AS_HANDLER(lull_free(objects[i]));
    }
    CHECK(lull_alloc(200 * KIB));
}

TEST(collect_reclaims_what_a_handler_has_freed)
{
    CHECK_OK(lull_reserve_for_handlers(KIB));
    void *object = lull_alloc(100);
    AS_HANDLER(lull_free(object));
    lull_collect();
    CHECK(!is_alive(object));
}

static void *freed_by_handler;

static void check_that_it_is_free(void)
{
    sim.released = NULL;
    CHECK(!is_alive(freed_by_handler));
}

/* Another thread may start the cycle that collect waits for. An object that still waits to be
 * freed would carry what it points to through that cycle. */
TEST(collect_carries_out_waiting_frees_before_another_thread_can_run)
{
    CHECK_OK(lull_reserve_for_handlers(KIB));
    freed_by_handler = sim.main.stack[0] = lull_alloc(100);
    step_until(LULL_SWEEPING);
    AS_HANDLER(lull_free(freed_by_handler));
    CHECK(is_alive(freed_by_handler));
    sim.released = check_that_it_is_free;
    lull_collect();
    CHECK(!sim.released);
}

TEST(a_reserve_that_is_refused_takes_no_memory)
{
    CHECK_REFUSES(lull_reserve_for_handlers(0), LULL_BAD_ARGUMENT);
    CHECK_REFUSES(lull_reserve_for_handlers(SIZE_MAX), LULL_TOO_LARGE);
    keep(lull_alloc(150 * KIB));
    size_t used = stats_now().used;
    CHECK_REFUSES(lull_reserve_for_handlers(150 * KIB), LULL_NO_MEMORY);
    CHECK_EQ(stats_now().used, used);
    CHECK_OK(lull_reserve_for_handlers(KIB));
    used = stats_now().used;
    CHECK_REFUSES(lull_reserve_for_handlers(KIB), LULL_ALREADY_STARTED);
    CHECK_EQ(stats_now().used, used);
}

TEST(a_reservation_holds_although_another_thread_fills_the_pool)
{
    static struct sim_thread glutton;
    sim_attach(&glutton);
    CHECK_OK(
        lull_reservation_begin(100 * lull_footprint(sizeof(struct node)) + lull_footprint(9000)));
    sim_switch(&glutton);
    fill_heap(&glutton.stack[0], 8);
    sim_switch(&sim.main);

    size_t work = work_done();
    struct node *list = make_list(&sim.main.stack[0], 100);
    CHECK(is_filled(keep(lull_alloc(9000)), 9000, 0));
    CHECK_FAILS(lull_alloc(100), LULL_RESERVE_EMPTY);
    CHECK_FAILS(lull_alloc_pages(1, 0, NULL), LULL_RESERVE_EMPTY);
    CHECK_EQ(work_done(), work);
    CHECK_OK(lull_reservation_end());
    lull_collect();
    check_list(list, 100);
    CHECK_OK(lull_verify(NULL));
}

TEST(what_is_left_of_a_reservation_goes_back_even_if_its_thread_dies)
{
    CHECK_OK(lull_reservation_begin(200 * KIB));
    CHECK(lull_alloc_pages(1, 0, NULL));
    CHECK_OK(lull_reservation_end());
    CHECK_OK(lull_reservation_begin(200 * KIB));
    sim_switch(NULL);
    CHECK_OK(lull_thread_detach(&sim.main.lull));
    CHECK_LT(stats_now().used, 16 * KIB);
}

TEST(a_bad_reservation_is_refused_by_name)
{
    CHECK_REFUSES(lull_reservation_end(), LULL_UNBALANCED);
    CHECK_REFUSES(lull_reservation_begin(SIZE_MAX), LULL_TOO_LARGE);
    CHECK_REFUSES(lull_reservation_begin(lull_footprint(SIZE_MAX - 1)), LULL_TOO_LARGE);
    keep(lull_alloc(150 * KIB));
    CHECK_REFUSES(lull_reservation_begin(150 * KIB), LULL_NO_MEMORY);
    CHECK_OK(lull_reservation_begin(0));
    CHECK_REFUSES(lull_reservation_begin(0), LULL_UNBALANCED);
    sim_switch(NULL);
    CHECK_REFUSES(lull_reservation_begin(0), LULL_WRONG_CONTEXT);
}
