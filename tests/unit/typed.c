/* Typed objects and arrays. */
#define _GNU_SOURCE
#include "unit.h"
#include <sys/mman.h>

struct record {
    uintptr_t before;
    void *one;
    uintptr_t between;
    void *many[5];
    uintptr_t after;
};

static const struct lull_field record_fields[] = {
    LULL_REFS(struct record, many),
    LULL_REF(struct record, one),
};
static const struct lull_type record_type = {LULL_LAYOUT(struct record, record_fields)};

static void check_only_fields_are_traced(size_t count)
{
    const size_t words = sizeof(struct record) / sizeof(void *);
    void **array = keep(count == 1 ? lull_new(&record_type) : lull_new_array(&record_type, count));
    CHECK_EQ(lull_size(array), count * sizeof(struct record));
    CHECK(is_filled(array, lull_size(array), 0));
    for (size_t i = 0; i < count * words; i++)
        LULL_STORE(array[i], lull_alloc_data(1));
    lull_collect();
    for (size_t i = 0; i < count * words; i++)
        CHECK_EQ(is_alive(array[i]), i % words != 0 && i % words != 2 && i % words != words - 1);
}

TEST(only_the_fields_of_a_typed_object_keep_anything)
{
    check_only_fields_are_traced(1);
}

TEST(every_element_of_an_array_is_traced)
{
    check_only_fields_are_traced(300);
}

TEST(small_integers_keep_nothing_in_a_heap_at_a_low_address)
{
    void *low = mmap((void *)(64 * KIB), 64 * KIB, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    CHECK_EQ(low, 64 * KIB);
    sim_reset();
    CHECK_OK(lull_init(low, 64 * KIB, NULL));
    check_only_fields_are_traced(100);
}

TEST(a_pointer_just_past_a_typed_object_keeps_it)
{
    sim_restart(&(struct lull_config){.no_spare_byte = true});
    void **array = lull_new_array(&lull_ref_type, 2);
    keep(array + 2);
    lull_collect();
    CHECK(is_alive(array));
}

TEST(a_type_without_pointers_may_have_any_size)
{
    static const struct lull_type three_bytes = {.name = "rgb", .size = 3};
    for (size_t count = 0; count < 40; count++) {
        void *pixels = sim.main.stack[0] = lull_new_array(&three_bytes, count);
        CHECK_EQ(lull_size(pixels), 3 * count);
        memset(pixels, 0xFF, 3 * count);
        lull_collect();
        CHECK(is_alive(pixels));
        CHECK_OK(lull_verify(NULL));
    }
}

static void check_bad_layout(size_t size, uint32_t offset, uint32_t count, const char *named)
{
    struct lull_field field = {.name = "culprit", .offset = offset, .count = count};
    struct lull_type type = {.name = "suspect", .size = size, .fields = &field, .field_count = 1};
    sim.log[0] = '\0';
    CHECK_FAILS(lull_new(&type), LULL_BAD_LAYOUT);
    CHECK_FAILS(lull_new_array(&type, 2), LULL_BAD_LAYOUT);
    CHECK(sim_logged("suspect") && sim_logged(named));
}

TEST(a_bad_layout_is_refused_by_name)
{
    check_bad_layout(32, 3, 1, "culprit");
    check_bad_layout(32, 32, 1, "culprit");
    check_bad_layout(32, 64, 1, "culprit");
    check_bad_layout(32, 16, 5, "culprit");
    check_bad_layout(32, 8, UINT32_MAX, "culprit");
    check_bad_layout(0, 0, 0, "size");
    check_bad_layout(17, 0, 1, "size");
    CHECK_FAILS(lull_new(&(struct lull_type){.size = 8, .field_count = 1}), LULL_BAD_LAYOUT);
    CHECK_FAILS(lull_new(NULL), LULL_BAD_LAYOUT);
    CHECK(lull_new(&node_type));
}

TEST(there_is_a_limit_to_the_types)
{
    static struct lull_type types[17];
    sim_restart(&(struct lull_config){.max_types = 16});
    for (size_t i = 0; i < LULL_COUNT(types); i++)
        types[i].size = i + 1;
    for (size_t i = 0; i < 16; i++)
        CHECK_EQ(lull_size(lull_new(&types[i])), i + 1);
    CHECK_FAILS(lull_new(&types[16]), LULL_TOO_MANY_TYPES);
    CHECK(lull_new(&types[0]));
}

TEST(an_overrun_of_the_type_word_loses_no_child)
{
    struct node *node = keep(lull_new(&node_type));
    LULL_STORE(node->other, lull_alloc(1));
    memset(node + 1, 0x41, sizeof(void *));
    lull_collect();
    CHECK(is_alive(node->other));
    CHECK_FAILS(lull_realloc(node, 2 * sizeof *node), LULL_CORRUPT);
}

TEST(the_barrier_evaluates_each_argument_once)
{
    void **array = keep(lull_new_array(&lull_ref_type, 2));
    size_t slots = 0;
    size_t values = 0;
    step_until(LULL_MARKING);
    LULL_STORE(array[slots++], &array[values++]);
    CHECK(slots == 1 && values == 1 && array[0] == array);
}
