/* The calls that never collect or wait. */
#include "../../gc/sync/sync.h"
#include "unit.h"
#include <lull/nowait.h>

/* The statements hold no thread off, and do none of the collector's work. */
#define WITHOUT_WAITING(...)                               \
    do {                                                   \
        const size_t work = work_done();                   \
        const size_t holds = sim.holds[LULL_HOLD_THREADS]; \
        __VA_ARGS__;                                       \
        CHECK_EQ(sim.holds[LULL_HOLD_THREADS], holds);     \
        CHECK_EQ(work_done(), work);                       \
    } while (0)

/* As a handler that has interrupted Lull. The machine lets no handler call lull_port_hold. */
#define WHILE_BUSY(...) (lull_lock(), AS_HANDLER(__VA_ARGS__), lull_unlock())

static void use_each_call(void)
{
    for (size_t size = 1; size < 8 * KIB; size *= 3) {
        char *plain = lull_alloc_nowait(size);
        char *data = lull_alloc_data_nowait(size);
        char *page = lull_alloc_page_nowait();
        CHECK(plain && data && page && is_filled(plain, size, 0));
        CHECK_EQ((uintptr_t)page % lull_page_size(), 0);
        lull_free_nowait(memset(plain, 0xFF, size));
        lull_free_nowait(memset(data, 0xFF, size));
        lull_free_pages_nowait(memset(page, 0xFF, lull_page_size()), 1);
        lull_free_nowait(NULL);
        CHECK_ERROR(LULL_OK);
    }
}

TEST(with_the_lock_free_each_call_works_in_a_thread_with_interrupts_off_and_in_a_handler)
{
    WITHOUT_WAITING(use_each_call());
    WITHOUT_WAITING(sim.masked = true, use_each_call(), CHECK(sim.masked), sim.masked = false);
    WITHOUT_WAITING(AS_HANDLER(use_each_call()));
    CHECK_EQ(stats_now().used, 0);
    CHECK_OK(lull_verify(NULL));
}

TEST(objects_that_did_not_wait_are_of_their_kinds_and_are_collected)
{
    void **plain = keep(lull_alloc_nowait(6 * KIB));
    void **data = keep(lull_alloc_data_nowait(sizeof *data));
    plain[500] = lull_alloc_nowait(1);
    *data = lull_alloc_data_nowait(1);
    lull_collect();
    CHECK(is_alive(plain[500]) && !is_alive(*data));
    CHECK_EQ(lull_base((char *)plain + 5 * KIB), plain);
}

TEST(in_a_heap_of_garbage_a_call_fails_by_name_and_idle_time_makes_room)
{
    for (int pages = 0; pages < 2; pages++) {
        sim_restart(NULL);
        fill_heap(&sim.main.stack[0], 100);
        fill_heap(&sim.main.stack[0], sizeof(void *));
        idle_for(SIZE_MAX);
        sim.main.stack[0] = NULL;
        CHECK(!idle_for(0));
        WITHOUT_WAITING(CHECK_FAILS(pages ? lull_alloc_page_nowait() : lull_alloc_nowait(100),
                                    LULL_RESERVE_EMPTY));
        CHECK(!idle_for(SIZE_MAX));
        WHILE_BUSY(CHECK(pages ? lull_alloc_page_nowait() : lull_alloc_nowait(100)));
    }
}

TEST(idle_time_comes_to_rest_although_the_stock_cannot_be_filled)
{
    fill_heap(&sim.main.stack[0], 100);
    fill_heap(&sim.main.stack[0], sizeof(void *));
    CHECK_REFUSES(lull_stock(100, 1), LULL_NO_MEMORY);
    CHECK_FAILS(lull_alloc_page_nowait(), LULL_RESERVE_EMPTY);
    CHECK(!idle_for(10000));
    CHECK(!idle_for(0));
}

static size_t drain_pages(void)
{
    size_t count = 0;
    WHILE_BUSY(while (lull_alloc_page_nowait()) count++; CHECK_ERROR(LULL_RESERVE_EMPTY));
    return count;
}

static size_t drain_objects(void)
{
    size_t count = 0;
    WHILE_BUSY(while (lull_alloc_nowait(40)) count++; CHECK_ERROR(LULL_RESERVE_EMPTY));
    return count;
}

TEST(with_the_lock_busy_calls_draw_on_the_stock_and_idle_time_restocks)
{
    CHECK_OK(lull_stock(480, 3));
    for (int round = 0; round < 3; round++) {
        CHECK_EQ(drain_pages(), 3);
        CHECK_LE(10, drain_objects());
        CHECK(!idle_for(SIZE_MAX));
        CHECK_OK(lull_verify(NULL));
    }
}

TEST(a_failure_starts_a_stock)
{
    lull_free_nowait(lull_alloc(KIB));
    CHECK_EQ(drain_pages(), 0);
    CHECK_EQ(drain_objects(), 0);
    idle_for(SIZE_MAX);
    CHECK(drain_pages() && drain_objects());
}

TEST(with_the_lock_busy_a_free_is_carried_out_later_by_whoever_comes_first)
{
    for (int way = 0; way < 3; way++) {
        sim_restart(NULL);
        CHECK_OK(lull_stock(0, 0));
        lull_free(lull_alloc_uncollectable(1));
        const size_t used = stats_now().used;
        void *blocks[] = {keep(lull_alloc(1)), keep(lull_alloc_data(100 * KIB)),
                          lull_alloc_uncollectable(1)};
        char *pages = lull_alloc_pages(3, 0, NULL);
        WHILE_BUSY({
            for (size_t i = 0; i < LULL_COUNT(blocks); i++)
                lull_free_nowait(blocks[i]);
            lull_free_pages_nowait(pages + lull_page_size(), 2);
            lull_free_pages_nowait(pages, 1);
            CHECK_ERROR(LULL_OK);
        });
        if (way == 0) {
            idle_for(SIZE_MAX);
        } else if (way == 1) {
            lull_collect();
        } else {
            CHECK_OK(lull_inhibit_collection());
            lull_free(keep(lull_alloc_data(200 * KIB)));
            CHECK_OK(lull_allow_collection());
            idle_for(SIZE_MAX);
        }
        CHECK_EQ(stats_now().used, used);
        CHECK_OK(lull_verify(NULL));
    }
}

TEST(a_deferred_free_at_any_point_of_a_cycle_never_hits_a_newcomer)
{
    for (size_t slices = 0, more = true; more; slices++) {
        sim_restart(&(struct lull_config){.slice_work = 16});
        CHECK_OK(lull_stock(100, 0));
        make_list(&sim.main.stack[0], 20);
        void *freed = keep(lull_alloc(300));
        more = run_into_cycle(slices);
        void *stocked;
        WHILE_BUSY(lull_free_nowait(freed); stocked = lull_alloc_nowait(40));
        drop(freed);
        keep(stocked);
        step_until(LULL_RESTING);
        void *newcomer = keep(lull_alloc(300));
        idle_for(SIZE_MAX);
        lull_collect();
        CHECK(is_alive(stocked) && is_alive(newcomer) && (freed == newcomer || !is_alive(freed)));
        CHECK_OK(lull_verify(NULL));
    }
}

/* A cycle that allocation runs has no idle time in which to catch up. */
TEST(a_deferred_free_is_carried_out_before_a_sweep_could_reuse_its_object)
{
    sim_restart(&(struct lull_config){.strict = true});
    CHECK_OK(lull_stock(0, 0));
    void *freed = lull_alloc(5 * KIB);
    keep(lull_alloc(5 * KIB));
    WHILE_BUSY(lull_free_nowait(freed));
    for (size_t i = 0; (sim.main.stack[0] = lull_alloc(5 * KIB)) != freed; i++)
        CHECK_LT(i, 1000);
    idle_for(SIZE_MAX);
    CHECK(is_alive(freed));
}

static struct {
    void **objects;
    void *page;
    size_t turn;
    size_t served_while_busy;
} driver;

static void swap_buffers(void)
{
    void **slot = &driver.objects[driver.turn++ % 8];
    CHECK(!*slot || is_filled(*slot, 60, 7));
    lull_free_nowait(*slot);
    void *object = lull_alloc_data_nowait(60);
    LULL_STORE(*slot, object ? memset(object, 7, 60) : NULL);
    if (driver.page)
        lull_free_pages_nowait(driver.page, 1);
    driver.page = driver.turn % 16 ? NULL : lull_alloc_page_nowait();
    driver.served_while_busy += object && holds_lock();
}

static void interrupt_now_and_then(void)
{
    static size_t chances;
    if (++chances % 23 == 0)
        swap_buffers();
}

TEST(a_handler_that_interrupts_lull_anywhere_allocates_and_frees)
{
    driver.objects = make_roots(8);
    CHECK_OK(lull_stock(600, 2));
    sim.interrupt = interrupt_now_and_then;
    for (int round = 0; round < 20; round++) {
        struct node *list = make_list(&sim.main.stack[0], 100);
        CHECK(lull_alloc_data(30 * KIB));
        idle_for(20);
        check_list(list, 100);
    }
    sim.interrupt = NULL;
    CHECK(driver.served_while_busy && stats_now().counters.cycles);
    CHECK_OK(lull_verify(NULL));
}

TEST(the_idle_hook_may_have_pages_and_free_but_gets_no_object)
{
    void *object = lull_alloc(KIB);
    sim_switch(NULL);
    WITHOUT_WAITING(lull_free_pages_nowait(lull_alloc_page_nowait(), 1), lull_free_nowait(object));
    CHECK_ERROR(LULL_OK);
    CHECK_EQ(stats_now().used, 0);
    CHECK_FAILS(lull_alloc_nowait(1), LULL_WRONG_CONTEXT);
}

TEST(a_bad_call_that_does_not_wait_is_refused_by_name)
{
    CHECK_FAILS(lull_alloc_nowait(SIZE_MAX), LULL_TOO_LARGE);
    CHECK_FAILS(lull_alloc_data_nowait(UNIT_RAM), LULL_TOO_LARGE);
    lull_free_nowait(&sim);
    CHECK_ERROR(LULL_NOT_IN_HEAP);
    lull_free_pages_nowait(&sim, 1);
    CHECK_ERROR(LULL_NOT_IN_HEAP);
    AS_HANDLER(CHECK_REFUSES(lull_stock(1, 1), LULL_WRONG_CONTEXT));
    sim_reset();
    CHECK_FAILS(lull_alloc_nowait(1), LULL_NOT_STARTED);
    CHECK_FAILS(lull_alloc_page_nowait(), LULL_NOT_STARTED);
    lull_free_nowait(&sim);
    CHECK_ERROR(LULL_NOT_STARTED);
}

TEST(a_free_with_the_lock_busy_never_fails_even_as_the_first_call)
{
    for (int pages = 0; pages < 2; pages++) {
        sim_restart(NULL);
        lull_free(pages ? NULL : lull_alloc_uncollectable(1));
        const size_t used = stats_now().used;
        void *block = pages ? lull_alloc_pages(2, 0, NULL) : lull_alloc_uncollectable(100);
        WHILE_BUSY(pages ? lull_free_pages_nowait(block, 2) : lull_free_nowait(block);
                   CHECK_ERROR(LULL_OK));
        lull_collect();
        CHECK_EQ(stats_now().used, used);
    }
}
