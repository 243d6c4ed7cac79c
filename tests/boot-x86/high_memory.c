/* For a PC with 4 GiB, part of which lies above the hole where the devices are. */
#include "../../boot/pvh/pvh.h"
#include "../kernel/test.h"

#include <lull/heap.h>
#include <lull/stats.h>

#define GIB ((uint64_t)1 << 30)
#define LOCAL_APIC 0xfee00000

static struct lull_heap *heap_at(uint64_t physical)
{
    const struct lull_heap_config config = {.name = "tied", .bank = from_physical(physical)};
    return must_exist(lull_heap_create(&config), "a heap");
}

TEST(heap_has_all_the_ram_but_not_the_hole)
{
    struct lull_stats stats;
    must_succeed(lull_get_stats(&stats), "reading the statistics");
    CHECK(stats.total > 4 * GIB - GIB / 64 && stats.total < 4 * GIB);

    const struct lull_heap_config in_hole = {.name = "hole", .bank = from_physical(LOCAL_APIC)};
    CHECK(!lull_heap_create(&in_hole) && lull_take_error() == LULL_NOT_IN_HEAP);
}

TEST(kernel_and_heap_lie_in_the_higher_half)
{
    CHECK((uintptr_t)board_name > KERNEL_BASE);
    CHECK((uintptr_t)lull_alloc(1) > PHYSICAL_MEMORY);
}

TEST(list_that_crosses_the_hole_at_every_link_survives)
{
    struct lull_heap *const heaps[] = {heap_at(GIB), heap_at(4 * GIB + GIB / 2)};
    void **list = NULL;
    for (unsigned i = 0; i < 1000; i++) {
        void **node = must_exist(lull_heap_alloc(heaps[i % 2], sizeof(void *), 0), "a node");
        CHECK(((void *)node >= from_physical(4 * GIB)) == i % 2);
        *node = list;
        list = node;
    }
    lull_collect();
    unsigned length = 0;
    for (; list && lull_base(list) == list; list = *list)
        length++;
    CHECK(length == 1000);
}

/* More than 2 GiB, so that a size or offset held in a signed 32 bits would show. */
#define HUGE_SIZE (2 * GIB + GIB / 64)

static void *last_byte_of_huge_object(void)
{
    char *object = lull_alloc_data(HUGE_SIZE);
    return object ? object + HUGE_SIZE - 1 : NULL;
}

TEST(huge_object_is_kept_by_its_last_byte)
{
    char *volatile last = (char *)~make_hidden(last_byte_of_huge_object);
    lull_collect();
    CHECK(lull_base(last) == last + 1 - HUGE_SIZE);
    CHECK(lull_size(last) >= HUGE_SIZE);
    lull_free(lull_base(last));
}
