/* Resizing: in place where that can be, and for every kind of object. */
#include "unit.h"
#include <lull/keep.h>

#define PAGE (4 * KIB)
#define STEP sizeof(struct node)

static struct lull_heap *heap;

static void *make_typed(size_t size)
{
    return lull_new_array(&node_type, size / STEP);
}

static void *make_named(size_t size)
{
    return lull_heap_alloc(heap, size, 0);
}

static const struct kind {
    void *(*make)(size_t size);
    bool scanned;
    bool uncollectable;
} kinds[] = {
    {lull_alloc, true, false},
    {lull_alloc_data, false, false},
    {make_typed, true, false},
    {make_named, true, false},
    {lull_alloc_uncollectable, true, true},
    {lull_alloc_uncollectable_data, false, true},
};

/* Starts afresh; false past the last. */
static bool start_for(const struct kind *kind)
{
    sim_restart(&(struct lull_config){.page_size = PAGE});
    heap = lull_heap_create(&(struct lull_heap_config){.name = "own"});
    return kind < kinds + LULL_COUNT(kinds);
}

static void number_nodes(struct node *nodes, size_t from, size_t to)
{
    for (; from < to; from++)
        nodes[from].value = from + 1;
}

static void check_numbers(const struct node *nodes, size_t count)
{
    CHECK(is_alive(nodes) && lull_size(nodes) >= count * STEP);
    CHECK_EQ(lull_base(&nodes[count - 1].value), nodes);
    for (size_t i = 0; i < count; i++)
        CHECK_EQ(nodes[i].value, i + 1);
}

TEST(every_kind_shrinks_in_place_in_a_full_heap_and_gives_its_tail_back)
{
    for (const struct kind *kind = kinds; start_for(kind); kind++) {
        struct node *nodes = keep(kind->make(1000 * STEP));
        number_nodes(nodes, 0, 1000);
        fill_heap(&sim.main.stack[0], KIB);
        fill_heap(&sim.main.stack[0], sizeof(void *));
        struct lull_stats before = stats_now();
        CHECK_EQ(lull_realloc(nodes, 500 * STEP), nodes);
        CHECK_OK(lull_resize(nodes, 10 * STEP));
        CHECK_EQ(stats_now().counters.cycles, before.counters.cycles);
        CHECK_LE(stats_now().used, before.used - 988 * STEP);
        CHECK_LT(lull_size(nodes), 10 * STEP + GRANULE_SIZE);
        check_numbers(nodes, 10);
        CHECK_OK(lull_verify(NULL));
    }
}

TEST(every_kind_grows_into_a_free_neighbour_and_is_traced_there)
{
    for (const struct kind *kind = kinds; start_for(kind); kind++) {
        struct node *nodes = keep(kind->make(100 * STEP));
        number_nodes(nodes, 0, 100);
        CHECK_OK(lull_resize(nodes, 3 * STEP));
        CHECK_OK(lull_resize(nodes, 50 * STEP));
        CHECK_EQ(lull_realloc(nodes, 100 * STEP), nodes);
        CHECK(!kind->scanned || is_filled(nodes + 3, 97 * STEP, 0));
        void *child = lull_alloc(1);
        LULL_STORE(nodes[99].other, child);
        lull_collect();
        CHECK_EQ(is_alive(child), kind->scanned);
        check_numbers(nodes, 3);
        CHECK_OK(lull_verify(NULL));
    }
}

TEST(every_kind_keeps_its_nature_when_it_moves)
{
    for (const struct kind *kind = kinds; start_for(kind); kind++) {
        keep(kind->make(STEP));
        keep(kind->make(STEP));
        struct node *old = keep(kind->make(STEP));
        number_nodes(old, 0, 1);
        struct node *moved = keep(lull_realloc(old, 400 * STEP));
        CHECK(moved != old && !is_alive(old));
        void *child = lull_alloc(1);
        LULL_STORE(moved[399].other, child);
        lull_collect();
        check_numbers(moved, 1);
        CHECK_EQ(is_alive(child), kind->scanned);
        drop(moved);
        lull_collect();
        CHECK_EQ(is_alive(moved), kind->uncollectable);
    }
}

TEST(resize_fails_rather_than_move_or_collect)
{
    char *object = keep(memset(lull_alloc_data(10 * KIB), 7, 10 * KIB));
    char *neighbour = lull_alloc_data(10 * KIB);
    CHECK_EQ(neighbour, object + lull_size(object) + 1);
    CHECK_REFUSES(lull_resize(object, 11 * KIB), LULL_IN_USE);
    CHECK_REFUSES(lull_resize(neighbour, UNIT_RAM), LULL_IN_USE);
    CHECK_EQ(stats_now().counters.cycles, 0);
    CHECK(lull_size(object) < 11 * KIB && is_filled(object, 10 * KIB, 7));
    lull_free(neighbour);
    CHECK_OK(lull_resize(object, 200 * KIB));
    CHECK_EQ(lull_base(object + 150 * KIB), object);
    CHECK_OK(lull_verify(NULL));
}

TEST(a_bad_resize_is_refused_by_name)
{
    struct node *nodes = lull_new_array(&node_type, 4);
    CHECK_REFUSES(lull_resize(NULL, 1), LULL_NOT_IN_HEAP);
    CHECK_REFUSES(lull_resize(nodes + 2, STEP), LULL_INTERIOR_POINTER);
    CHECK_REFUSES(lull_resize(nodes, STEP + 1), LULL_BAD_SIZE);
    CHECK_REFUSES(lull_resize(lull_alloc(1), SIZE_MAX), LULL_TOO_LARGE);
    CHECK_REFUSES(lull_resize(lull_alloc_pages(1, 0, NULL), 1), LULL_NOT_ALLOCATED);
    AS_HANDLER(CHECK_REFUSES(lull_resize(nodes, STEP), LULL_WRONG_CONTEXT));
    CHECK_EQ(lull_size(nodes), 4 * STEP);
}

TEST(an_object_grows_over_a_neighbour_that_is_in_the_cache)
{
    lull_free(lull_alloc(1));
    keep(lull_alloc(40));
    char *above = lull_alloc(40);
    char *object = lull_alloc(40);
    CHECK_EQ(above, object + lull_size(object) + 1);
    lull_free(above);
    CHECK_OK(lull_resize(object, 80));
    CHECK(is_filled(object, 80, 0) && lull_alloc(40) != above);
    CHECK_OK(lull_verify(NULL));
}

TEST(a_rooted_or_permanent_object_may_shrink_but_not_grow)
{
    void *permanent = keep(lull_alloc(10 * KIB));
    CHECK_OK(lull_seal());
    void *rooted = lull_alloc(10 * KIB);
    CHECK_OK(lull_root(rooted));
    CHECK_EQ(lull_realloc(rooted, KIB), rooted);
    CHECK_EQ(lull_realloc(permanent, KIB), permanent);
    CHECK_FAILS(lull_realloc(rooted, 20 * KIB), LULL_ROOTED);
    CHECK_FAILS(lull_realloc(permanent, 20 * KIB), LULL_PERMANENT);
    lull_collect();
    CHECK(lull_is_rooted(rooted) && lull_is_permanent(permanent));
    CHECK_OK(lull_verify(NULL));
}

TEST(what_is_resized_at_any_point_of_a_cycle_keeps_its_children)
{
    for (size_t slices = 0, more = true; more; slices++) {
        for (int typed = 0; typed < 2; typed++) {
            sim_restart(&(struct lull_config){.slice_work = 32});
            struct node *nodes = keep(typed ? make_typed(400 * STEP) : lull_alloc(400 * STEP));
            for (size_t i = 0; i < 400; i += 20)
                LULL_STORE(nodes[i].other, lull_alloc(1));
            more = run_into_cycle(slices);
            CHECK_OK(lull_resize(nodes, 201 * STEP));
            CHECK_OK(lull_resize(nodes, 300 * STEP));
            LULL_STORE(nodes[299].other, nodes[200].other);
            LULL_STORE(nodes[200].other, NULL);
            finish_cycle();
            for (size_t i = 0; i < 200; i += 20)
                CHECK(is_alive(nodes[i].other));
            CHECK(is_alive(nodes[299].other));
            CHECK_OK(lull_verify(NULL));
        }
    }
}

TEST(a_lone_buffer_grows_by_small_steps_to_most_of_the_heap)
{
    sim_start(48 * KIB, NULL);
    size_t room = stats_now().free;
    size_t size = 100;
    sim.main.stack[0] = memset(lull_alloc_data(size), 7, size);
    for (char *larger; (larger = lull_realloc(sim.main.stack[0], size + 100)); size += 100)
        sim.main.stack[0] = larger, memset(larger + size, 7, 100);
    CHECK_LE(room / 10 * 9, size);
    CHECK(is_filled(sim.main.stack[0], size, 7));
}

/* Each is in the other's way. */
TEST(growing_by_small_steps_stays_linear_among_other_large_objects)
{
    sim_start(4 * MIB, NULL);
    size_t copied = 0;
    for (size_t size = 100; size <= 100000; size += 100) {
        void *old = sim.main.stack[0];
        CHECK(sim.main.stack[0] = lull_realloc(old, size));
        copied += sim.main.stack[0] == old ? 0 : size;
        CHECK(lull_alloc_data(5 * KIB));
    }
    CHECK_LE(copied, 2000 * KIB);
}

TEST(buffers_that_grow_by_turns_copy_only_a_few_times_their_final_size)
{
    sim_start(4 * MIB, NULL);
    size_t copied = 0;
    for (size_t size = 100; size <= 100000; size += 100) {
        for (size_t i = 0; i < 3; i++) {
            void *old = sim.main.stack[i];
            CHECK(sim.main.stack[i] = lull_realloc(old, size));
            copied += sim.main.stack[i] == old ? 0 : size;
        }
    }
    CHECK_LE(copied, 3 * (1000 * KIB));
}

TEST(growing_by_small_steps_copies_only_a_few_times_the_final_size)
{
    enum {
        MOST = 1000
    };
    for (const struct kind *kind = kinds; start_for(kind); kind++) {
        size_t copied = 0;
        for (size_t count = 0; count < MOST; count++) {
            for (int i = 0; i < 2; i++) {
                struct node *old = sim.main.stack[i];
                struct node *nodes = old ? lull_realloc(old, (count + 1) * STEP) : kind->make(STEP);
                CHECK(sim.main.stack[i] = nodes);
                number_nodes(nodes, count, count + 1);
                copied += nodes == old ? 0 : count;
            }
        }
        CHECK_LE(copied, 2 * 5 * MOST);
        check_numbers(sim.main.stack[0], MOST);
        check_numbers(sim.main.stack[1], MOST);
        CHECK_OK(lull_verify(NULL));
    }
}

TEST(growing_in_place_keeps_to_a_heaps_quota)
{
    sim_restart(&(struct lull_config){.page_size = PAGE});
    heap = lull_heap_create(&(struct lull_heap_config){.name = "own", .quota = 4 * PAGE});
    void *object = keep(make_named(PAGE + 1));
    CHECK_OK(lull_resize(object, 4 * PAGE - 1));
    CHECK_REFUSES(lull_resize(object, 4 * PAGE + 1), LULL_IN_USE);
    CHECK_FAILS(lull_realloc(object, 4 * PAGE + 1), LULL_OVER_QUOTA);
    lull_free(object);
    struct lull_heap_stats stats;
    CHECK_OK(lull_get_heap_stats(heap, &stats));
    CHECK_EQ(stats.held, 0);
}

TEST(an_aligned_object_stays_aligned_when_it_moves)
{
    for (size_t alignment = 4 * GRANULE_SIZE; alignment <= 2 * PAGE; alignment *= 2) {
        for (int typed = 0; typed < 2; typed++) {
            sim_restart(NULL);
            struct node *nodes = keep(typed ? lull_heap_new(NULL, &node_type, 1, alignment)
                                            : lull_heap_alloc(NULL, STEP, alignment));
            number_nodes(nodes, 0, 1);
            size_t moves = 0;
            for (size_t count = 3; count < 1000; count *= 3) {
                struct node *old = nodes;
                nodes = keep(lull_realloc(old, count * STEP));
                keep(lull_alloc_data(2 * KIB));
                moves += nodes != old;
                CHECK_EQ((uintptr_t)nodes % alignment, 0);
            }
            CHECK(moves);
            check_numbers(nodes, 1);
        }
    }
}

TEST(a_page_sized_object_changes_its_size_and_keeps_its_type)
{
    const size_t slots = PAGE / sizeof(void *);
    static const size_t pages_and_slots[][2] = {{2, 0}, {1, 0}, {1, 1}, {0, 3}, {1, 0}, {3, 0}};
    sim_restart(&(struct lull_config){.page_size = PAGE});
    void **table = keep(lull_heap_new(NULL, &lull_ref_type, slots, PAGE));
    for (size_t i = 0; i < LULL_COUNT(pages_and_slots); i++) {
        size_t count = pages_and_slots[i][0] * slots + pages_and_slots[i][1];
        table = keep(lull_realloc(table, count * sizeof *table));
        CHECK(!((uintptr_t)table % PAGE) && !table[count - 1]);
        CHECK_EQ(lull_size(table), count * sizeof *table);
        LULL_STORE(table[count - 1], lull_alloc(1));
        lull_collect();
        CHECK(is_alive(table[count - 1]));
        CHECK_OK(lull_verify(NULL));
        LULL_STORE(table[count - 1], NULL);
    }
}

TEST(a_typed_page_shrinks_in_place_by_less_than_a_type_word)
{
    static const struct lull_type byte_type = {.name = "byte", .size = 1};
    const size_t size = 4 * lull_page_size();
    char *page = sim.main.stack[0] = lull_heap_new(NULL, &byte_type, size, size);
    sim.main.stack[1] = lull_heap_new(NULL, &byte_type, size, size);
    CHECK(page && sim.main.stack[1] == page + size);
    memset(page, 7, size);
    for (size_t less = 1; less < 8; less++) {
        CHECK_OK(lull_resize(page, size - less));
        CHECK_EQ(lull_size(page), size - less);
    }
    CHECK(is_filled(page, size - 7, 7));
    CHECK_OK(lull_verify(NULL));
}
