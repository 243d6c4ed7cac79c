/* Plain and data objects: allocation, free, realloc and look-up. */
#include "unit.h"

TEST(plain_objects_of_every_size_are_aligned_and_zero)
{
    for (size_t size = 0; size < 9000; size++) {
        char *object = lull_alloc(size);
        CHECK_EQ((uintptr_t)object % GRANULE_SIZE, 0);
        CHECK_LT(lull_size(object) - size, GRANULE_SIZE);
        CHECK(is_filled(object, lull_size(object), 0));
        memset(object, 0xFF, lull_size(object));
    }
    CHECK_OK(lull_verify(NULL));
}

TEST(size_zero_gives_a_distinct_object)
{
    for (int no_spare_byte = 0; no_spare_byte < 2; no_spare_byte++) {
        sim_restart(&(struct lull_config){.no_spare_byte = no_spare_byte});
        void *objects[] = {keep(lull_alloc(0)), keep(lull_alloc(0)), keep(lull_alloc_data(0)),
                           keep(lull_new_array(&node_type, 0)),
                           keep(lull_realloc(lull_alloc(9), 0))};
        lull_collect();
        for (size_t i = 0; i < LULL_COUNT(objects); i++) {
            CHECK(is_alive(objects[i]));
            lull_free(objects[i]);
        }
        CHECK_ERROR(LULL_OK);
    }
}

TEST(one_object_may_take_most_of_the_pool)
{
    size_t size = stats_now().largest_free - 1;
    CHECK_LT(UNIT_RAM / 10 * 9, size);
    for (int i = 0; i < 3; i++) {
        char *object = lull_alloc(size);
        CHECK(object && is_filled(object, size, 0));
        CHECK_EQ(lull_base(object + size / 2), object);
    }
}

TEST(sizes_that_overflow_are_refused_without_collecting)
{
    void *object = keep(lull_alloc(10));
    for (size_t less = 0; less < 100; less++) {
        CHECK_FAILS(lull_alloc(SIZE_MAX - less), LULL_TOO_LARGE);
        CHECK_FAILS(lull_alloc_data(SIZE_MAX / 2 + less), LULL_TOO_LARGE);
        CHECK_FAILS(lull_heap_alloc(NULL, SIZE_MAX - less, 4096), LULL_TOO_LARGE);
        CHECK_FAILS(lull_realloc(object, SIZE_MAX - less), LULL_TOO_LARGE);
        CHECK_FAILS(lull_new_array(&node_type, SIZE_MAX / sizeof(struct node) + less),
                    LULL_TOO_LARGE);
        CHECK_FAILS(lull_new_array(&lull_ref_type, SIZE_MAX - less), LULL_TOO_LARGE);
    }
    CHECK_FAILS(lull_alloc(UNIT_RAM), LULL_TOO_LARGE);
    CHECK_EQ(work_done(), 0);
    CHECK(is_alive(object));
}

TEST(every_address_in_an_object_leads_to_its_base)
{
    static const size_t sizes[] = {1, 15, 16, 1023, 1024, 4080, 4096, 4112, 8191, 50000};
    for (size_t i = 0; i < LULL_COUNT(sizes); i++) {
        char *object = keep(lull_alloc_data(sizes[i]));
        for (size_t offset = 0; offset <= sizes[i]; offset++)
            CHECK_EQ(lull_base(object + offset), object);
        CHECK_EQ(lull_size(object + sizes[i] / 2), lull_size(object));
        CHECK(lull_base(object - 1) != object);
        AS_HANDLER(CHECK_EQ(lull_base(object + sizes[i]), object));
    }
}

TEST(other_addresses_have_no_base)
{
    char *freed = lull_alloc(20000);
    lull_free(freed);
    const void *addresses[] = {NULL,
                               &sim,
                               sim.ram,
                               sim.ram + UNIT_RAM,
                               freed,
                               freed + 10000,
                               lull_alloc_pages(1, 0, NULL)};
    for (size_t i = 0; i < LULL_COUNT(addresses); i++)
        CHECK(!lull_base(addresses[i]) && !lull_size(addresses[i]));
}

TEST(a_pointer_into_or_just_past_an_object_keeps_it_and_not_its_neighbour)
{
    for (size_t size = GRANULE_SIZE; size <= 16 * KIB; size *= 2) {
        for (size_t offset = 0; offset <= size; offset += size / 2) {
            char *above = lull_alloc(size);
            char *object = lull_alloc(size);
            sim.main.stack[0] = object + offset;
            lull_collect();
            CHECK(is_alive(object) && !is_alive(above));
        }
    }
}

TEST(without_the_spare_byte_a_whole_granule_is_usable)
{
    CHECK_EQ(lull_size(lull_alloc(GRANULE_SIZE)), 2 * GRANULE_SIZE - 1);
    sim_restart(&(struct lull_config){.no_spare_byte = true});
    CHECK_EQ(lull_size(lull_alloc(GRANULE_SIZE)), GRANULE_SIZE);
}

TEST(every_word_of_a_plain_object_is_scanned)
{
    for (size_t words = 1; words < 700; words += words / 3 + 1) {
        void **holder = sim.main.stack[0] = lull_alloc(words * sizeof(void *));
        for (size_t i = 0; i < words; i++)
            holder[i] = lull_alloc_data(1);
        lull_collect();
        for (size_t i = 0; i < words; i++)
            CHECK(is_alive(holder[i]));
    }
}

TEST(a_large_data_object_full_of_addresses_is_not_read)
{
    sim_start(8 * MIB, NULL);
    void **addresses = keep(lull_heap_alloc_data(NULL, MIB, 4 * KIB));
    for (size_t i = 0; i < MIB / sizeof(void *); i++)
        addresses[i] = lull_alloc(1);
    watch_pages(addresses, MIB);
    lull_collect();
    CHECK_EQ(pages_touched(), 0);
    for (size_t i = 0; i < MIB / sizeof(void *); i++)
        CHECK(!is_alive(addresses[i]));
}

TEST(an_unreachable_ring_is_reclaimed)
{
    void **one = keep(lull_alloc(8));
    struct node *other = *one = lull_new(&node_type);
    LULL_STORE(other->other, one);
    drop(one);
    lull_collect();
    CHECK(!is_alive(one) && !is_alive(other));
}

TEST(alignment_is_any_power_of_two)
{
    for (size_t alignment = 1; alignment <= 32 * KIB; alignment *= 2) {
        char *plain = lull_heap_alloc(NULL, 100, alignment);
        CHECK(plain && (uintptr_t)plain % alignment == 0 && is_filled(plain, 100, 0));
        void *typed = lull_heap_new(NULL, &node_type, 3, alignment);
        CHECK(typed && (uintptr_t)typed % alignment == 0);
        CHECK_EQ(lull_size(typed), 3 * sizeof(struct node));
    }
    CHECK_FAILS(lull_heap_alloc(NULL, 1, 24), LULL_BAD_ALIGNMENT);
    CHECK_FAILS(lull_heap_alloc_data(NULL, 1, SIZE_MAX), LULL_BAD_ALIGNMENT);
    CHECK_FAILS(lull_heap_new(NULL, &node_type, 1, 3), LULL_BAD_ALIGNMENT);
    CHECK(!lull_heap_alloc(NULL, 1, SIZE_MAX / 2 + 1));
    CHECK_OK(lull_verify(NULL));
}

TEST(freed_memory_is_reused_with_no_cycle)
{
    CHECK_OK(lull_inhibit_collection());
    for (size_t i = 0; i < 100000; i++) {
        void *object = lull_alloc(i % 3000);
        CHECK(object);
        lull_free(object);
        CHECK(!is_alive(object));
    }
    lull_free(NULL);
    CHECK_ERROR(LULL_OK);
    CHECK_EQ(stats_now().used, 0);
}

static void check_not_an_object(void *address, lull_status why)
{
    lull_free(address);
    CHECK_ERROR(why);
    CHECK_FAILS(lull_realloc(address, 1), why);
    CHECK_OK(lull_verify(NULL));
}

TEST(free_and_realloc_refuse_a_bad_pointer_by_name)
{
    char *object = keep(lull_alloc(20000));
    void *pages = lull_alloc_pages(1, 0, NULL);
    void *freed = lull_alloc(10);
    void *collected = lull_alloc(10);
    lull_free(freed);
    check_not_an_object(freed, LULL_NOT_ALLOCATED);
    lull_collect();
    check_not_an_object(collected, LULL_NOT_ALLOCATED);
    check_not_an_object(pages, LULL_NOT_ALLOCATED);
    check_not_an_object(&sim, LULL_NOT_IN_HEAP);
    check_not_an_object(sim.ram + UNIT_RAM, LULL_NOT_IN_HEAP);
    check_not_an_object(object + 1, LULL_INTERIOR_POINTER);
    check_not_an_object(object + 16000, LULL_INTERIOR_POINTER);
    CHECK(is_alive(object));
}

TEST(realloc_keeps_the_bytes_and_zeroes_what_it_adds)
{
    char *object = keep(lull_realloc(NULL, 100));
    memset(object, 7, 100);
    CHECK_EQ(lull_realloc(object, 33), object);
    char *grown = lull_realloc(object, 9000);
    CHECK(is_filled(grown, 33, 7) && is_filled(grown + 33, 9000 - 33, 0));
    CHECK(!is_alive(object));
}

TEST(a_shrunk_object_gives_its_tail_back)
{
    void **object = keep(lull_alloc(20000));
    void *cut_off = object[1] = lull_alloc(1);
    CHECK_EQ(lull_realloc(object, sizeof(void *)), object);
    lull_collect();
    CHECK(!is_alive(cut_off));
    CHECK_EQ(stats_now().used, GRANULE_SIZE);
}

TEST(realloc_keeps_the_kind)
{
    void **data = keep(lull_realloc(lull_alloc_data(8), 200));
    struct node *nodes = keep(lull_realloc(lull_new(&node_type), 5 * sizeof *nodes));
    *data = lull_alloc(1);
    nodes[4].value = (uintptr_t)*data;
    LULL_STORE(nodes[4].other, lull_alloc(1));
    lull_collect();
    CHECK(!is_alive(*data) && is_alive(nodes[4].other));
    CHECK_FAILS(lull_realloc(nodes, sizeof *nodes + 1), LULL_BAD_SIZE);
}

TEST(a_failed_realloc_leaves_the_object_as_it_was)
{
    char *object = keep(memset(lull_alloc_data(150 * KIB), 7, 150 * KIB));
    keep(lull_alloc_data(10 * KIB));
    CHECK_FAILS(lull_realloc(object, 160 * KIB), LULL_NO_MEMORY);
    CHECK(is_alive(object) && is_filled(object, 150 * KIB, 7));
}
