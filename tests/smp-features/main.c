#define _GNU_SOURCE
#include "rig.h"
#include <lull/debug.h>
#include <lull/stats.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    RAM_BYTES = 1 << 20,
    SECONDS_FOR_A_HANG = 60
};

static void run_in_mode(void (*test)(void), bool strict)
{
    alarm(SECONDS_FOR_A_HANG);
    void *ram = mmap(NULL, RAM_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(ram != MAP_FAILED);
    CHECK_OK(
        lull_init(ram, RAM_BYTES, &(struct lull_config){.strict = strict, .slice_work = 1000}));
    test();
    CHECK_OK(lull_verify(NULL));
}

static void run_strictly(void (*test)(void))
{
    run_in_mode(test, true);
}

static void run_plainly(void (*test)(void))
{
    run_in_mode(test, false);
}

/* Outside strict mode the threads stand still for more of the marking, so fewer races show. */
#ifdef UNDER_THREAD_SANITIZER
#define MODES 1
#else
#define MODES 2
#endif

int main(int argc, char **argv)
{
    static const struct setting modes[] = {{", in strict mode", run_strictly}, {"", run_plainly}};
    return run_tests(argc > 1 ? argv[1] : NULL, modes, MODES);
}
