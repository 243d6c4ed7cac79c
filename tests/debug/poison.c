#include "mistakes.h"

enum {
    POISON_BYTE = 0xDE,
    SIZE = 100
};

/* Its neighbours stay, so it becomes a hole of its own. */
static char *freed_object(void)
{
    keep(lull_alloc(SIZE));
    char *object = lull_alloc(SIZE);
    keep(lull_alloc(SIZE));
    lull_free(object);
    return object;
}

static void use_all_memory(void)
{
    while (lull_alloc_data(1) && !stats_now().counters.cycles)
        ;
    while (lull_alloc_data(1) && stats_now().counters.cycles < 3)
        ;
}

TEST(freed_and_collected_objects_are_poisoned)
{
    CHECK(is_filled(freed_object() + GRANULE, SIZE - GRANULE, POISON_BYTE));
    char *large = lull_alloc(20 * KIB);
    lull_collect();
    CHECK(is_filled(large + GRANULE, 20 * KIB - GRANULE, POISON_BYTE));
}

TEST(new_data_is_poison_and_the_rest_is_zero)
{
    CHECK(is_filled(lull_alloc_data(SIZE), SIZE, POISON_BYTE));
    CHECK(is_filled(lull_alloc(SIZE), SIZE, 0));
    CHECK(is_filled(lull_new(&node_type), sizeof(struct node), 0));
}

TEST(a_write_to_any_freed_byte_is_noticed_by_the_next_user)
{
    for (volatile size_t offset = 0; offset < SIZE; offset += offset < 2 * GRANULE ? 1 : 17) {
        sim_start(32 * KIB, NULL);
        char *object = freed_object();
        object[offset] ^= 0x40;
        const void *word = object + offset - offset % sizeof(void *);
        CHECK_PANICS(use_all_memory(), TEXT("free memory was written to, at %p", word));
    }
}

TEST(the_verifier_finds_a_write_to_freed_memory_at_once)
{
    char *object = freed_object();
    CHECK_OK(lull_verify(NULL));
    object[3 * GRANULE] = 0;
    struct lull_fault fault;
    CHECK_REFUSES(lull_verify(&fault), LULL_CORRUPT);
    CHECK_EQ(fault.where, object + 3 * GRANULE);
}

TEST(a_null_that_cuts_a_list_of_holes_short_is_noticed)
{
    char *older = lull_alloc(SIZE);
    void *neighbour = lull_alloc(SIZE);
    keep(lull_alloc(SIZE));
    void **newer = lull_alloc(SIZE);
    keep(lull_alloc(SIZE));
    lull_free(older);
    lull_free(newer);
    newer[0] = NULL;
    CHECK_PANICS(lull_free(neighbour), TEXT("written to, at %p", (void *)newer));
}

TEST(evidence_outlasts_a_merge_with_garbage)
{
    char *object = freed_object();
    object[2 * GRANULE] = 0;
    memset(sim.main.stack, 0, sizeof sim.main.stack);
    lull_collect();
    CHECK_REFUSES(lull_verify(NULL), LULL_CORRUPT);
}

TEST(a_write_to_the_unused_part_of_a_buffer_is_noticed)
{
    char *object = lull_alloc(1);
    object[-3 * (int)GRANULE] = 0;
    CHECK_PANICS(lull_collect(), "free memory was written to");
}

TEST(pages_are_poisoned_when_given_back)
{
    char *pages = lull_alloc_pages(2, 0, NULL);
    memset(pages, 1, 2 * lull_page_size());
    CHECK_OK(lull_free_pages(pages, 2));
    CHECK_OK(lull_verify(NULL));
    pages[lull_page_size()] = 1;
    CHECK_REFUSES(lull_verify(NULL), LULL_CORRUPT);
}

TEST(a_second_free_is_logged)
{
    char *object = freed_object();
    lull_free(object);
    CHECK(sim_logged(TEXT("lull_free(%p) was refused: LULL_NOT_ALLOCATED", (void *)object)));
}
