#define _GNU_SOURCE
#include "runner.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static struct test *tests;
static struct test **last_link = &tests;

void register_test(struct test *test)
{
    *last_link = test;
    last_link = &test->next;
}

static bool passes(const struct test *test, const struct setting *setting)
{
    (void)fflush(stdout);
    pid_t child = fork();
    CHECK(child >= 0);
    if (!child) {
        setting->run(test->run);
        exit(0);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child);
    if (WIFSIGNALED(status))
        printf("# %s\n", strsignal(WTERMSIG(status)));
    return status == 0;
}

static bool is_chosen(const struct test *test, const char *choice)
{
    return !choice || strstr(test->file, choice) || strstr(test->name, choice);
}

int run_tests(const char *choice, const struct setting *settings, size_t count)
{
    size_t planned = 0;
    for (const struct test *test = tests; test; test = test->next)
        planned += is_chosen(test, choice) ? count : 0;
    printf("KTAP version 1\n1..%zu\n", planned);

    size_t number = 0;
    size_t passed = 0;
    for (const struct test *test = tests; test; test = test->next) {
        for (size_t i = 0; i < count && is_chosen(test, choice); i++) {
            bool ok = passes(test, &settings[i]);
            printf("%sok %zu %s%s\n", ok ? "" : "not ", ++number, test->name, settings[i].suffix);
            passed += ok;
        }
    }
    return !planned || passed != planned;
}
