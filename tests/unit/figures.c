/* Each figure that Lull reports can be acted on. */
#include "screen.h"
#include <lull/bank.h>
#include <lull/inline.h>
#include <lull/nowait.h>

TEST(a_request_for_the_largest_free_block_succeeds_until_nothing_is_left)
{
    for (int no_spare_byte = 0; no_spare_byte < 2; no_spare_byte++) {
        sim_start(64 * KIB, &(struct lull_config){.no_spare_byte = no_spare_byte});
        CHECK_OK(lull_add_memory(sim_ram(32 * KIB), 32 * KIB));
        CHECK_OK(lull_add_bank(sim_ram(48 * KIB), 48 * KIB, LULL_BANK_SPILL));
        CHECK_OK(lull_add_bank(sim_ram(UNIT_RAM), UNIT_RAM, LULL_BANK_CLOSED));
        void **objects = make_roots(100);
        for (size_t i = 0; i < 100; i++)
            objects[i] = lull_alloc(1 + i * 37 % 1500);
        for (size_t i = 0; i < 100; i += 2)
            lull_free(objects[i]);
        CHECK_OK(lull_inhibit_collection());
        size_t requests = 0;
        for (size_t size; (size = stats_now().largest_free); requests++)
            CHECK(lull_alloc_data(size));
        CHECK_LT(30, requests);
    }
}

static char *add_bank_for(enum lull_bank_use use)
{
    char *ram = sim_ram(64 * KIB);
    CHECK_OK(lull_add_bank(ram, 64 * KIB, use));
    return ram;
}

TEST(full_and_fragmented_are_each_true_over_all_banks_that_may_serve)
{
    for (enum lull_bank_use use = LULL_BANK_GENERAL; use <= LULL_BANK_SPILL; use++) {
        sim_start(64 * KIB, NULL);
        add_bank_for(use);
        add_bank_for(LULL_BANK_CLOSED);
        keep(lull_alloc_data(36 * KIB));
        keep(lull_alloc_data(36 * KIB));
        CHECK_FAILS(lull_alloc_data(36 * KIB), LULL_FRAGMENTED);
        CHECK_FAILS(lull_alloc_data(56 * KIB), LULL_NO_MEMORY);
        CHECK_FAILS(lull_alloc_data(64 * KIB), LULL_TOO_LARGE);
    }
}

TEST(a_heap_that_names_a_bank_is_told_about_that_bank_alone)
{
    struct lull_heap *heap = lull_heap_create(
        &(struct lull_heap_config){.name = "dma", .bank = add_bank_for(LULL_BANK_CLOSED)});
    keep(lull_heap_alloc_data(heap, 36 * KIB, 0));
    CHECK_FAILS(lull_heap_alloc_data(heap, 36 * KIB, 0), LULL_NO_MEMORY);
    CHECK_FAILS(lull_heap_alloc_data(heap, 64 * KIB, 0), LULL_TOO_LARGE);
}

static void check_peak(size_t used)
{
    struct lull_stats stats = stats_now();
    CHECK(used <= stats.peak_used && stats.peak_used <= used + 4 * KIB);
    CHECK_EQ(stats.peak_used + stats.least_free, stats.used + stats.free);
}

TEST(the_peak_is_kept_although_nobody_looked_at_the_time)
{
    check_peak(0);
    lull_free(lull_alloc_data(30 * KIB));
    check_peak(30 * KIB);
    CHECK_OK(lull_free_pages(lull_alloc_pages(40 * KIB / lull_page_size(), 0, NULL), 10));
    check_peak(40 * KIB);
    void *grown = lull_alloc_data(10 * KIB);
    CHECK_OK(lull_resize(grown, 50 * KIB));
    lull_free(grown);
    check_peak(50 * KIB);
    for (size_t i = 0; i < 60 * KIB / 64; i++)
        lull_alloc(63);
    lull_collect();
    check_peak(60 * KIB);

    struct lull_stats stats = stats_now();
    CHECK_OK(lull_print_stats(blank_screen(), NULL));
    CHECK_SHOWS("at the peak  %zu used, %zu free\n", stats.peak_used, stats.least_free);
    sim_restart(NULL);
    check_peak(0);
}

TEST(the_least_free_is_what_the_peak_would_leave_of_the_banks_that_there_are)
{
    lull_free(lull_alloc_data(200 * KIB));
    char *ram = add_bank_for(LULL_BANK_GENERAL);
    check_peak(200 * KIB);
    CHECK_OK(lull_remove_memory(ram));
    check_peak(200 * KIB);
}

static struct lull_stats allocate_by_every_route(bool no_spare_byte)
{
    sim_restart(&(struct lull_config){.no_spare_byte = no_spare_byte, .page_size = 4 * KIB});
    CHECK(lull_heap_alloc_data(NULL, 4 * KIB, 4 * KIB));
    for (size_t size = 0; size <= 20 * GRANULE_SIZE; size += GRANULE_SIZE / 2) {
        lull_free(lull_alloc(size));
        CHECK(lull_alloc(size) && lull_alloc_data(size) && lull_alloc_inline(size));
        CHECK(lull_heap_alloc(NULL, size, 64) && lull_alloc_uncollectable(size));
        CHECK(lull_alloc_nowait(size) && lull_new(&node_type));
    }
    return stats_now();
}

TEST(the_spare_figure_is_what_no_spare_byte_saves)
{
    struct lull_stats with = allocate_by_every_route(false);
    struct lull_stats without = allocate_by_every_route(true);
    CHECK(with.spare && !without.spare);
    CHECK_EQ(with.spare, with.counters.allocated - without.counters.allocated);
}

TEST(the_reports_show_what_spare_bytes_cost_if_anything)
{
    fill_heap(&sim.main.stack[0], 3 * GRANULE_SIZE);
    CHECK_OK(lull_print_stats(blank_screen(), NULL));
    CHECK_SHOWS("spare bytes  took 25%% of all that was allocated; see no_spare_byte\n");
    lull_print_out_of_memory(blank_screen(), 1, LULL_NO_MEMORY);
    CHECK_SHOWS("spare bytes  took 25%%");

    sim_restart(NULL);
    lull_alloc(GRANULE_SIZE - 1);
    CHECK_OK(lull_print_stats(blank_screen(), NULL));
    CHECK(!strstr(screen, "spare"));
}
