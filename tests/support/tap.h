/* TAP for a program of one file. A failed check fails the test under way, which goes on. */
#ifndef TESTS_SUPPORT_TAP_H
#define TESTS_SUPPORT_TAP_H

#define CHECK_CONTINUES
#include "check.h"
#include <stdarg.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

static int tests_run, tests_failed;
static bool test_failed;

void check_failed(const char *file, int line, const char *format, ...)
{
    if (test_failed)
        return;
    test_failed = true;
    va_list arguments;
    va_start(arguments, format);
    printf("# %s:%d: ", file, line);
    vprintf(format, arguments);
    printf("\n");
    va_end(arguments);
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

#define RUN(test) run_test(test, #test)

#endif
