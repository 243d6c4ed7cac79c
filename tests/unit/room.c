/* Keeping room for large objects: where blocks are put, and what false pointers may pin. */
#include "screen.h"

static size_t below(size_t limit)
{
    static uint32_t state = 1;
    state = state * 1664525 + 1013904223;
    return (state >> 8) % limit;
}

TEST(small_survivors_made_between_large_blocks_do_not_divide_their_room)
{
    void **large = make_roots(20);
    for (size_t i = 0; i < 20; i++) {
        large[i] = lull_alloc_data(10 * KIB);
        keep(lull_alloc(100));
    }
    memset(large, 0, 20 * sizeof *large);
    CHECK(lull_alloc_data(220 * KIB));
}

TEST(holes_are_used_before_fresh_memory)
{
    void **objects = make_roots(200);
    for (size_t i = 0; i < 200; i++)
        objects[i] = lull_alloc(100);
    for (size_t i = 0; i < 200; i += 2)
        objects[i] = NULL;
    lull_collect();
    size_t longest = stats_now().largest_free;
    for (size_t i = 0; i < 200 - 2; i += 2)
        objects[i] = lull_alloc(100);
    CHECK_EQ(stats_now().largest_free, longest);
}

TEST(survivors_among_garbage_leave_a_long_run_with_or_without_idle_time)
{
    for (int idles = 0; idles < 2; idles++) {
        sim_start(64 * KIB, NULL);
        for (size_t i = 0; i < 400; i++) {
            for (int j = 0; j < 9; j++)
                CHECK(lull_alloc(24 + below(64)));
            void **survivor = lull_alloc(24);
            *survivor = sim.main.stack[0];
            sim.main.stack[0] = survivor;
            if (idles)
                idle_for(SIZE_MAX);
        }
        CHECK(lull_alloc_data(8 * KIB));
    }
}

/* Numbers that point here and there into the lower half of the RAM. */
static void **make_false_pointers(void)
{
    sim_start(2 * MIB, NULL);
    void **numbers = make_roots(16);
    for (size_t i = 0; i < 16; i++)
        numbers[i] = sim.ram + (i + 1) * 64 * KIB + 3;
    return numbers;
}

static void check_frames_come_and_go(size_t size)
{
    size_t used = stats_now().used;
    for (int frame = 0; frame < 40; frame++)
        CHECK(sim.main.stack[0] = lull_alloc_data(size));
    sim.main.stack[0] = NULL;
    lull_collect();
    CHECK_EQ(stats_now().used, used);
}

TEST(large_objects_keep_away_from_false_pointers_from_the_first_one_on)
{
    make_false_pointers();
    check_frames_come_and_go(150 * KIB);
}

TEST(a_cycle_notes_false_pointers_in_objects_and_forgets_those_that_are_gone)
{
    sim_start(2 * MIB, NULL);
    char *usual_place = lull_alloc_data(150 * KIB);
    char **numbers = keep(lull_alloc(sizeof *numbers));
    lull_free(usual_place);
    *numbers = usual_place + 100 * KIB;
    lull_collect();
    CHECK(!is_within(*numbers, lull_alloc_data(150 * KIB), 150 * KIB));
    *numbers = NULL;
    lull_collect();
    lull_collect();
    CHECK_EQ(lull_alloc_data(150 * KIB), usual_place);
}

TEST(false_pointers_make_no_request_fail)
{
    make_false_pointers();
    lull_collect();
    CHECK(lull_alloc_data(stats_now().free - 64 * KIB));
}

TEST(numbers_that_are_excluded_from_the_roots_pin_nothing)
{
    void **numbers = make_false_pointers();
    CHECK_OK(lull_exclude_roots(numbers, 16 * sizeof *numbers));
    check_frames_come_and_go(800 * KIB);
}

TEST(an_exclusion_leaves_out_just_the_words_that_lie_wholly_inside_it)
{
    static void *range[12];
    static const char kept[] = "111000110001";
    CHECK_OK(lull_exclude_roots((char *)&range[2] + 1, 5 * sizeof *range - 2));
    CHECK_OK(lull_add_root_range(range, sizeof range));
    CHECK_OK(lull_exclude_roots(&range[8], 2 * sizeof *range));
    CHECK_OK(lull_exclude_roots(&range[9], 2 * sizeof *range));
    CHECK_OK(lull_exclude_roots(&range[11], 0));
    for (size_t i = 0; i < 12; i++)
        range[i] = lull_alloc(1);
    lull_collect();
    for (size_t i = 0; i < 12; i++)
        CHECK_EQ(is_alive(range[i]), kept[i] == '1');
}

TEST(an_excluded_buffer_is_never_read_and_root_slots_are_not_excluded)
{
    static void *slot;
    char *buffer = sim_ram(MIB);
    CHECK_OK(lull_add_root_range(buffer, MIB));
    CHECK_OK(lull_add_root_slots(&slot, 1));
    CHECK_OK(lull_exclude_roots(buffer, MIB));
    CHECK_OK(lull_exclude_roots(&slot, sizeof slot));
    LULL_STORE(slot, lull_alloc(1));
    watch_pages(buffer, MIB);
    lull_collect();
    CHECK_OK(lull_print_why(blank_screen(), slot));
    CHECK_EQ(pages_touched(), 0);
    CHECK(is_alive(slot));
}

TEST(a_bad_exclusion_is_refused_by_name)
{
    CHECK_REFUSES(lull_exclude_roots(NULL, 8), LULL_BAD_RANGE);
    CHECK_REFUSES(lull_exclude_roots(&sim, SIZE_MAX), LULL_BAD_RANGE);
    AS_HANDLER(CHECK_REFUSES(lull_exclude_roots(&sim, 8), LULL_WRONG_CONTEXT));
}
