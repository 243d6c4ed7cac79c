/* Objects that only lull_free ends. */
#include "screen.h"

TEST(an_uncollectable_object_of_any_size_stays_and_the_plain_one_is_a_root)
{
    for (size_t size = sizeof(void *); size < 40 * KIB; size *= 5) {
        const size_t last = size / sizeof(void *) - 1;
        void **plain = lull_alloc_uncollectable(size);
        void **data = lull_alloc_uncollectable_data(size);
        CHECK(is_filled(plain, size, 0));
        void *child = plain[last] = lull_alloc(1);
        data[last] = lull_alloc(1);
        lull_collect();
        lull_collect();
        CHECK(is_alive(plain) && is_alive(data) && is_alive(child) && !is_alive(data[last]));
        lull_free(plain);
        lull_free(data);
        lull_collect();
        CHECK(!is_alive(plain) && !is_alive(data) && !is_alive(child));
        CHECK_OK(lull_verify(NULL));
    }
}

static void take_and_free_with_no_stack(void)
{
    void *blocks[200];
    for (size_t i = 0; i < LULL_COUNT(blocks); i++) {
        size_t size = 1 + i * 3;
        blocks[i] = i % 2 ? lull_alloc_uncollectable(size) : lull_alloc_uncollectable_data(size);
        CHECK(blocks[i]);
        memset(blocks[i], 7, size);
    }
    CHECK_FAILS(lull_alloc(1), LULL_WRONG_CONTEXT);
    lull_collect();
    for (size_t i = 0; i < LULL_COUNT(blocks); i++) {
        CHECK(is_alive(blocks[i]) && is_filled(blocks[i], 1 + i * 3, 7));
        lull_free(blocks[i]);
        CHECK_ERROR(LULL_OK);
    }
    CHECK_OK(lull_verify(NULL));
}

TEST(the_idle_hook_takes_and_frees_uncollectable_objects_even_if_it_must_collect)
{
    fill_heap(&sim.main.stack[0], KIB);
    lull_take_error();
    sim.main.stack[0] = NULL;
    sim_switch(NULL);
    take_and_free_with_no_stack();
}

TEST(a_thread_that_is_not_attached_takes_and_frees_uncollectable_objects)
{
    CHECK_OK(lull_thread_detach(&sim.main.lull));
    sim.running = NULL;
    take_and_free_with_no_stack();
}

TEST(an_uncollectable_object_made_at_any_point_of_a_cycle_survives_with_its_child)
{
    for (size_t slices = 0, more = true; more; slices++) {
        for (int first_use = 0; first_use < 2; first_use++) {
            sim_restart(&(struct lull_config){.slice_work = 16});
            void **early = first_use ? NULL : lull_alloc_uncollectable(2 * KIB);
            struct node *list = make_list(&sim.main.stack[0], 20);
            more = run_into_cycle(slices);
            void **late = lull_alloc_uncollectable(sizeof *late);
            *(early ? early : late) = list;
            sim.main.stack[0] = NULL;
            finish_cycle();
            CHECK(is_alive(late) && (!early || is_alive(early)));
            check_list(list, 20);
            lull_collect();
            check_list(list, 20);
        }
    }
}

TEST(uncollectable_objects_in_every_bank_are_roots)
{
    CHECK_OK(lull_add_memory(sim_ram(UNIT_RAM), UNIT_RAM));
    void **holders[] = {lull_alloc_uncollectable(150 * KIB), lull_alloc_uncollectable(150 * KIB),
                        lull_alloc_uncollectable(sizeof(void *))};
    for (size_t i = 0; i < LULL_COUNT(holders); i++)
        *holders[i] = lull_alloc(1);
    lull_collect();
    for (size_t i = 0; i < LULL_COUNT(holders); i++)
        CHECK(is_alive(holders[i]) && is_alive(*holders[i]));
}

TEST(uncollectable_objects_pack_as_ordinary_ones_do_and_give_their_memory_back)
{
    size_t ordinary = fill_heap(&sim.main.stack[0], 100);
    sim.main.stack[0] = NULL;
    void *list = NULL;
    size_t count = 0;
    for (void **link; (link = lull_alloc_uncollectable(100)); list = link, count++)
        *link = list;
    CHECK_LE(ordinary - ordinary / 16, count);
    for (void *next; list; list = next) {
        next = *(void **)list;
        lull_free(list);
    }
    CHECK_LE(ordinary - ordinary / 64, fill_heap(&sim.main.stack[0], 100));
}

TEST(the_reports_name_uncollectable_objects)
{
    void **holder = lull_alloc_uncollectable(8 * KIB);
    *holder = lull_new(&node_type);
    CHECK_OK(lull_print_why(blank_screen(), *holder));
    CHECK_SHOWS("uncollectable objects");
    CHECK_OK(lull_print_map(blank_screen()));
    CHECK_SHOWS("UU");
    CHECK_SHOWS("U uncollectable");
}
