/* The heap's interface. */
#include "rig.h"
#include <lull/stats.h>

void xPortResetHeapMinimumEverFreeHeapSize(void);

NOINLINE static uintptr_t make_block_around(uintptr_t hidden)
{
    void **block = pvPortMalloc(100);
    CHECK(block && (uintptr_t)block % portBYTE_ALIGNMENT == 0);
    block[24] = UNHIDE(hidden);
    return ~(uintptr_t)block;
}

NOINLINE static void free_hidden(uintptr_t block)
{
    vPortFree(UNHIDE(block));
}

static void blocks_live_until_freed(void)
{
    vPortFree(pvPortMalloc(1));
    const uintptr_t object = make_hidden();
    const uintptr_t first = make_block_around(object);
    const uintptr_t second = make_block_around(UINTPTR_MAX);
    const uintptr_t third = make_block_around(UINTPTR_MAX);
    free_hidden(second);
    collect_all();
    CHECK(is_alive(first) && is_alive(object) && !is_alive(second) && is_alive(third));
    free_hidden(first);
    free_hidden(third);
    CHECK(!is_alive(first) && !is_alive(third));
    collect_all();
    CHECK(!is_alive(object));
}

static void bad_sizes_fail(void)
{
    const uint32_t before = failed_allocations;
    vPortFree(NULL);
    CHECK(!pvPortMalloc(0) && !pvPortMalloc(SIZE_MAX) && !pvPortMalloc(configTOTAL_HEAP_SIZE));
    CHECK_EQ(failed_allocations, before + 3);
    CHECK(!pvPortCalloc(SIZE_MAX / 2 + 2, 2));
    CHECK(xTaskCreate(NULL, "huge", configTOTAL_HEAP_SIZE / 4, NULL, 1, NULL) != pdPASS);
    lull_take_error();
}

static void figures_follow(void)
{
    HeapStats_t before;
    HeapStats_t after;
    vPortFree(pvPortMalloc(8000));
    xPortResetHeapMinimumEverFreeHeapSize();
    vPortGetHeapStats(&before);
    CHECK_EQ(before.xMinimumEverFreeBytesRemaining, before.xAvailableHeapSpaceInBytes);
    char *block = pvPortCalloc(1000, 4);
    CHECK(block && !block[0] && !block[3999]);
    CHECK_LE(xPortGetFreeHeapSize() + 4000, before.xAvailableHeapSpaceInBytes);
    vPortFree(block);
    vPortGetHeapStats(&after);
    CHECK_EQ(after.xAvailableHeapSpaceInBytes, before.xAvailableHeapSpaceInBytes);
    CHECK_LE(xPortGetMinimumEverFreeHeapSize() + 4000, after.xAvailableHeapSpaceInBytes);
    CHECK_EQ(after.xNumberOfSuccessfulAllocations, before.xNumberOfSuccessfulAllocations + 1);
    CHECK_EQ(after.xNumberOfSuccessfulFrees, before.xNumberOfSuccessfulFrees + 1);
}

static void regions_are_added(void)
{
    static uint8_t more[4096];
    const HeapRegion_t regions[] = {{more + 1, sizeof more - 1}, {NULL, 0}};
    const size_t before = xPortGetFreeHeapSize();
    vPortDefineHeapRegions(regions);
    CHECK_LE(before + 2048, xPortGetFreeHeapSize());
}

static void free_it(void *address)
{
    vPortFree(address);
    FAIL("no panic");
}

static void queue_at(void *storage)
{
    static StaticQueue_t block;
    xQueueCreateStatic(1, sizeof(void *), storage, &block);
    FAIL("no panic");
}

static void expect_refusal(TaskFunction_t mistake, void *address, const char *words, unsigned holds)
{
    static StackType_t stack[TASK_DEPTH];
    static StaticTask_t block;
    expect_panic(words, holds);
    xTaskCreateStatic(mistake, "mistake", TASK_DEPTH, address, SCENE_PRIORITY + 1, stack, &block);
    CHECK(has_panicked());
    vTaskDelay(2);
}

static void mistakes_are_named(void)
{
    static void *storage[4];
    char *block = pvPortMalloc(64);
    expect_refusal(free_it, block + 16, "vPortFree", 1);
    vPortFree(block);
    expect_refusal(free_it, block, "vPortFree", 1);
    expect_refusal(free_it, storage + 2, "vPortFree", 1);
    expect_refusal(queue_at, (char *)storage + 1, "xQueueCreateStatic", 0);
}

/* The first is played by `main`. */
const struct scene heap_scenes[] = {
    {"pvPortMalloc serves main", blocks_live_until_freed},
    {"a block and what it points to live until vPortFree", blocks_live_until_freed},
    {"bad sizes fail, and call the hook", bad_sizes_fail},
    {"the heap's figures follow its use", figures_follow},
    {"regions are added", regions_are_added},
    {"a bad free and a misaligned queue are named", mistakes_are_named},
    {0},
};
