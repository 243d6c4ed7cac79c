#include "mistakes.h"

static const char overrun[] = "an object was written past its end";
static const struct lull_type byte_type = {.name = "byte", .size = 1};

static void *from_named_heap(size_t size)
{
    return lull_heap_alloc(lull_heap_create(&(struct lull_heap_config){.name = "a"}), size, 64);
}

static void *from_reservation(size_t size)
{
    CHECK_OK(lull_reservation_begin(KIB));
    void *object = lull_alloc(size);
    CHECK_OK(lull_reservation_end());
    return object;
}

static void *from_handler(size_t size)
{
    void *object;
    CHECK_OK(lull_reserve_for_handlers(2 * KIB));
    lull_collect();
    AS_HANDLER(object = lull_alloc(size));
    return object;
}

static void *by_growing(size_t size)
{
    return lull_realloc(lull_alloc(0), size);
}

static void *by_shrinking(size_t size)
{
    return lull_realloc(lull_alloc(size + 20), size);
}

static void *as_array(size_t size)
{
    return lull_new_array(&byte_type, size);
}

TEST(one_byte_too_many_is_found_whatever_made_the_object)
{
    void *(*const makers[])(size_t) = {lull_alloc,       lull_alloc_data, from_named_heap,
                                       from_handler,     by_shrinking,    by_growing,
                                       from_reservation, as_array};
    for (volatile size_t i = 0; i < LULL_COUNT(makers); i++) {
        for (volatile size_t size = 1; size <= 2 * GRANULE; size++) {
            sim_start(32 * KIB, NULL);
            char *object = makers[i](size);
            CHECK_EQ(lull_size(object), size);
            memset(object, 0xE1, size);
            CHECK_OK(lull_verify(NULL));
            object[size] ^= 0x55;
            CHECK_PANICS(lull_free(object), TEXT("%s, at %p", overrun, (void *)object));
        }
    }
}

TEST(an_overrun_is_found_in_a_live_object_and_in_garbage)
{
    for (volatile int live = 0; live < 2; live++) {
        sim_start(UNIT_RAM, NULL);
        char *object = lull_alloc_data(5000);
        sim.main.stack[0] = live ? object : NULL;
        object[5000] = 0;
        CHECK_REFUSES(lull_verify(NULL), LULL_CORRUPT);
        CHECK_PANICS(lull_collect(), overrun);
    }
}

TEST(an_overrun_names_the_type)
{
    lull_new(&node_type);
    struct node *node = lull_new_array(&node_type, 2);
    ((char *)(node + 2))[0] = 0;
    CHECK_PANICS(lull_collect(), TEXT("%p (struct node)", (void *)node));
}

TEST(shrinking_does_not_hide_an_overrun)
{
    char *object = lull_alloc(20);
    object[20] = 0;
    CHECK_PANICS(lull_realloc(object, 4), overrun);
}

TEST(growing_brings_no_fence_along)
{
    char *object = lull_realloc(memset(lull_alloc(5), 1, 5), 7);
    CHECK(is_filled(object, 5, 1) && is_filled(object + 5, 2, 0));
}

TEST(without_the_spare_byte_a_full_object_is_no_overrun)
{
    sim_start(UNIT_RAM, &(struct lull_config){.no_spare_byte = true});
    char *object = memset(lull_alloc(GRANULE), 0xE0, GRANULE);
    CHECK_EQ(lull_size(object), GRANULE);
    lull_free(object);
    CHECK_OK(lull_verify(NULL));
}

static size_t preemptions;

/* Each thread is preempted between taking its memory and building the fence. */
static void preempt(void)
{
    CHECK_LT(preemptions, 100);
    void (*const self)(void) = sim.released;
    sim.released = NULL;
    CHECK_OK(lull_verify(NULL));
    if (++preemptions < 12) {
        sim.released = self;
        CHECK(lull_alloc(5000));
    }
}

TEST(half_built_objects_are_no_overruns)
{
    lull_free(lull_alloc(100 * KIB));
    sim.released = preempt;
    char *object = lull_alloc(5000);
    CHECK_EQ(preemptions, 12);
    object[5000] = 0;
    CHECK_REFUSES(lull_verify(NULL), LULL_CORRUPT);
}
