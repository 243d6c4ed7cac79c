/* Banks with a purpose, and any number of them in any order. */
#include "unit.h"
#include <lull/bank.h>
#include <lull/nowait.h>

#define SRAM (64 * KIB)

enum {
    SIZE = 56
};

static char *start_with_closed_sram(bool sram_first)
{
    char *sram = sram_first ? NULL : sim_ram(SRAM);
    sim_start(sram_first ? SRAM : UNIT_RAM, NULL);
    if (sram_first) {
        CHECK_OK(lull_add_memory(sim_ram(UNIT_RAM), UNIT_RAM));
        CHECK_OK(lull_set_bank_use(sram = sim.ram, LULL_BANK_CLOSED));
    } else {
        CHECK_OK(lull_add_bank(sram, SRAM, LULL_BANK_CLOSED));
    }
    return sram;
}

TEST(a_closed_bank_stays_free_for_its_heap_whichever_came_first)
{
    for (int sram_first = 0; sram_first < 2; sram_first++) {
        char *sram = start_with_closed_sram(sram_first);
        struct lull_heap *dma =
            lull_heap_create(&(struct lull_heap_config){.name = "dma", .bank = sram});
        void **roots = make_roots(1000);
        for (size_t i = 0; i < 12000; i++) {
            void *object = roots[i * 7 % 1000] = lull_alloc(SIZE);
            CHECK(object && !is_within(object, sram, SRAM));
            if (i % 1000 == 0) /* garbage, so it must be collected there too */
                CHECK(is_within(lull_heap_alloc_data(dma, 16 * KIB, 0), sram, SRAM));
        }
        fill_heap(&roots[0], SIZE);
        CHECK_ERROR(LULL_NO_MEMORY);
        CHECK(is_within(keep(lull_heap_alloc_data(dma, 40 * KIB, 0)), sram, SRAM));
        CHECK(is_within(lull_alloc_pages(1, 0, sram), sram, SRAM));
        CHECK_OK(lull_verify(NULL));
    }
}

TEST(no_other_route_leads_into_a_closed_bank)
{
    char *sram = start_with_closed_sram(true);
    struct lull_heap *anywhere = lull_heap_create(&(struct lull_heap_config){.name = "any"});
    lull_free_pages(lull_alloc_pages(1, 0, NULL), 1);
    CHECK_OK(lull_free_pages(lull_alloc_pages(1, 0, sram), 1));
    void *blocks[] = {lull_alloc_pages(1, 0, NULL), lull_new(&node_type),
                      lull_alloc_data(20 * KIB),    lull_heap_alloc(anywhere, 1, 0),
                      lull_alloc_uncollectable(1),  lull_alloc_nowait(2 * KIB),
                      lull_alloc_page_nowait(),     lull_heap_alloc(NULL, 1, 64)};
    for (size_t i = 0; i < LULL_COUNT(blocks); i++)
        CHECK(blocks[i] && !is_within(blocks[i], sram, SRAM));
}

TEST(closing_a_bank_keeps_what_is_there_and_ends_its_buffer_and_cache)
{
    struct node *list = make_list(&sim.main.stack[0], 50);
    void *freed_later = lull_alloc(SIZE);
    lull_free(lull_alloc(SIZE));
    lull_free(lull_alloc(SIZE));
    CHECK_OK(lull_add_memory(sim_ram(SRAM), SRAM));
    CHECK_OK(lull_set_bank_use(list, LULL_BANK_CLOSED));
    lull_free(lull_alloc(1));
    lull_free(freed_later);
    CHECK(!is_within(lull_alloc(SIZE), sim.ram, UNIT_RAM));
    CHECK_LT(stats_now().largest_free, SRAM);
    CHECK_FAILS(lull_alloc(SRAM), LULL_TOO_LARGE);
    lull_collect();
    check_list(list, 50);

    CHECK_OK(lull_set_bank_use(list, LULL_BANK_GENERAL));
    CHECK(is_within(lull_alloc(SRAM), sim.ram, UNIT_RAM));
    CHECK_OK(lull_verify(NULL));
}

TEST(a_bad_use_is_refused_by_name)
{
    const enum lull_bank_use unknown = LULL_BANK_CLOSED + 1;
    CHECK_REFUSES(lull_add_bank(sim_ram(SRAM), SRAM, unknown), LULL_BAD_ARGUMENT);
    CHECK_REFUSES(lull_set_bank_use(sim.ram, unknown), LULL_BAD_ARGUMENT);
    CHECK_REFUSES(lull_set_bank_use(&sim, LULL_BANK_SPILL), LULL_NOT_IN_HEAP);
    AS_HANDLER(CHECK_REFUSES(lull_set_bank_use(sim.ram, LULL_BANK_SPILL), LULL_WRONG_CONTEXT));
    CHECK_EQ(stats_now().total, UNIT_RAM);
}

static char *start_with_slow_bank(bool slow_first)
{
    char *fast = slow_first ? sim_ram(SRAM) : NULL;
    sim_start(slow_first ? MIB : SRAM, NULL);
    if (slow_first) {
        CHECK_OK(lull_set_bank_use(sim.ram, LULL_BANK_SPILL));
        CHECK_OK(lull_add_memory(fast, SRAM));
    } else {
        CHECK_OK(lull_add_bank(sim_ram(MIB), MIB, LULL_BANK_SPILL));
    }
    return slow_first ? fast : sim.ram;
}

/* How many of them were put there. */
static size_t churn_in(const char *fast, size_t count, bool idles)
{
    void **roots = make_roots(128);
    size_t near = 0;
    for (size_t i = 0; i < count; i++) {
        CHECK(roots[i % 128] = i % 2 ? lull_alloc(SIZE) : lull_new(&node_type));
        near += is_within(roots[i % 128], fast, SRAM);
        if (idles && i % 64 == 0)
            idle_for(SIZE_MAX);
    }
    CHECK_OK(lull_remove_roots(roots));
    return near;
}

TEST(nothing_spills_while_collecting_helps_with_or_without_idle_time)
{
    for (int way = 0; way < 4; way++) {
        char *fast = start_with_slow_bank(way / 2);
        CHECK_LE(7920, churn_in(fast, 8000, way % 2));
        CHECK_LE(stats_now().counters.cycles, 40);
    }
}

TEST(what_is_too_large_for_the_other_banks_spills_with_no_collection)
{
    char *fast = start_with_slow_bank(false);
    CHECK(!is_within(keep(lull_alloc_data(2 * SRAM)), fast, SRAM));
    CHECK_EQ(stats_now().counters.cycles, 0);
}

TEST(live_data_spills_at_the_cost_of_few_cycles_and_new_objects_return_afterwards)
{
    char *fast = start_with_slow_bank(false);
    struct node *list = make_list(&sim.main.stack[0], 4 * SRAM / sizeof *list);
    CHECK_LE(stats_now().counters.cycles, 8);
    CHECK(!is_within(list, fast, SRAM));
    check_list(list, 4 * SRAM / sizeof *list);
    CHECK_OK(lull_verify(NULL));

    sim.main.stack[0] = NULL;
    lull_collect();
    CHECK_LE(4000 / 10 * 9, churn_in(fast, 4000, false));
}

TEST(a_bank_spills_when_collection_is_held_off)
{
    start_with_slow_bank(false);
    CHECK_OK(lull_inhibit_collection());
    for (size_t i = 0; i < 200; i++)
        CHECK(lull_alloc_data(KIB));
}

enum {
    BANKS = 300,
    BANK_SIZE = 4 * KIB,
    BANK_STEP = 2 * BANK_SIZE
};

/* With a hole after each. Steps of 1 go up, and those of BANKS - 1 go down. */
static char *add_many_banks(size_t step, const struct lull_config *config)
{
    char *ram = sim_ram(BANKS * BANK_STEP);
    sim_start(16 * KIB, config);
    for (size_t i = 0; i < BANKS; i++)
        CHECK_OK(lull_add_memory(ram + i * step % BANKS * BANK_STEP, BANK_SIZE));
    CHECK_EQ(stats_now().total, 16 * KIB + BANKS * BANK_SIZE);
    return ram;
}

TEST(three_hundred_banks_in_any_order_are_all_filled_traced_and_swept)
{
    static const size_t steps[] = {1, BANKS - 1, 77};
    size_t fitted = 0;
    for (size_t order = 0; order < LULL_COUNT(steps); order++) {
        char *ram = add_many_banks(steps[order], NULL);
        size_t count = fill_heap(&sim.main.stack[0], 500);
        CHECK(!fitted || count == fitted);
        fitted = count;
        bool used[BANKS] = {false};
        for (void **link = sim.main.stack[0]; link; link = *link, count--) {
            CHECK_EQ(lull_base((char *)link + 499), link);
            if (is_within(link, ram, BANKS * BANK_STEP))
                used[((char *)link - ram) / BANK_STEP] = true;
        }
        CHECK(!count && is_filled(used, BANKS, true));
        for (size_t i = 0; i < BANKS; i++) {
            CHECK(is_filled(ram + i * BANK_STEP + BANK_SIZE, BANK_SIZE, SIM_JUNK));
            CHECK_REFUSES(lull_add_memory(ram + i * BANK_STEP + KIB, BANK_SIZE), LULL_OVERLAP);
        }
        CHECK_OK(lull_verify(NULL));
        sim.main.stack[0] = NULL;
        lull_collect();
        CHECK_EQ(stats_now().used, 0);
    }
}

TEST(the_barrier_and_idle_cycles_work_across_three_hundred_banks)
{
    promise(BOTH_PROMISES);
    char *ram = add_many_banks(77, &(struct lull_config){.strict = true, .slice_work = 64});
    void **roots = memset(sim_ram(4 * KIB), 0, 4 * KIB);
    CHECK_OK(lull_add_root_slots(roots, BANKS));
    for (size_t i = 0; i < BANKS; i++) {
        LULL_STORE(roots[i], lull_new(&node_type));
        struct node *holder = roots[i];
        CHECK(holder);
        LULL_STORE(holder->other, memset(lull_alloc_data(500), 1, 500));
    }
    CHECK(is_within(roots[BANKS - 1], ram, BANKS * BANK_STEP));

    /* Each swap may hide a white object behind a black one. */
    size_t turn = 0;
    for (int cycle = 0; cycle < 3; cycle++) {
        for (bool more = run_into_cycle(0); more; more = idle_for(4), turn++) {
            CHECK_LT(turn, 10000);
            struct node *one = roots[turn % BANKS];
            struct node *other = roots[turn * 131 % BANKS];
            void *data = one->other;
            LULL_STORE(one->other, other->other);
            LULL_STORE(other->other, data);
        }
        for (size_t i = 0; i < BANKS; i++)
            CHECK(is_alive(((struct node *)roots[i])->other));
    }
    CHECK_LT(100, turn);
    CHECK_OK(lull_verify(NULL));
}

TEST(a_root_range_leaves_out_each_of_many_banks_inside_it)
{
    char *ram = add_many_banks(77, NULL);
    CHECK_OK(lull_add_root_range(ram, BANKS * BANK_STEP));
    size_t used = stats_now().used;
    fill_heap(&sim.main.stack[0], KIB);
    void *last = sim.main.stack[0];
    *(void **)last = sim.main.stack[0] = NULL;
    *(void **)(ram + BANKS / 2 * BANK_STEP - sizeof last) = last;
    lull_collect();
    CHECK_EQ(stats_now().used, used + lull_size(last) + 1);
}

static struct lull_config config_now(void)
{
    struct lull_config config;
    CHECK_OK(lull_get_config(&config));
    return config;
}

TEST(defaults_follow_the_pool_whichever_bank_came_first)
{
    static struct lull_type types[40];
    sim_start(MIB, NULL);
    CHECK_OK(lull_add_memory(sim_ram(16 * KIB), 16 * KIB));
    const struct lull_config large_first = config_now();

    sim_start(16 * KIB, NULL);
    const struct lull_config read_early = config_now();
    CHECK_OK(lull_add_memory(sim_ram(MIB), MIB));
    CHECK_OK(lull_set_config(&read_early));
    CHECK_EQ(config_now().max_types, large_first.max_types);
    CHECK_EQ(config_now().mark_stack_entries, large_first.mark_stack_entries);
    for (size_t i = 0; i < LULL_COUNT(types); i++) {
        types[i] = (struct lull_type){.name = "record", .size = 8 + 8 * i};
        CHECK(lull_new(&types[i]));
    }
    struct node *list = make_list(&sim.main.stack[0], 2000);
    lull_collect();
    check_list(list, 2000);
}

TEST(settings_that_the_program_gave_do_not_follow_the_pool)
{
    sim_start(16 * KIB, &(struct lull_config){.max_types = 8, .mark_stack_entries = 20});
    CHECK_OK(lull_add_memory(sim_ram(MIB), MIB));
    CHECK(config_now().max_types == 8 && config_now().mark_stack_entries == 20);
}
