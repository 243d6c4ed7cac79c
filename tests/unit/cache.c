/* The cache of short objects that were freed by hand. To a program, one that is there is free. */
#include "../../gc/heap/cache.h"
#include "screen.h"
#include <lull/dump.h>
#include <lull/finalize.h>
#include <lull/keep.h>
#include <lull/weak.h>

enum {
    SIZE = 40
};

/* The first free takes the slow path, which opens it. */
static void open_cache(void)
{
    lull_free(lull_alloc_data(KIB));
}

static bool is_cached(const void *object)
{
    granule start = granule_of((word)object);
    return block_is_object(lull_bank_of(start), start) &&
           lull_is_cached(lull_bank_of(start), start);
}

/* An allocation looks there first. */
static void empty_buffer(void)
{
    lull_lock();
    lull_buffer_retire(&lull_buffer);
    lull_unlock();
}

static void *cached(void *object)
{
    open_cache();
    empty_buffer();
    lull_free(object);
    CHECK(is_cached(object));
    return object;
}

TEST(a_freed_object_is_reused_for_its_own_size_and_kind_without_the_lock)
{
    void *plain = memset(lull_alloc(SIZE), 0xFF, SIZE);
    void *data = lull_alloc_data(SIZE);
    cached(plain);
    lull_free(data);
    CHECK(lull_alloc(SIZE + GRANULE_SIZE) != plain);
    empty_buffer();
    size_t holds = sim.holds[LULL_HOLD_THREADS];
    for (int round = 0; round < 100; round++) {
        CHECK_EQ(lull_alloc(SIZE), plain);
        CHECK(is_filled(plain, SIZE, 0));
        CHECK_EQ(lull_alloc_data(SIZE), data);
        lull_free(data);
        lull_free(memset(plain, 0xFF, SIZE));
    }
    CHECK_EQ(sim.holds[LULL_HOLD_THREADS], holds);
    CHECK_ERROR(LULL_OK);
}

TEST(a_reused_object_has_nothing_of_its_last_life)
{
    void *finalized = lull_alloc(SIZE);
    void *watched = lull_alloc(SIZE);
    open_cache();
    CHECK_OK(lull_set_finalizer(finalized, lull_free));
    struct lull_weak *handle = keep(lull_weak_create(watched));
    lull_free(finalized);
    lull_free(watched);
    empty_buffer();
    CHECK(lull_alloc(SIZE) && lull_alloc(SIZE));
    CHECK(!lull_weak_get(handle));
    lull_collect();
    CHECK(!lull_finalizers_due(NULL));
}

TEST(a_second_free_of_a_cached_object_is_refused)
{
    void *objects[] = {lull_alloc(SIZE), lull_alloc(SIZE), lull_alloc(SIZE)};
    for (size_t i = 0; i < 3; i++)
        cached(objects[i]);
    for (size_t i = 0; i < 3; i++) {
        lull_free(objects[i]);
        CHECK_ERROR(LULL_NOT_ALLOCATED);
        CHECK_FAILS(lull_realloc(objects[i], 1), LULL_NOT_ALLOCATED);
    }
    for (size_t i = 3; i--;)
        CHECK_EQ(lull_alloc(SIZE), objects[i]);
    CHECK(lull_alloc(SIZE) != objects[2]);
    CHECK_OK(lull_verify(NULL));
}

TEST(an_object_that_looks_like_a_cached_one_is_still_an_object)
{
    char as_cached[SIZE];
    void *object = cached(lull_alloc_data(SIZE));
    memcpy(as_cached, object, SIZE);
    CHECK_EQ(lull_alloc_data(SIZE), object);
    memcpy(keep(object), as_cached, SIZE);
    CHECK(is_alive(object));
    lull_free(object);
    CHECK_ERROR(LULL_OK);
    CHECK(!is_alive(object));
}

TEST(a_write_to_a_cached_object_misleads_no_allocation_and_the_verifier_names_it)
{
    for (size_t offset = 0; offset < GRANULE_SIZE; offset += sizeof(word)) {
        sim_restart(NULL);
        char *live = keep(memset(lull_alloc_data(SIZE), 7, SIZE));
        char *freed = cached(lull_alloc(SIZE));
        *(granule *)(freed + offset) = granule_of((word)live);
        struct lull_fault fault;
        CHECK_REFUSES(lull_verify(&fault), LULL_CORRUPT);
        CHECK(strstr(fault.what, "free memory was written to") && fault.where == freed);

        CHECK(lull_alloc(SIZE) != live && lull_alloc(SIZE) != live);
        CHECK_REFUSES(lull_verify(NULL), LULL_CORRUPT);
        lull_collect();
        CHECK(is_filled(live, SIZE, 7));
        CHECK_EQ(stats_now().used, lull_size(live) + 1);
        CHECK_OK(lull_verify(NULL));
    }
}

TEST(the_verifier_finds_a_field_that_points_to_a_cached_object)
{
    struct node *node = keep(lull_new(&node_type));
    LULL_STORE(node->other, cached(lull_alloc(SIZE)));
    struct lull_fault fault;
    CHECK_REFUSES(lull_verify(&fault), LULL_CORRUPT);
    CHECK_EQ(fault.where, &node->other);
}

TEST(no_query_finds_a_cached_object)
{
    char *object = cached(lull_alloc(SIZE));
    CHECK(!lull_base(object) && !lull_base(object + SIZE - 1) && !lull_size(object));
    AS_HANDLER(CHECK(!lull_base(object)));
    CHECK(!lull_find_by_type("(plain)"));
    CHECK_REFUSES(lull_root(object), LULL_NOT_ALLOCATED);
    CHECK_REFUSES(lull_print_why(blank_screen(), object), LULL_NOT_ALLOCATED);
}

TEST(nothing_can_be_attached_to_a_cached_object)
{
    CHECK_REFUSES(lull_set_finalizer(cached(lull_alloc(SIZE)), lull_free), LULL_NOT_ALLOCATED);
    sim_restart(NULL);
    CHECK_FAILS(lull_weak_create(cached(lull_alloc(SIZE))), LULL_NOT_ALLOCATED);
}

TEST(the_figures_and_reports_count_a_cached_object_as_free)
{
    keep(lull_alloc_data(SIZE));
    open_cache();
    static char objects_before[KIB];
    CHECK_OK(lull_print_objects(blank_screen()));
    CHECK_LT(strlen(screen), sizeof objects_before);
    memcpy(objects_before, screen, strlen(screen) + 1);
    struct lull_stats before = stats_now();

    void *object = lull_alloc(SIZE);
    size_t footprint = lull_size(object) + 1;
    lull_free(object);
    empty_buffer();
    CHECK_EQ(lull_alloc(SIZE), object);
    lull_free(object);
    CHECK(is_cached(object));
    struct lull_stats after = stats_now();
    CHECK(after.used == before.used && after.free == before.free);
    CHECK_EQ(after.counters.allocated - before.counters.allocated, 2 * footprint);
    CHECK_OK(lull_print_objects(blank_screen()));
    CHECK(!strcmp(screen, objects_before));
}

TEST(a_dump_has_none_of_the_bytes_of_a_cached_object)
{
    enum {
        LONGEST = MOST_CACHED_GRANULES * GRANULE_SIZE - 1
    };
    unsigned char *object = lull_alloc_data(LONGEST);
    for (size_t i = 0; i < LONGEST; i++)
        object[i] = (unsigned char)(i + 1);
    open_cache();
    CHECK_OK(lull_dump(blank_screen(), LULL_DUMP_CONTENTS));
    size_t with_it = strlen(screen);
    cached(object);
    CHECK_OK(lull_dump(blank_screen(), LULL_DUMP_CONTENTS));
    CHECK_LE(strlen(screen) + LONGEST, with_it);
}

TEST(a_cached_object_keeps_nothing_and_a_stale_pointer_does_not_keep_it)
{
    void **holder = keep(lull_alloc(SIZE));
    void *child = holder[3] = lull_alloc(1);
    cached(holder);
    lull_collect();
    CHECK(!is_alive(holder) && !is_alive(child));
    CHECK_EQ(stats_now().used, 0);
    CHECK_OK(lull_verify(NULL));
}

/* One that came out white while marking, or ahead of the sweep, would be lost. */
TEST(what_is_freed_and_allocated_at_any_point_of_a_cycle_survives_it)
{
    for (size_t slices = 0, more = true; more; slices++) {
        sim_restart(&(struct lull_config){.slice_work = 16});
        void **roots = make_roots(24);
        for (size_t i = 0; i < 24; i++)
            roots[i] = lull_alloc(SIZE);
        void *garbage = lull_alloc(SIZE);
        for (size_t i = 0; i < 8; i++)
            cached(roots[i]);
        memset(roots, 0, 8 * sizeof *roots);
        more = run_into_cycle(slices);
        for (size_t i = 8; i < 16; i++) {
            lull_free(roots[i]);
            roots[i] = NULL;
        }
        empty_buffer();
        for (size_t i = 0; i < 16; i++)
            roots[i] = memset(lull_alloc(SIZE), (int)i + 1, SIZE);
        finish_cycle();
        for (size_t i = 0; i < 16; i++) {
            CHECK(is_alive(roots[i]) && is_filled(roots[i], SIZE, (unsigned char)(i + 1)));
            garbage = roots[i] == garbage ? NULL : garbage;
        }
        CHECK(!is_alive(garbage));
        CHECK_OK(lull_verify(NULL));
    }
}

TEST(sealing_takes_in_no_cached_object_and_no_sealed_one_is_cached)
{
    void *sealed = keep(lull_alloc(SIZE));
    void *freed = cached(keep(lull_alloc(SIZE)));
    CHECK_OK(lull_seal());
    CHECK(!lull_is_permanent(freed) && !is_alive(freed));
    open_cache();
    lull_free(sealed);
    CHECK_ERROR(LULL_PERMANENT);
    void *later = lull_alloc(SIZE);
    CHECK(later != sealed && !lull_is_permanent(later));
}

TEST(a_rooted_object_is_not_cached)
{
    void *object = lull_alloc(SIZE);
    open_cache();
    CHECK_OK(lull_root(object));
    open_cache();
    lull_free(object);
    CHECK_ERROR(LULL_ROOTED);
    CHECK(is_alive(object));
}

TEST(the_cache_neither_takes_from_another_heap_nor_serves_one)
{
    struct lull_heap *heap = lull_heap_create(&(struct lull_heap_config){.name = "own"});
    void *named = lull_heap_alloc(heap, SIZE, 0);
    keep(lull_heap_alloc(heap, SIZE, 0));
    void *uncollectable = lull_alloc_uncollectable(SIZE);
    CHECK(lull_alloc_uncollectable(SIZE));
    open_cache();
    lull_free(named);
    lull_free(uncollectable);
    CHECK(!is_cached(named) && !is_cached(uncollectable));
    void *ordinary = cached(lull_alloc(SIZE));
    CHECK(lull_heap_alloc(heap, SIZE, 0) != ordinary);
    CHECK(lull_alloc_uncollectable(SIZE) != ordinary);
}

TEST(a_full_cache_lets_the_rest_merge_and_is_emptied_for_a_request_that_needs_it)
{
    const size_t whole = stats_now().largest_free;
    CHECK_OK(lull_inhibit_collection());
    void *list = NULL;
    fill_heap(&list, SIZE);
    for (void *next; list; list = next) {
        next = *(void **)list;
        lull_free(list);
    }
    CHECK_EQ(stats_now().used, 0);
    CHECK_LT(whole / 16 * 15, stats_now().largest_free);
    CHECK_LT(stats_now().largest_free, whole);
    CHECK_OK(lull_verify(NULL));
    CHECK(lull_alloc_data(whole));
}

TEST(a_handler_frees_into_the_cache_and_allocates_from_it)
{
    void *object = lull_alloc(SIZE);
    open_cache();
    empty_buffer();
    for (int interrupts_lull = 0; interrupts_lull < 2; interrupts_lull++) {
        if (interrupts_lull)
            lull_lock();
        AS_HANDLER(lull_free(object); CHECK_ERROR(LULL_OK));
        CHECK(is_cached(object));
        AS_HANDLER(CHECK_EQ(lull_alloc(SIZE), object));
        unlock_if(interrupts_lull);
        CHECK(is_alive(object));
    }
}

TEST(a_caller_whose_stack_is_not_scanned_gets_no_cached_object)
{
    cached(lull_alloc(SIZE));
    sim_switch(NULL);
    CHECK_FAILS(lull_alloc(SIZE), LULL_WRONG_CONTEXT);
}

TEST(a_new_start_finds_the_cache_empty)
{
    cached(lull_alloc(SIZE));
    sim_start(UNIT_RAM, NULL);
    open_cache();
    empty_buffer();
    CHECK(is_within(lull_alloc(SIZE), sim.ram, UNIT_RAM));
    CHECK_OK(lull_verify(NULL));
}
