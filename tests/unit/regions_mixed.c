/* Regions: mixed collections, remembered sets and compaction. */
#include "regions.h"
#include <lull/keep.h>

/* Leaves every `step`th node of a list, and returns how many that is. */
static size_t thin_out(struct node *list, size_t step)
{
    size_t count = 0;
    for (struct node *node = list; node; node = node->next) {
        struct node *next = node;
        for (size_t i = 0; next && i < step; i++)
            next = next->next;
        LULL_STORE(node->next, next);
        node->value = count++;
    }
    return count;
}

static size_t collect_while_mixed(void)
{
    size_t first = region_stats().counters.mixed_collections;
    size_t before;
    do {
        before = region_stats().counters.mixed_collections;
        size_t work = work_done();
        CHECK_OK(lull_collect_young());
        CHECK(before == first || work_done() - work <= 8192 + 8192 / 2);
    } while (region_stats().counters.mixed_collections != before);
    return before - first;
}

TEST(mixed_collections_take_the_emptiest_old_regions_first_and_leave_full_ones)
{
    start_regions(4 * MIB, NULL);
    for (size_t slot = 0; slot < 3; slot++) {
        hold_list(slot, &mover_type, 10000);
        make_old(slot);
    }
    size_t sparse = thin_out(held[0], 32);
    size_t half = thin_out(held[1], 3);
    struct node *middle[3];
    for (size_t slot = 0; slot < 3; slot++) {
        for (middle[slot] = held[slot]; middle[slot]->value < (slot ? 2000 : 150);)
            middle[slot] = middle[slot]->next;
        LULL_STORE(held[3 + slot], middle[slot]);
    }
    lull_collect();
    size_t old = region_stats().regions[LULL_ROLE_OLD];
    while (held[3] == middle[0]) {
        size_t mixed = region_stats().counters.mixed_collections;
        CHECK_OK(lull_collect_young());
        CHECK_EQ(region_stats().counters.mixed_collections, mixed + 1);
        CHECK_EQ(held[4], middle[1]);
    }
    collect_while_mixed();
    CHECK_EQ(held[5], middle[2]);
    CHECK_LT(region_stats().regions[LULL_ROLE_OLD], old * 2 / 3);
    check_list(held[0], sparse);
    check_list(held[1], half);
    check_list(held[2], 10000);
    CHECK_OK(lull_verify(NULL));
}

TEST(the_candidates_are_spread_over_the_set_number_of_mixed_collections)
{
    for (unsigned count = 2; count <= 8; count *= 4) {
        start_regions(4 * MIB, &(struct lull_region_config){.mixed_collections = count,
                                                            .pause_work = 1 << 20});
        hold_list(0, &mover_type, 512 * KIB / (2 * GRANULE_SIZE));
        make_old(0);
        thin_out(held[0], 64);
        lull_collect();
        size_t mixed = 0;
        for (size_t i = 0; i < 20; i++, mixed = region_stats().counters.mixed_collections)
            CHECK_OK(lull_collect_young());
        CHECK(mixed <= count && mixed + 1 >= count);
    }
}

TEST(a_remembered_set_that_overflows_becomes_coarse_and_loses_nothing)
{
    start_regions(MIB, NULL);
    push_node(0, &mover_type, 7);
    make_old(0);
    void **array = keep(lull_new_array(&lull_ref_type, 40000));
    for (size_t i = 0; i < 40000; i += 333)
        LULL_STORE(array[i], held[0]);
    CHECK(!idle_for(100000));
    CHECK(region_of(held[0]).coarse && region_stats().counters.coarsened == 1);

    void *before = held[0];
    CHECK_OK(lull_set_region_config(&(struct lull_region_config){.stress = true}));
    CHECK_OK(lull_collect_young());
    CHECK(held[0] != before);
    for (size_t i = 0; i < 40000; i += 333)
        CHECK_EQ(array[i], held[0]);
}

/* Fills the heap, and leaves one node on each page. */
static size_t fragment(const struct lull_type *type)
{
    struct node *node;
    while ((node = lull_new(type))) {
        LULL_STORE(node->next, held[0]);
        LULL_STORE(held[0], node);
    }
    CHECK(lull_take_error() != LULL_OK);
    static bool taken[MIB / 256];
    memset(taken, 0, sizeof taken);
    size_t count = 0;
    void **link = &held[0];
    for (node = held[0]; node; node = node->next) {
        bool *page = &taken[(size_t)((char *)node - sim.ram) / lull_page_size()];
        if (!*page) {
            *page = true;
            node->value = count++;
            LULL_STORE(*link, node);
            link = (void **)&node->next;
        }
    }
    LULL_STORE(*link, NULL);
    return count;
}

TEST(compaction_finds_a_quarter_of_the_heap_with_a_survivor_on_every_page_and_some_pinned)
{
    for (size_t size = 64 * KIB; size <= MIB; size *= 16) {
        start_regions(size, NULL);
        struct node *pinned[2] = {push_node(1, &mover_type, 0)};
        CHECK_OK(lull_pin(pinned[0])); /* so that its tables are made while there is room */
        CHECK_OK(lull_unpin(pinned[0]));
        LULL_STORE(held[1], NULL);
        size_t count = fragment(&mover_type);
        struct node *node = held[0];
        for (size_t i = 0; i < count; i++, node = node->next) {
            if (i == count / 8 || i == count / 2)
                pinned[i == count / 2] = node;
        }
        CHECK(pinned[0] && pinned[1]);
        for (size_t i = 0; i < 2; i++)
            CHECK_OK(lull_pin(keep(pinned[i])));
        memset(sim.main.stack, 0, sizeof sim.main.stack);

        CHECK(keep(lull_alloc_data(size / 4)));
        CHECK(region_stats().counters.compactions);
        CHECK(is_alive(pinned[0]) && pinned[0]->value == count / 8);
        CHECK(is_alive(pinned[1]) && pinned[1]->value == count / 2);
        check_list(held[0], count);
        CHECK_OK(lull_verify(NULL));
    }
}

TEST(fixed_survivors_on_every_page_still_fragment_the_heap_but_their_holes_are_used)
{
    start_regions(256 * KIB, NULL);
    size_t count = fragment(&node_type);
    CHECK_FAILS(lull_alloc_data(64 * KIB), LULL_FRAGMENTED);
    size_t cycles = stats_now().counters.cycles;
    for (size_t i = 0; i < 128; i++) {
        CHECK_OK(lull_collect_young()); /* or it pretenures, which is cheaper here */
        churn(&node_type, 32 * KIB);
    }
    CHECK_LE(stats_now().counters.cycles, cycles + 2);
    hold_list(1, &mover_type, 128 * KIB / (2 * GRANULE_SIZE));
    check_list(held[0], count);
    CHECK_OK(lull_verify(NULL));
}

TEST(regions_hold_nearly_as_much_as_the_pool_does)
{
    size_t count[2] = {0, 0};
    for (size_t with = 0; with < 2; with++) {
        sim_start(MIB, NULL);
        held[0] = NULL;
        CHECK_OK(lull_add_root_slots(held, HELD_SLOTS));
        if (with)
            CHECK_OK(lull_regions_start(NULL));
        for (struct node *node; (node = lull_new(count[with] % 2 ? &mover_type : &node_type));) {
            LULL_STORE(node->next, held[0]);
            LULL_STORE(held[0], node);
            count[with]++;
        }
        CHECK_LT(stats_now().counters.cycles, 30);
    }
    CHECK_LT(count[0] / 100 * 95, count[1]);
}
