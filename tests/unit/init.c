/* Starting, stopping, and banks. */
#include "unit.h"
#include <lull/reserve.h>

static void check_init_refuses(void *base, size_t size, const struct lull_config *config,
                               lull_status status)
{
    sim_reset();
    CHECK_REFUSES(lull_init(base, size, config), status);
    CHECK_FAILS(lull_alloc(1), LULL_NOT_STARTED);
    sim_start(16 * KIB, NULL);
    CHECK(lull_alloc(1));
}

TEST(init_refuses_a_bad_region_by_name)
{
    char *ram = sim_ram(64 * KIB);
    check_init_refuses(NULL, 64 * KIB, NULL, LULL_BAD_RANGE);
    check_init_refuses(ram, SIZE_MAX, NULL, LULL_BAD_RANGE);
    check_init_refuses((void *)(UINTPTR_MAX - 4095), 8192, NULL, LULL_BAD_RANGE);
    check_init_refuses(ram + 1, 32 * KIB, NULL, LULL_MISALIGNED);
    check_init_refuses(ram, 0, NULL, LULL_BANK_TOO_SMALL);
    check_init_refuses(ram, 256, NULL, LULL_BANK_TOO_SMALL);
}

/* Each region ends at a page that faults. */
TEST(a_region_of_any_size_is_refused_or_usable)
{
    char *end = (char *)sim_ram(8 * KIB) + 8 * KIB;
    for (size_t size = 0; size <= 8 * KIB; size += sizeof(void *)) {
        sim_reset();
        lull_status status = lull_init(end - size, size, NULL);
        if (status != LULL_OK) {
            CHECK_STATUS(status, LULL_BANK_TOO_SMALL);
            CHECK_LT(size, 1024 * sizeof(void *) / 2);
            continue;
        }
        CHECK(fill_heap(&sim.main.stack[0], 8));
        CHECK_OK(lull_verify(NULL));
    }
}

TEST(init_refuses_settings_out_of_range)
{
    static const struct lull_config bad[] = {
        {.page_size = 3000},        {.page_size = 128},          {.page_size = 2 * MIB},
        {.mark_stack_entries = 15}, {.mark_stack_entries = MIB}, {.mark_stack_entries = SIZE_MAX},
        {.max_types = 4097},
    };
    for (size_t i = 0; i < LULL_COUNT(bad); i++)
        check_init_refuses(sim_ram(64 * KIB), 64 * KIB, &bad[i], LULL_BAD_CONFIG);
    struct lull_config greedy = {.mark_stack_entries = 64 * KIB / sizeof(void *)};
    check_init_refuses(sim_ram(64 * KIB), 64 * KIB, &greedy, LULL_BANK_TOO_SMALL);
}

static lull_status fail_to_start(void)
{
    return LULL_BAD_STACK;
}

TEST(init_fails_when_the_port_does)
{
    sim_reset();
    sim.start = fail_to_start;
    CHECK_REFUSES(lull_init(sim_ram(64 * KIB), 64 * KIB, NULL), LULL_BAD_STACK);
    CHECK_FAILS(lull_alloc(1), LULL_NOT_STARTED);
}

TEST(a_second_init_is_refused_and_harms_nothing)
{
    struct node *list = make_list(&sim.main.stack[0], 10);
    CHECK_REFUSES(lull_init(sim.ram, UNIT_RAM, NULL), LULL_ALREADY_STARTED);
    lull_collect();
    check_list(list, 10);
}

TEST(no_allocation_works_before_init)
{
    CHECK(lull_alloc(1)); /* leaves a buffer behind */
    sim_reset();
    CHECK_FAILS(lull_alloc(1), LULL_NOT_STARTED);
    CHECK_FAILS(lull_alloc_data(1), LULL_NOT_STARTED);
    CHECK_FAILS(lull_new(&node_type), LULL_NOT_STARTED);
    CHECK_FAILS(lull_new_array(&node_type, 2), LULL_NOT_STARTED);
    CHECK_FAILS(lull_realloc(&sim, 1), LULL_NOT_STARTED);
    CHECK_FAILS(lull_heap_alloc(NULL, 1, 64), LULL_NOT_STARTED);
    CHECK_FAILS(lull_heap_alloc_data(NULL, 1, 0), LULL_NOT_STARTED);
    CHECK_FAILS(lull_heap_new(NULL, &node_type, 1, 0), LULL_NOT_STARTED);
    CHECK_FAILS(lull_heap_create(&(struct lull_heap_config){.name = "a"}), LULL_NOT_STARTED);
    CHECK_FAILS(lull_alloc_pages(1, 0, NULL), LULL_NOT_STARTED);
    CHECK_EQ(lull_page_size(), 0);
}

static void check_thread_calls_refuse(lull_status why)
{
    struct lull_stats stats;
    struct lull_config config = {0};
    CHECK_REFUSES(lull_add_memory(sim_ram(16 * KIB), 16 * KIB), why);
    CHECK_REFUSES(lull_free_pages(&sim, 1), why);
    CHECK_REFUSES(lull_remove_roots(&sim), why);
    CHECK_REFUSES(lull_thread_detach(&sim.main.lull), why);
    CHECK_REFUSES(lull_get_stats(&stats), why);
    CHECK_REFUSES(lull_verify(NULL), why);
    CHECK_REFUSES(lull_get_config(&config), why);
    CHECK_REFUSES(lull_set_config(&config), why);
    CHECK_REFUSES(lull_allow_collection(), why);
    CHECK_REFUSES(lull_seal(), why);
    CHECK_REFUSES(lull_stackless_begin(), why);
    CHECK_REFUSES(lull_reserve_for_handlers(KIB), why);
    CHECK_REFUSES(lull_reservation_begin(KIB), why);
    CHECK_REFUSES(lull_reservation_end(), why);
    CHECK_FAILS(lull_realloc(&sim, 1), why);
    CHECK_FAILS(lull_step(), why);
    CHECK_FAILS(lull_idle(NULL, NULL), why);
    lull_collect();
    CHECK_ERROR(why);
    lull_free(&sim);
    CHECK_ERROR(why);
}

TEST(every_other_call_before_init_says_so)
{
    struct sim_thread thread;
    sim_make_context(&thread);
    sim_reset();
    check_thread_calls_refuse(LULL_NOT_STARTED);
    CHECK_REFUSES(lull_add_root_range(&sim, 8), LULL_NOT_STARTED);
    CHECK_REFUSES(lull_add_root_slots(&sim, 1), LULL_NOT_STARTED);
    CHECK_REFUSES(lull_thread_attach(&thread.lull), LULL_NOT_STARTED);
    CHECK_FAILS(lull_thread_list(NULL), LULL_NOT_STARTED);
    CHECK_REFUSES(lull_inhibit_collection(), LULL_NOT_STARTED);
    CHECK_FAILS(lull_base(&sim), LULL_NOT_STARTED);
    CHECK_FAILS(lull_size(&sim), LULL_NOT_STARTED);
    lull_request_cycle();
    CHECK_ERROR(LULL_NOT_STARTED);
}

TEST(a_handler_is_refused_what_only_threads_may_do)
{
    AS_HANDLER(check_thread_calls_refuse(LULL_WRONG_CONTEXT));
    CHECK_ERROR(LULL_OK);
}

TEST(the_scheduler_and_the_barrier_may_run_before_init)
{
    void *slot;
    step_until(LULL_MARKING);
    sim_reset();
    lull_thread_switch(&sim.main.lull);
    lull_handler_ran();
    LULL_STORE(slot, &sim);
    CHECK(!lull_thread_current());
    CHECK_EQ(lull_current_phase(), LULL_RESTING);
    CHECK_ERROR(LULL_OK);
}

TEST(shutdown_in_any_phase_leaves_nothing_behind)
{
    size_t used = stats_now().used;
    for (enum lull_phase phase = LULL_RESTING; phase <= LULL_SWEEPING; phase++) {
        struct node *list = make_list(&sim.main.stack[0], 1000);
        step_until(phase);
        sim_restart(NULL);
        CHECK(!is_alive(list));
        CHECK_EQ(stats_now().used, used);
        CHECK_OK(lull_verify(NULL));
    }
}

TEST(init_and_a_first_cycle_touch_little_of_a_huge_pool)
{
    char *ram = sim_ram(512 * MIB);
    sim_reset();
    watch_pages(ram, 512 * MIB);
    CHECK_OK(lull_init(ram, 512 * MIB, NULL));
    keep(lull_alloc(100));
    lull_collect();
    CHECK_LT(pages_touched(), 32);
}

TEST(the_page_size_follows_the_pool_unless_it_is_set)
{
    sim_start(16 * KIB, NULL);
    CHECK_LE(lull_page_size(), KIB);
    sim_start(4 * MIB, NULL);
    CHECK_EQ(lull_page_size(), 4 * KIB);
    sim_restart(&(struct lull_config){.page_size = 64 * KIB});
    CHECK_EQ(lull_page_size(), 64 * KIB);
}

TEST(a_bad_bank_is_refused_and_the_heap_goes_on)
{
    char *ram = sim_ram(64 * KIB);
    CHECK_OK(lull_add_memory(ram + 16 * KIB, 16 * KIB));
    size_t total = stats_now().total;
    CHECK_REFUSES(lull_add_memory(NULL, 16 * KIB), LULL_BAD_RANGE);
    CHECK_REFUSES(lull_add_memory(ram, SIZE_MAX), LULL_BAD_RANGE);
    CHECK_REFUSES(lull_add_memory(ram + 2, 8 * KIB), LULL_MISALIGNED);
    CHECK_REFUSES(lull_add_memory(ram, 200), LULL_BANK_TOO_SMALL);
    CHECK_REFUSES(lull_add_memory(sim.ram, UNIT_RAM), LULL_OVERLAP);
    CHECK_REFUSES(lull_add_memory(ram, 16 * KIB + 8), LULL_OVERLAP);
    CHECK_REFUSES(lull_add_memory(ram + 32 * KIB - 8, 16 * KIB), LULL_OVERLAP);
    CHECK_REFUSES(lull_add_memory(ram + 20 * KIB, 4 * KIB), LULL_OVERLAP);
    CHECK_REFUSES(lull_add_memory(ram, 64 * KIB), LULL_OVERLAP);
    CHECK_EQ(stats_now().total, total);
    CHECK_OK(lull_add_memory(ram, 16 * KIB));
    CHECK_OK(lull_add_memory(ram + 32 * KIB, 16 * KIB));
    fill_heap(&sim.main.stack[0], 100);
    CHECK_OK(lull_verify(NULL));
}

/* The gaps between them fault. */
TEST(banks_far_apart_are_all_used_even_one_added_during_marking)
{
    const size_t sizes[] = {64 * KIB, 4 * KIB, MIB};
    sim_start(sizes[0], NULL);
    char *banks[] = {sim.ram, sim_ram(sizes[1]), sim_ram(sizes[2])};
    CHECK_OK(lull_add_memory(banks[1], sizes[1]));
    struct node *list = make_list(&sim.main.stack[1], 500);
    step_until(LULL_MARKING);
    CHECK_OK(lull_add_memory(banks[2], sizes[2]));
    for (size_t i = 0; i < LULL_COUNT(banks); i++) {
        keep(banks[i] - 1);
        keep(banks[i] + sizes[i]);
    }

    fill_heap(&sim.main.stack[0], 100);
    check_list(list, 500);
    for (size_t i = 0; i < LULL_COUNT(banks); i++) {
        size_t bytes = 0;
        for (void **link = sim.main.stack[0]; link; link = *link)
            bytes += (size_t)((char *)link - banks[i]) < sizes[i] ? lull_size(link) : 0;
        CHECK_LT(sizes[i] / 4, bytes);
    }
    CHECK_OK(lull_verify(NULL));
}

TEST(every_status_has_its_name)
{
    for (lull_status status = LULL_OK; status <= LULL_CANNOT_MASK; status++)
        CHECK(!strncmp(lull_status_name(status), "LULL_", 5));
    CHECK(!strcmp(lull_status_name(LULL_FRAGMENTED), "LULL_FRAGMENTED"));
    CHECK(!strcmp(lull_status_name((lull_status)-1), "unknown status"));
}
