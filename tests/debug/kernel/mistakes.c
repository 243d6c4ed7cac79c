/* Mistakes for the debug build to catch on a real CPU. */
#include "command.h"
#include "memory.h"
#include "report.h"

#include <lull/debug.h>
#include <lull/stats.h>

struct box {
    void *content;
};
static const struct lull_field box_fields[] = {LULL_REF(struct box, content)};
static const struct lull_type box_type = {LULL_LAYOUT(struct box, box_fields)};

static volatile uintptr_t hidden[4];

__attribute__((noinline)) static void make_contents(void)
{
    for (size_t i = 0; i < LULL_COUNT(hidden); i++)
        hidden[i] = ~(uintptr_t)must_exist(lull_alloc_data(1), "a content");
}

/* A box that is born during marking is not scanned, unless a neighbour is, so they get a heap of
 * their own. There are several, as a stale word may keep one of the contents alive. */
__attribute__((noinline)) static struct box *store_without_barrier(void)
{
    static const struct lull_heap_config config = {.name = "boxes"};
    struct lull_heap *heap = must_exist(lull_heap_create(&config), "a heap");
    lull_request_cycle();
    lull_step();
    struct box *boxes = must_exist(lull_heap_new(heap, &box_type, LULL_COUNT(hidden), 0), "boxes");
    for (size_t i = 0; i < LULL_COUNT(hidden); i++)
        boxes[i].content = (void *)~hidden[i];
    return boxes;
}

static void mistake(struct text which)
{
    lull_collect();
    if (text_equals(which, "barrier")) {
        make_contents();
        struct box *volatile boxes = store_without_barrier();
        lull_collect();
        (void)boxes;
        return;
    }
    volatile char *bytes = must_exist(lull_alloc(40), "a victim");
    if (text_equals(which, "overrun"))
        bytes[40] = 0;
    lull_free((void *)bytes);
    if (text_equals(which, "freed"))
        bytes[36] = 0;
    CHECK(lull_verify(NULL) == LULL_OK);
    CHECK(lull_debug_warnings() == 0);
}
COMMAND("mistake", "make one: barrier, overrun, freed or none", mistake);
