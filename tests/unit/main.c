#define _GNU_SOURCE
#include "unit.h"
#include <stdlib.h>
#include <sys/resource.h>

enum {
    MOST_CPU_SECONDS = 30
};

static void run_simulated(void (*test)(void))
{
    CHECK(setrlimit(RLIMIT_CPU, &(struct rlimit){MOST_CPU_SECONDS, MOST_CPU_SECONDS}) == 0);
    sim_promises = getenv("NO_PROMISES") ? 0 : BOTH_PROMISES;
    sim_start(UNIT_RAM, NULL);
    test();
    sim_check_at_rest();
}

int main(int argc, char **argv)
{
    return run_tests(argc > 1 ? argv[1] : NULL, &(struct setting){"", run_simulated}, 1);
}
