/* The program keeps the C library's malloc, and objects in its blocks. */
#include "firmware.h"
#include <stdlib.h>

#ifdef WITH_REGIONS
#include <lull/regions.h>
#endif

enum {
    POOL_BYTES = 8 * 1024,
    SLOTS = 4096
};

static void *volatile *volatile block;

/* The object is old when the heap grows, and a collection may be under way. */
static bool follows_growth_within_a_cycle(void)
{
    static void *volatile at_first;
    const uintptr_t hidden = plant(&at_first);
    for (int i = 0; i < 400; i++) {
        lull_alloc(64);
        lull_idle(NULL, NULL);
        void *volatile *next = calloc(16, sizeof *next);
        next[15] = at_first ? at_first : block[15];
        at_first = block[15] = NULL;
        block = next;
        scrub_stack();
    }
    return survives(hidden);
}

#ifdef WITH_REGIONS
static NOINLINE uintptr_t plant_young(void *volatile *slot)
{
    *slot = lull_new(&lull_ref_type);
    return ~(uintptr_t)*slot;
}

/* No cycle has looked at the heap since it grew. */
static bool keeps_a_young_object(void)
{
    static uintptr_t ram[32 * 1024 / sizeof(uintptr_t)];
    lull_shutdown();
    if (lull_init(ram, sizeof ram, NULL) != LULL_OK || lull_regions_start(NULL) != LULL_OK)
        return false;
    block = calloc(SLOTS, sizeof *block);
    const uintptr_t hidden = plant_young(&block[SLOTS - 1]);
    scrub_stack();
    lull_collect_young();
    return is_allocated(hidden);
}
#endif

int main(void)
{
    static uintptr_t pool[POOL_BYTES / sizeof(uintptr_t)];
    const bool started = lull_init(pool, sizeof pool, NULL) == LULL_OK;
    lull_collect(); /* before the C library has a heap */
    check(started, "starts");

    block = malloc(sizeof *block);
    check(is_root(block), "a_block_is_a_root");
    block = calloc(SLOTS, sizeof *block);
    check(is_root(&block[SLOTS - 1]), "so_is_one_that_made_the_heap_grow");
    check(follows_growth_within_a_cycle(), "so_is_each_as_the_heap_keeps_growing");

    lull_shutdown();
    check(lull_init(malloc(POOL_BYTES), POOL_BYTES, NULL) == LULL_OK, "starts_in_a_block");
    block = calloc(SLOTS, sizeof *block);
    check(is_root(&block[SLOTS - 1]), "a_block_beyond_that_pool_is_a_root");
    void *volatile *volatile holder = lull_alloc(sizeof *holder);
    const uintptr_t held = plant(holder);
    holder = NULL;
    check(!survives(held), "that_pool_is_no_root");
#ifdef WITH_REGIONS
    check(keeps_a_young_object(), "a_block_is_a_root_of_a_young_collection");
#endif
    return finish();
}
