/* Allocating, resizing, freeing and running out. */
#include "../../unit/unit.h"
#include <lull/inline.h>

TEST(plain_objects_are_aligned_zeroed_and_have_a_spare_byte)
{
    for (size_t size = 0; size < 2 * KIB; size += 1 + size / 16) {
        char *object = size % 2 ? lull_alloc(size) : lull_alloc_inline(size);
        CHECK_EQ((uintptr_t)object % GRANULE_SIZE, 0);
        CHECK_LT(lull_size(object) - size, GRANULE_SIZE);
        CHECK(is_filled(object, lull_size(object) + 1, 0));
        CHECK_EQ(lull_base(object + size), object);
        memset(object, 0xFF, lull_size(object) + 1);
        lull_free(object);
    }
}

TEST(without_the_spare_byte_an_object_fills_its_granules)
{
    sim_restart(&(struct lull_config){.no_spare_byte = true});
    char *object = lull_alloc(GRANULE_SIZE);
    CHECK_EQ(lull_size(object), GRANULE_SIZE);
    CHECK(!lull_base(object + GRANULE_SIZE));
    CHECK_EQ(lull_size(lull_alloc(0)), GRANULE_SIZE);
    CHECK_EQ(lull_size(lull_alloc(GRANULE_SIZE + 1)), 2 * GRANULE_SIZE);
}

TEST(sizes_that_overflow_or_exceed_the_pool_are_too_large)
{
    for (unsigned spare = 0; spare < 2; spare++) {
        sim_restart(&(struct lull_config){.no_spare_byte = !spare});
        for (size_t less = 0; less < 4 * GRANULE_SIZE; less++)
            CHECK_FAILS(lull_alloc(SIZE_MAX - less), LULL_TOO_LARGE);
        size_t most = stats_now().free - spare;
        CHECK_FAILS(lull_alloc_data(most + 1), LULL_TOO_LARGE);
        CHECK_EQ(stats_now().counters.cycles, 0);
        CHECK_EQ(lull_size(lull_alloc_data(most)), most);
    }
}

TEST(every_byte_of_a_long_object_leads_to_it_and_none_once_it_is_freed)
{
    char *before = lull_alloc(1);
    char *object = keep(lull_alloc(5 * KIB));
    char *after = keep(lull_alloc(1));
    lull_collect(); /* which uses the links of the rows at both ends */
    for (size_t i = 0; i <= 5 * KIB; i++)
        CHECK_EQ(lull_base(object + i), object);
    lull_free(object);
    for (const char *at = before; at < after; at++)
        CHECK(!lull_base(at) && !lull_size(at));
    CHECK_ERROR(LULL_OK);
}

static void check_not_freed(void *address, lull_status why)
{
    lull_free(address);
    CHECK_ERROR(why);
    CHECK_FAILS(lull_realloc(address, 1), why);
}

TEST(a_bad_free_is_refused_by_name)
{
    char *object = lull_alloc(3 * GRANULE_SIZE);
    check_not_freed(object + 1, LULL_INTERIOR_POINTER);
    check_not_freed(object + GRANULE_SIZE, LULL_INTERIOR_POINTER);
    check_not_freed(&sim, LULL_NOT_IN_HEAP);
    check_not_freed(sim.ram, LULL_NOT_IN_HEAP);
    check_not_freed(sim.ram + UNIT_RAM, LULL_NOT_IN_HEAP);
    CHECK(is_alive(object));
    lull_free(NULL);
    lull_free(object);
    CHECK_ERROR(LULL_OK);
    check_not_freed(object, LULL_NOT_ALLOCATED);
    CHECK_EQ(stats_now().used, 0);
}

TEST(freed_neighbours_are_used_again_as_one_without_a_collection)
{
    void *first = lull_alloc(100);
    void *second = lull_alloc(100);
    CHECK(lull_alloc_data(stats_now().free - 1));
    lull_free(first);
    lull_free(second);
    CHECK_EQ(lull_alloc(200), first);
    CHECK_EQ(stats_now().counters.cycles, 0);
}

TEST(realloc_shrinks_in_place_and_a_later_growth_finds_zeros)
{
    char *object = keep(lull_realloc(NULL, KIB));
    memset(object, 1, KIB);
    CHECK_EQ(lull_realloc(object, 3), object);
    CHECK_EQ(stats_now().used, GRANULE_SIZE);
    CHECK_EQ(lull_realloc(object, 5), object);
    char *grown = lull_realloc(object, 2 * KIB);
    CHECK(is_filled(grown, 3, 1) && is_filled(grown + 3, 2 * KIB - 3, 0));
    CHECK_EQ(stats_now().used, 2 * KIB + GRANULE_SIZE);
}

TEST(realloc_keeps_the_kind)
{
    void **plain = keep(lull_realloc(lull_alloc(1), 100));
    void **data = keep(lull_realloc(lull_alloc_data(1), 100));
    plain[9] = lull_alloc(1);
    data[9] = lull_alloc(1);
    lull_collect();
    CHECK(is_alive(plain[9]) && !is_alive(data[9]));
}

TEST(a_failed_realloc_leaves_the_object_as_it_was)
{
    char *object = keep(lull_alloc_data(UNIT_RAM / 2));
    memset(object, 1, UNIT_RAM / 2);
    keep(lull_alloc(1));
    CHECK_FAILS(lull_realloc(object, UNIT_RAM / 2 + KIB), LULL_NO_MEMORY);
    CHECK_FAILS(lull_realloc(object, SIZE_MAX), LULL_TOO_LARGE);
    CHECK(is_alive(object) && is_filled(object, UNIT_RAM / 2, 1));
}

TEST(a_refusal_says_whether_memory_is_full_or_in_pieces)
{
    void *first = lull_alloc(0);
    keep(lull_alloc(0));
    void *third = lull_alloc(0);
    keep(lull_alloc_data(stats_now().free - 1));
    CHECK_FAILS(lull_alloc(2 * GRANULE_SIZE), LULL_NO_MEMORY);
    CHECK_FAILS(lull_alloc(GRANULE_SIZE), LULL_FRAGMENTED);
    CHECK(!is_alive(first) && !is_alive(third));
}

static size_t pleas;

/* Helps only when it is asked for the second time. */
static bool plead(size_t size, lull_status why, void *arg)
{
    sim_check_at_rest();
    CHECK(size >= KIB && size <= KIB + GRANULE_SIZE && arg == &pleas);
    CHECK_STATUS(why, LULL_NO_MEMORY);
    if (++pleas == 2)
        sim.main.stack[0] = NULL;
    return pleas <= 2;
}

TEST(the_out_of_memory_callback_is_asked_until_it_helps_or_gives_up)
{
    sim_restart(&(struct lull_config){.out_of_memory = plead, .out_of_memory_arg = &pleas});
    sim.main.stack[0] = lull_alloc_data(stats_now().free - 1);
    keep(lull_alloc(KIB));
    CHECK_EQ(pleas, 2);
    CHECK_ERROR(LULL_OK);

    keep(lull_alloc_data(stats_now().free - 1));
    CHECK_FAILS(lull_alloc(KIB), LULL_NO_MEMORY);
    CHECK_FAILS(lull_alloc(SIZE_MAX), LULL_TOO_LARGE); /* it has no size to be told */
    CHECK_EQ(pleas, 3);
}

TEST(a_handler_may_look_an_object_up_and_nothing_more)
{
    char *object = lull_alloc(1);
    AS_HANDLER({
        CHECK_EQ(lull_base(object + 1), object);
        CHECK_EQ(lull_size(object), GRANULE_SIZE - 1);
        CHECK_FAILS(lull_alloc(1), LULL_WRONG_CONTEXT);
        check_not_freed(object, LULL_WRONG_CONTEXT);
        CHECK_FAILS(lull_idle(NULL, NULL), LULL_WRONG_CONTEXT);
        CHECK_REFUSES(lull_remove_roots(object), LULL_WRONG_CONTEXT);
        lull_collect();
    });
    CHECK_ERROR(LULL_OK); /* a handler's errors are its own */
    AS_HANDLER(CHECK_ERROR(LULL_WRONG_CONTEXT));
    CHECK(is_alive(object));
    CHECK_PANICS(AS_HANDLER(lull_add_root_range(object, 1)), "lull_add_root_range");
}
