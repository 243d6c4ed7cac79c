/* What the programs around the manual's samples share. */
#ifndef TESTS_DOCS_MANUAL_H
#define TESTS_DOCS_MANUAL_H

#include "../support/check.h"
#include <lull/stats.h>
#include <string.h>

static inline void start_on_fresh_ram(void)
{
    static _Alignas(16) char fresh[1 << 20];
    lull_shutdown();
    CHECK_OK(lull_init(fresh, sizeof fresh, NULL));
}

static inline struct lull_stats stats_now(void)
{
    struct lull_stats stats;
    CHECK_OK(lull_get_stats(&stats));
    return stats;
}

/* Runs `scene`, and then wipes the stack that it used, so that no stale word keeps its garbage. */
__attribute__((noinline, unused)) static void play(void (*volatile scene)(void))
{
    scene();
    volatile char *below = __builtin_alloca(16 << 10);
    for (size_t i = 0; i < 16 << 10; i++)
        below[i] = 0;
}

#endif
