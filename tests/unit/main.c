/* Runs the tests whose file or name holds the argument, or all of them, and prints KTAP. */
#define _GNU_SOURCE
#include "unit.h"
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_CPU_SECONDS = 30
};

static struct test *tests;
static struct test **last_link = &tests;

void register_test(struct test *test)
{
    *last_link = test;
    last_link = &test->next;
}

static bool passes(const struct test *test)
{
    (void)fflush(stdout);
    pid_t child = fork();
    CHECK(child >= 0);
    if (!child) {
        CHECK(setrlimit(RLIMIT_CPU, &(struct rlimit){MOST_CPU_SECONDS, MOST_CPU_SECONDS}) == 0);
        sim_start(UNIT_RAM, NULL);
        test->run();
        sim_check_at_rest();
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
    return strstr(test->file, choice) || strstr(test->name, choice);
}

int main(int argc, char **argv)
{
    const char *choice = argc > 1 ? argv[1] : "";
    size_t count = 0;
    for (const struct test *test = tests; test; test = test->next)
        count += is_chosen(test, choice);
    printf("KTAP version 1\n1..%zu\n", count);

    size_t number = 0;
    size_t passed = 0;
    for (const struct test *test = tests; test; test = test->next) {
        if (is_chosen(test, choice)) {
            bool ok = passes(test);
            printf("%sok %zu %s\n", ok ? "" : "not ", ++number, test->name);
            passed += ok;
        }
    }
    return !count || passed != count;
}
