/* Firmware with a planted leak and a use after free. It says what came of each. */
#define _GNU_SOURCE
#include "../support/tap.h"
#include <lull/malloc.h>
#include <stdlib.h>
#include <string.h>

static void *volatile sink;
static char *volatile reachable;
static size_t lines_about_the_leak;

static NOINLINE bool planted_leak(void)
{
    sink = malloc(1001);
    bool worked = sink;
    sink = NULL;
    return worked;
}

static void print(void *arg, const char *text)
{
    (void)arg;
    lines_about_the_leak += strchr(text, '\n') != NULL;
    (void)fputs(text, stdout);
}

static size_t report(void)
{
    scrub_stack();
    return lull_print_leaks(&(struct lull_sink){print, NULL});
}

static void only_lost_blocks_are_reported_and_they_stay(void)
{
    reachable = strdup("reachable");
    sink = lull_alloc(100);
    CHECK(report() == 0);
    for (int i = 0; i < 3; i++)
        planted_leak();
    CHECK(report() == 3 && report() == 3 && lines_about_the_leak == 9);
    CHECK(!strcmp(reachable, "reachable"));
}

static void the_report_works_after_a_restart(void)
{
    reachable = NULL;
    lull_shutdown();
    planted_leak();
    CHECK(report() == 1 && report() == 1);
}

static void there_is_no_report(void)
{
    planted_leak();
    CHECK(report() == 0 && lull_take_error() == LULL_BAD_CONFIG);
}

static size_t leaks_until_full(void)
{
    size_t count = 0;
    while (count < 3000 && planted_leak())
        count++;
    return count;
}

static void the_leak_is_collected(void)
{
    CHECK(leaks_until_full() == 3000);
}

static void the_leak_fills_the_heap(void)
{
    CHECK(leaks_until_full() < 256);
}

static void free_frees_at_once(void)
{
    reachable = malloc(100);
    CHECK(lull_base(reachable));
    free(reachable);
    CHECK(!lull_base(reachable)); /* NOLINT(clang-analyzer-unix.Malloc) */
}

static void a_block_outlives_free_and_realloc(void)
{
    char *volatile freed = strdup("freed");
    char *volatile moved = strdup("moved");
    free(freed);
    free(realloc(moved, 5000));
    for (int i = 0; i < 100000; i++)
        sink = strdup("other");
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc) */
    CHECK(!strcmp(freed, "freed") && !strcmp(moved, "moved"));
}

int main(void)
{
    if (lull_malloc_policy() == LULL_FREE_IGNORED)
        RUN(a_block_outlives_free_and_realloc);
    else
        RUN(free_frees_at_once);
    if (lull_malloc_policy() == LULL_REPORT_LEAKS) {
        RUN(only_lost_blocks_are_reported_and_they_stay);
        RUN(the_report_works_after_a_restart);
        RUN(the_leak_fills_the_heap);
    } else {
        RUN(there_is_no_report);
        RUN(the_leak_is_collected);
    }
    return finish_tests();
}
