/* Runs the tests whose name holds the argument, or all of them, and prints TAP. */
#define _GNU_SOURCE
#include "rig.h"
#include <lull/debug.h>
#include <lull/stats.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    RAM_BYTES = 1 << 20,
    SECONDS_FOR_A_HANG = 60
};

/* Outside strict mode the threads stand still for more of the marking, so fewer races show. */
#ifdef UNDER_THREAD_SANITIZER
#define FIRST_MODE 1
#else
#define FIRST_MODE 0
#endif

static struct test *tests;
static struct test **last_link = &tests;

void register_test(struct test *test)
{
    *last_link = test;
    last_link = &test->next;
}

static void run_here(const struct test *test, bool strict)
{
    alarm(SECONDS_FOR_A_HANG);
    void *ram = mmap(NULL, RAM_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(ram != MAP_FAILED);
    CHECK_OK(
        lull_init(ram, RAM_BYTES, &(struct lull_config){.strict = strict, .slice_work = 1000}));
    test->run();
    CHECK_OK(lull_verify(NULL));
}

static bool passes(const struct test *test, bool strict)
{
    (void)fflush(stdout);
    pid_t child = fork();
    CHECK(child >= 0);
    if (!child) {
        run_here(test, strict);
        exit(0);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child);
    if (WIFSIGNALED(status))
        printf("# %s\n", strsignal(WTERMSIG(status)));
    return status == 0;
}

int main(int argc, char **argv)
{
    size_t count = 0;
    size_t passed = 0;
    for (const struct test *test = tests; test; test = test->next) {
        bool chosen = strstr(test->name, argc > 1 ? argv[1] : "");
        for (int strict = FIRST_MODE; chosen && strict < 2; strict++) {
            bool ok = passes(test, strict);
            printf("%sok %zu %s%s\n", ok ? "" : "not ", ++count, test->name,
                   strict ? ", in strict mode" : "");
            passed += ok;
        }
    }
    printf("1..%zu\n", count);
    return !count || passed != count;
}
