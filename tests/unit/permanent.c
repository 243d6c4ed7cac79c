/* The permanent set. */
#include "unit.h"

TEST(sealing_keeps_what_was_reachable_for_good)
{
    struct node *list = make_list(&sim.main.stack[0], 100);
    void *garbage = lull_alloc(1);
    CHECK_OK(lull_seal());
    CHECK(!is_alive(garbage));
    sim.main.stack[0] = NULL;
    void *later = lull_alloc(1);
    CHECK(lull_is_permanent(&list->value) && !lull_is_permanent(later) && !lull_is_permanent(&sim));
    lull_collect();
    check_list(list, 100);
    CHECK(!is_alive(later));
    lull_free(list);
    CHECK_ERROR(LULL_PERMANENT);
    CHECK_FAILS(lull_realloc(list, 2 * sizeof *list), LULL_PERMANENT);
    CHECK_OK(lull_verify(NULL));
}

TEST(what_a_permanent_object_is_given_lives_until_it_is_dropped)
{
    struct node *typed = keep(lull_new(&node_type));
    keep(lull_alloc_data(8 * KIB)); /* so that they are in different rows */
    void **plain = keep(lull_alloc(8 * KIB));
    CHECK_OK(lull_seal());
    memset(sim.main.stack, 0, sizeof sim.main.stack);
    void *children[] = {lull_alloc(1), lull_alloc(1)};
    LULL_STORE(typed->other, children[0]);
    plain[900] = children[1];
    for (int i = 0; i < 3; i++)
        lull_collect();
    CHECK(is_alive(children[0]) && is_alive(children[1]));
    LULL_STORE(typed->other, NULL);
    plain[900] = NULL;
    lull_collect();
    CHECK(!is_alive(children[0]) && !is_alive(children[1]));
}

/* Each sealing narrows, from both ends, the range in which the barrier ignores stores. */
TEST(the_barrier_sees_permanent_objects_at_both_ends_of_a_bank)
{
    sim_start(4096 * KIB, NULL);
    for (size_t round = 0; round < 3; round++) {
        void **large = keep(lull_new_array(&lull_ref_type, 256 * KIB / sizeof(void *)));
        struct node *small = make_list(&sim.main.stack[0], 5000);
        CHECK_OK(lull_seal());
        void *children[] = {lull_alloc(1), lull_alloc(1)};
        LULL_STORE(large[255 * KIB / sizeof(void *)], children[0]);
        LULL_STORE(small->other, children[1]);
        lull_collect();
        lull_collect();
        CHECK(is_alive(children[0]));
        CHECK(is_alive(children[1]));
    }
}

static size_t work_of_a_cycle(void)
{
    lull_collect();
    size_t before = work_done();
    lull_collect();
    return work_done() - before;
}

TEST(a_cycle_skips_the_typed_objects_in_the_set)
{
    promise(BOTH_PROMISES);
    sim_start(4 * MIB, NULL);
    make_list(&sim.main.stack[0], 50000);
    size_t unsealed = work_of_a_cycle();
    CHECK_OK(lull_seal());
    CHECK_LT(work_of_a_cycle(), unsealed / 100);
}

TEST(sealing_again_adds_to_the_set)
{
    struct node *first = make_list(&sim.main.stack[0], 1000);
    CHECK_OK(lull_seal());
    CHECK_OK(lull_add_memory(sim_ram(UNIT_RAM), UNIT_RAM));
    struct node *second = make_list(&sim.main.stack[0], 10000);
    CHECK_OK(lull_seal());
    sim.main.stack[0] = NULL;
    lull_collect();
    check_list(first, 1000);
    check_list(second, 10000);
}

TEST(sealing_without_room_seals_nothing_and_says_why)
{
    fill_heap(&sim.main.stack[0], GRANULE_SIZE - 1);
    CHECK_REFUSES(lull_seal(), LULL_NO_MEMORY);
    CHECK(!lull_is_permanent(sim.main.stack[0]));
    sim.main.stack[0] = NULL;
    CHECK_OK(lull_seal());
}

static void seal_once(void)
{
    sim.released = NULL;
    CHECK_OK(lull_seal());
}

/* The sweep skips rows that the set fills, so a hole there would never be swept. */
TEST(an_object_that_is_sealed_while_it_shrinks_keeps_its_memory)
{
    char *object = keep(lull_alloc_data(16 * KIB));
    sim.released = seal_once;
    CHECK_EQ(lull_realloc(object, 1), object);
    CHECK(lull_is_permanent(object));

    size_t used = stats_now().used;
    for (size_t i = 0; i < 64; i++)
        CHECK(lull_alloc_data(KIB));
    lull_collect();
    CHECK_LE(stats_now().used, used);
}
