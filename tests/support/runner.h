/* Tests that each run in a process of their own, so that a crash fails only one. */
#ifndef TESTS_SUPPORT_RUNNER_H
#define TESTS_SUPPORT_RUNNER_H

#include "check.h"

struct test {
    const char *file;
    const char *name;
    void (*run)(void);
    struct test *next;
};

void register_test(struct test *test);

#define TEST(name)                                                 \
    static void name(void);                                        \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        static struct test test = {__FILE__, #name, name, NULL};   \
        register_test(&test);                                      \
    }                                                              \
    static void name(void)

/* One way to run every test. */
struct setting {
    const char *suffix; /* for its name */
    void (*run)(void (*test)(void));
};

/* Runs the tests whose file or name holds `choice`, or all if that is NULL, and prints KTAP.
 * Returns the exit code. */
int run_tests(const char *choice, const struct setting *settings, size_t count);

#endif
