/* TAP for programs that are also built against another library than Lull. */
#ifndef TESTS_DROPIN_EXPECT_H
#define TESTS_DROPIN_EXPECT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

static int tests_run, tests_failed;
static bool test_failed;

static void expect(bool holds, int line, const char *text)
{
    if (!holds && !test_failed)
        printf("# line %d: %s\n", line, text);
    test_failed |= !holds;
}

/* Overwrites the dead part of the stack, where old pointers linger. */
static NOINLINE void scrub_stack(void)
{
    volatile uintptr_t words[512];
    for (size_t i = 0; i < sizeof words / sizeof words[0]; i++)
        words[i] = 0;
}

static NOINLINE void run_test(void (*test)(void), const char *name)
{
    test_failed = false;
    scrub_stack();
    test();
    tests_failed += test_failed;
    printf("%s %d %s\n", test_failed ? "not ok" : "ok", ++tests_run, name);
}

static int finish_tests(void)
{
    printf("1..%d\n", tests_run);
    return tests_failed != 0;
}

#define EXPECT(condition) expect(condition, __LINE__, #condition)
#define RUN(test) run_test(test, #test)

#endif
