/* Regions never cost much more than they save, and nothing of Lull's own stands in their way. */
#include "regions.h"
#include <lull/finalize.h>

enum {
    CACHE_SLOTS = 4000,
    STABLE_OBJECTS = 8000,
    STORES = 400000
};

/* A cache whose entries are replaced at random, beside plain objects that never change. */
static size_t work_for_a_cache(bool with_regions)
{
    if (with_regions) {
        start_regions(4 * MIB, NULL);
    } else {
        sim_start(4 * MIB, NULL);
        memset(held, 0, sizeof held);
        CHECK_OK(lull_add_root_slots(held, HELD_SLOTS));
    }
    promise(BOTH_PROMISES);
    void **stable = keep(lull_new_array(&lull_ref_type, STABLE_OBJECTS));
    for (size_t i = 0; i < STABLE_OBJECTS; i++)
        LULL_STORE(stable[i], lull_alloc(60));
    void **cache = keep(lull_new_array(&lull_ref_type, CACHE_SLOTS));
    lull_collect();

    const size_t before = work_done();
    for (uint32_t i = 0, random = 1; i < STORES; i++) {
        random = random * 1664525 + 1013904223;
        struct node *node = new_node(&mover_type, i);
        LULL_STORE(cache[(random >> 8) % CACHE_SLOTS], node);
    }
    return work_done() - before;
}

TEST(stores_from_old_to_young_cost_at_most_twice_the_work_without_regions)
{
    const size_t without = work_for_a_cache(false);
    CHECK_LE(work_for_a_cache(true), 2 * without);
}

static void finalize_mover(void *object)
{
    (void)object;
}

TEST(the_records_of_finalizers_do_not_block_compaction)
{
    static const struct lull_type file_type = {"file", .size = 56, LULL_FINALIZER(finalize_mover),
                                               LULL_MOVABLE};
    static void *files[40000];
    start_regions(MIB, NULL);
    CHECK_OK(lull_add_root_slots(files, LULL_COUNT(files)));
    size_t count = 0;
    for (void *file; (file = lull_new(&file_type)); count++)
        LULL_STORE(files[count], file);
    lull_take_error();
    for (size_t i = 0; i < count; i++)
        LULL_STORE(files[i], i % 50 ? NULL : files[i]);
    lull_collect();
    lull_run_finalizers(NULL, SIZE_MAX);
    CHECK(lull_alloc_data(64 * KIB));
}
