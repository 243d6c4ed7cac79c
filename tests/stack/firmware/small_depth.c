/* The deepest stack that any of the small plan's main calls uses, on a graph that is both deep and
 * wide. This is firmware with the default port and no interrupts. */
#include "paint.h"
#include <lull/stats.h>
#include <stdio.h>

enum {
    LISTS = 200
};

static uintptr_t pool[(32 << 10) / sizeof(uintptr_t)];
static void *volatile lists[LISTS];
static size_t deepest;

static void *measure(void (*function)(void), uintptr_t argument)
{
    size_t depth;
    void *result = call_on_paint(function, argument, 0, &depth);
    if (depth > deepest)
        deepest = depth;
    return result;
}

#define MEASURE(function, argument) measure((void (*)(void))(function), (uintptr_t)(argument))

static size_t cycles(void)
{
    struct lull_stats stats;
    return lull_get_stats(&stats) == LULL_OK ? stats.counters.cycles : 0;
}

int main(void)
{
    bool ok = lull_init(pool, sizeof pool, NULL) == LULL_OK;
    bool idle_collected = false;
    void **node;
    for (size_t i = 0; (node = MEASURE(lull_alloc, sizeof *node)); i++) {
        *node = lists[i % LISTS];
        lists[i % LISTS] = node;
        MEASURE(lull_free, MEASURE(lull_alloc_data, i % 20));
        if (!idle_collected) {
            MEASURE(lull_idle, NULL);
            idle_collected = i % 64 == 0 && cycles();
        }
    }
    ok &= lull_take_error() == LULL_NO_MEMORY && idle_collected;
    MEASURE(lull_collect, 0);
    printf("1..1\n%sok 1 idle time and allocation collect, up to a refusal\n", ok ? "" : "not ");
    printf("# figure any %zu\n", deepest);
    return !ok;
}
