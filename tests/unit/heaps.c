/* Named heaps and raw pages. */
#include "unit.h"

static struct lull_heap *make_heap(size_t quota, const void *bank)
{
    struct lull_heap *heap = lull_heap_create(&(struct lull_heap_config){"net", quota, bank});
    CHECK(heap);
    return heap;
}

static struct lull_heap_stats stats_of(const struct lull_heap *heap)
{
    struct lull_heap_stats stats;
    CHECK_OK(lull_get_heap_stats(heap, &stats));
    return stats;
}

static void fill_named_heap(struct lull_heap *heap, void **root)
{
    for (void **link; (link = lull_heap_alloc(heap, 100, 0)); *root = link)
        *link = *root;
}

TEST(a_heap_stops_at_its_quota_and_the_others_go_on)
{
    struct lull_heap *heap = make_heap(16 * KIB, NULL);
    fill_named_heap(heap, &sim.main.stack[0]);
    CHECK_ERROR(LULL_OVER_QUOTA);
    struct lull_heap_stats stats = stats_of(heap);
    CHECK(!strcmp(stats.name, "net") && stats.quota == 16 * KIB && stats.held == 16 * KIB);
    CHECK_LT(15 * KIB, stats.used);
    CHECK(lull_alloc(100 * KIB));
    sim.main.stack[0] = NULL;
    CHECK(lull_heap_alloc(heap, 15 * KIB, 0));
    CHECK_FAILS(lull_heap_alloc(heap, 17 * KIB, 0), LULL_OVER_QUOTA);
}

TEST(a_heap_gives_its_empty_pages_back)
{
    struct lull_heap *heap = make_heap(0, NULL);
    void *survivor = keep(lull_heap_alloc(heap, 10, 0));
    fill_named_heap(heap, &sim.main.stack[0]);
    CHECK_LT(200 * KIB, stats_of(heap).held);
    sim.main.stack[0] = NULL;
    lull_collect();
    CHECK_EQ(stats_of(heap).held, lull_page_size());
    CHECK(lull_alloc(200 * KIB));
    lull_free(survivor);
    CHECK_EQ(stats_of(heap).held, 0);
}

TEST(idle_time_keeps_a_small_heap_under_its_quota)
{
    sim_start(4 * MIB, NULL);
    struct lull_heap *heap = make_heap(32 * KIB, NULL);
    for (size_t i = 0; i < 10000; i++) {
        CHECK(lull_heap_alloc_data(heap, 100, 0));
        idle_for(SIZE_MAX);
    }
    CHECK_EQ(stats_now().counters.forced_rounds, 0);
}

TEST(a_tied_heap_uses_only_its_bank)
{
    char *bank = sim_ram(32 * KIB);
    CHECK_OK(lull_add_memory(bank, 32 * KIB));
    fill_named_heap(make_heap(0, bank + 100), &sim.main.stack[0]);
    CHECK_ERROR(LULL_NO_MEMORY);
    CHECK(sim.main.stack[0]);
    for (void **link = sim.main.stack[0]; link; link = *link)
        CHECK_LT((char *)link - bank, 32 * KIB);
}

TEST(all_heaps_are_one_graph)
{
    struct lull_heap *one = make_heap(0, NULL);
    struct lull_heap *other = make_heap(0, NULL);
    struct node *node = keep(lull_heap_new(one, &node_type, 1, 0));
    void **plain = lull_alloc(8);
    LULL_STORE(node->other, plain);
    *plain = lull_heap_alloc_data(other, 8, 0);
    lull_collect();
    CHECK(is_alive(*plain));
    drop(node);
    lull_collect();
    CHECK(!stats_of(one).held && !stats_of(other).held);
}

TEST(realloc_stays_in_its_heap)
{
    struct lull_heap *heap = make_heap(16 * KIB, NULL);
    void *object = keep(lull_realloc(keep(lull_heap_alloc(heap, 10, 0)), 5000));
    CHECK_LT(5000, stats_of(heap).used);
    CHECK_FAILS(lull_realloc(object, 20 * KIB), LULL_OVER_QUOTA);
}

TEST(a_bad_heap_is_refused_by_name)
{
    CHECK_FAILS(lull_heap_create(NULL), LULL_BAD_ARGUMENT);
    CHECK_FAILS(lull_heap_create(&(struct lull_heap_config){0}), LULL_BAD_ARGUMENT);
    CHECK_FAILS(lull_heap_create(&(struct lull_heap_config){"a", 1, NULL}), LULL_BAD_ARGUMENT);
    CHECK_FAILS(lull_heap_create(&(struct lull_heap_config){"a", 0, &sim}), LULL_NOT_IN_HEAP);
    CHECK_REFUSES(lull_get_heap_stats(NULL, &(struct lull_heap_stats){0}), LULL_BAD_ARGUMENT);
    for (size_t i = 0; i < LULL_MAX_HEAPS; i++)
        make_heap(0, NULL);
    CHECK_FAILS(lull_heap_create(&(struct lull_heap_config){.name = "a"}), LULL_TOO_MANY_HEAPS);
    CHECK_OK(lull_verify(NULL));
}

TEST(raw_pages_are_neither_touched_nor_reclaimed)
{
    char *pages = lull_alloc_pages(3, 32 * KIB, NULL);
    CHECK(pages && (uintptr_t)pages % (32 * KIB) == 0);
    void *named = *(void **)pages = lull_alloc(1);
    keep(pages);
    watch_pages(pages, 3 * lull_page_size());
    lull_collect();
    CHECK(!is_alive(named));
    drop(pages);
    fill_heap(&sim.main.stack[0], 500);
    CHECK_OK(lull_verify(NULL));
    CHECK_EQ(pages_touched(), 0);
    CHECK_OK(lull_free_pages(pages, 3));
    CHECK(lull_alloc(2 * lull_page_size()));
}

TEST(raw_pages_come_from_the_bank_that_is_named)
{
    char *bank = sim_ram(32 * KIB);
    CHECK_OK(lull_add_memory(bank, 32 * KIB));
    size_t count = 0;
    for (char *page; (page = lull_alloc_pages(1, 0, bank)); count++)
        CHECK_LT(page - bank, 32 * KIB);
    CHECK_EQ(count, 32 * KIB / lull_page_size() - 1);
}

TEST(taking_pages_collects_if_it_must)
{
    fill_heap(&sim.main.stack[0], 100);
    sim.main.stack[0] = NULL;
    CHECK(lull_alloc_pages(200 * KIB / lull_page_size(), 0, NULL));
}

TEST(bad_page_runs_are_refused_by_name)
{
    CHECK_FAILS(lull_alloc_pages(0, 0, NULL), LULL_BAD_ARGUMENT);
    CHECK_FAILS(lull_alloc_pages(SIZE_MAX / 2, 0, NULL), LULL_TOO_LARGE);
    CHECK_FAILS(lull_alloc_pages(1, 5000, NULL), LULL_BAD_ALIGNMENT);
    CHECK_FAILS(lull_alloc_pages(1, 0, &sim), LULL_NOT_IN_HEAP);
    char *pages = lull_alloc_pages(2, 0, NULL);
    CHECK_REFUSES(lull_free_pages(&sim, 2), LULL_NOT_IN_HEAP);
    CHECK_REFUSES(lull_free_pages(sim.ram, 1), LULL_NOT_ALLOCATED);
    CHECK_REFUSES(lull_free_pages(pages + 1, 2), LULL_NOT_ALLOCATED);
    CHECK_REFUSES(lull_free_pages(pages + 2 * lull_page_size(), 1), LULL_NOT_ALLOCATED);
    CHECK_REFUSES(lull_free_pages(lull_heap_alloc(NULL, 4000, 4 * KIB), 1), LULL_NOT_ALLOCATED);
    CHECK_REFUSES(lull_free_pages(pages, 3), LULL_BAD_SIZE);
    CHECK_OK(lull_free_pages(pages, 2));
    CHECK_REFUSES(lull_free_pages(pages, 2), LULL_NOT_ALLOCATED);
    CHECK_OK(lull_verify(NULL));
}
