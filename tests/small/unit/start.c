/* Starting, stopping and settings. */
#include "../../unit/unit.h"

static lull_status start_with(const struct lull_config *config)
{
    char *ram = sim.ram ? sim.ram : sim_ram(4 * KIB);
    sim_reset();
    return lull_init(ram, 4 * KIB, config);
}

TEST(a_bad_pool_is_refused_by_name)
{
    char *ram = sim.ram;
    CHECK_REFUSES(lull_init(ram, UNIT_RAM, NULL), LULL_ALREADY_STARTED);
    sim_reset();
    CHECK_REFUSES(lull_init(NULL, KIB, NULL), LULL_BAD_RANGE);
    CHECK_REFUSES(lull_init(ram, SIZE_MAX, NULL), LULL_BAD_RANGE);
    CHECK_REFUSES(lull_init(ram + 1, KIB, NULL), LULL_MISALIGNED);
    CHECK_REFUSES(lull_init(ram, 0, NULL), LULL_BANK_TOO_SMALL);
    CHECK_REFUSES(lull_init(ram, 100, NULL), LULL_BANK_TOO_SMALL);
}

/* The fullest heap at each offset in a row, and of each length. */
TEST(a_pool_of_any_size_and_place_is_filled_and_never_overstepped)
{
    char *ram = sim_ram(4 * KIB);
    for (size_t offset = 0; offset <= 512; offset += 3 * sizeof(void *)) {
        for (size_t size = 128; size < 1200; size += 13) {
            char *pool = ram + offset;
            sim_reset();
            memset(ram, SIM_JUNK, 4 * KIB);
            if (lull_init(pool, size, NULL) != LULL_OK) {
                CHECK_ERROR(LULL_BANK_TOO_SMALL);
                CHECK_LT(size, 512);
                continue;
            }
            size_t free = stats_now().free;
            CHECK_EQ(fill_heap(&sim.main.stack[0], sizeof(void *)) * GRANULE_SIZE, free);
            CHECK(is_filled(ram, offset, SIM_JUNK) && is_filled(pool + size, KIB, SIM_JUNK));
        }
    }
}

TEST(settings_that_ask_for_short_pauses_are_refused)
{
    CHECK_REFUSES(start_with(&(struct lull_config){.strict = true}), LULL_BAD_CONFIG);
    CHECK_REFUSES(start_with(&(struct lull_config){.slice_work = 256}), LULL_BAD_CONFIG);
    CHECK_REFUSES(start_with(&(struct lull_config){.slice_time = 2}), LULL_BAD_CONFIG);
    CHECK_FAILS(lull_alloc(1), LULL_NOT_STARTED);
}

TEST(the_sizes_of_tables_that_the_plan_lacks_do_not_matter)
{
    CHECK_OK(start_with(NULL));
    size_t free = stats_now().free;
    CHECK_OK(start_with(
        &(struct lull_config){.page_size = 1024, .mark_stack_entries = 64, .max_types = 8}));
    CHECK_EQ(stats_now().free, free);
}

TEST(after_shutdown_every_call_is_refused_and_the_pool_is_not_read)
{
    struct lull_stats stats;
    void *object = lull_alloc(1);
    lull_shutdown();
    watch_pages(sim.ram, UNIT_RAM);
    CHECK_FAILS(lull_alloc(1), LULL_NOT_STARTED);
    CHECK_FAILS(lull_realloc(object, 1), LULL_NOT_STARTED);
    CHECK_FAILS(lull_base(object), LULL_NOT_STARTED);
    CHECK_FAILS(lull_size(object), LULL_NOT_STARTED);
    CHECK_FAILS(lull_idle(NULL, NULL), LULL_NOT_STARTED);
    CHECK_REFUSES(lull_get_stats(&stats), LULL_NOT_STARTED);
    CHECK_REFUSES(lull_add_root_range(&object, sizeof object), LULL_NOT_STARTED);
    CHECK_REFUSES(lull_remove_roots(&object), LULL_NOT_STARTED);
    CHECK_REFUSES(lull_thread_attach(&sim.main.lull), LULL_NOT_STARTED);
    CHECK_REFUSES(lull_thread_detach(&sim.main.lull), LULL_NOT_STARTED);
    lull_free(object);
    CHECK_ERROR(LULL_NOT_STARTED);
    AS_HANDLER(lull_free(object), CHECK_ERROR(LULL_NOT_STARTED));
    lull_collect();
    CHECK_ERROR(LULL_NOT_STARTED);
    lull_thread_switch(&sim.main.lull);
    CHECK(!lull_thread_current());
    CHECK_EQ(pages_touched(), 0);
}

TEST(the_statistics_add_up)
{
    struct lull_stats stats;
    memset(&stats, SIM_JUNK, sizeof stats);
    CHECK_OK(lull_get_stats(&stats));
    CHECK(stats.phase == LULL_RESTING && is_filled(&stats.counters, sizeof stats.counters, 0));
    CHECK_EQ(stats.total, UNIT_RAM);
    CHECK_EQ(stats.overhead + stats.free, UNIT_RAM);
    size_t free = stats.free;

    lull_alloc(3 * GRANULE_SIZE);
    keep(lull_alloc_data(0));
    CHECK_EQ(stats_now().used, 5 * GRANULE_SIZE);
    lull_collect();
    stats = stats_now();
    CHECK_EQ(stats.used, GRANULE_SIZE);
    CHECK_EQ(stats.free, free - GRANULE_SIZE);
    CHECK_EQ(stats.largest_free, free - 5 * GRANULE_SIZE - 1);
    CHECK_EQ(stats.counters.cycles, 1);
    CHECK_REFUSES(lull_get_stats(NULL), LULL_BAD_ARGUMENT);
}
