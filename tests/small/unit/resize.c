/* Resizing in place, and the figures that a program sizes its heap by. */
#include "../../unit/unit.h"

TEST(an_object_grows_into_a_free_neighbour_and_is_traced_there)
{
    char *object = keep(memset(lull_alloc(100), 7, 100));
    lull_free(memset(lull_alloc_data(10 * KIB), 0xFF, 10 * KIB));
    CHECK_OK(lull_resize(object, 5 * KIB));
    CHECK_EQ(lull_realloc(object, 10 * KIB), object);
    CHECK(is_filled(object, 100, 7) && is_filled(object + 100, 10 * KIB - 100, 0));
    CHECK_EQ(lull_base(object + 9 * KIB), object);
    void *child = *(void **)(object + 9 * KIB) = lull_alloc(1);
    lull_collect();
    CHECK(is_alive(child));
    CHECK_EQ(stats_now().used, 10 * KIB + 2 * GRANULE_SIZE);
}

TEST(resize_fails_rather_than_move_or_collect)
{
    char *object = keep(lull_alloc_data(100));
    char *garbage = lull_alloc(1);
    CHECK_REFUSES(lull_resize(object, 200), LULL_IN_USE);
    CHECK_REFUSES(lull_resize(garbage, UNIT_RAM), LULL_IN_USE);
    CHECK(lull_resize(garbage, SIZE_MAX) != LULL_OK);
    CHECK_REFUSES(lull_resize(object + GRANULE_SIZE, 1), LULL_INTERIOR_POINTER);
    CHECK(is_alive(garbage) && lull_size(object) < 200);
}

TEST(a_lone_buffer_grows_by_small_steps_to_all_of_the_heap)
{
    sim_start(16 * KIB, NULL);
    size_t most = stats_now().largest_free;
    char *buffer = keep(lull_alloc_data(1));
    for (size_t size = most % 100; size <= most; size += 100)
        CHECK_EQ(lull_realloc(buffer, size), buffer);
    CHECK_EQ(stats_now().free, 0);
}

TEST(a_request_for_the_largest_free_block_succeeds_until_nothing_is_left)
{
    for (int no_spare_byte = 0; no_spare_byte < 2; no_spare_byte++) {
        sim_start(16 * KIB, &(struct lull_config){.no_spare_byte = no_spare_byte});
        void *holes[10];
        for (size_t i = 0; i < LULL_COUNT(holes); i++) {
            holes[i] = lull_alloc(1 + 50 * i);
            keep(lull_alloc(1));
        }
        for (size_t i = 0; i < LULL_COUNT(holes); i++)
            lull_free(holes[i]);
        for (size_t size; (size = stats_now().largest_free);)
            keep(lull_alloc_data(size));
        CHECK_EQ(stats_now().free, 0);
    }
}

TEST(the_peak_is_kept_although_nobody_looked_at_the_time)
{
    const size_t free = stats_now().free;
    CHECK(!stats_now().peak_used && stats_now().least_free == free);
    void *grown = lull_alloc_data(KIB);
    CHECK_OK(lull_resize(grown, 30 * KIB - 1));
    lull_free(grown);
    lull_alloc(KIB);
    CHECK_EQ(stats_now().peak_used, 30 * KIB);
    CHECK_EQ(stats_now().least_free, free - 30 * KIB);
}
