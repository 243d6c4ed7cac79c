/* model SEED OPERATIONS [-v]: runs the programs with seeds from SEED on, until there have been that
 * many operations. With 0 it runs one program; -v names each operation, and checks after each.
 * With REGIONS in the environment, every program uses regions; with MODEST, the programs are those
 * of progress.c. */
#define _GNU_SOURCE
#include "model.h"
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

enum {
    MOST_CPU_SECONDS = 60, /* for one program */
    LONG_RUN = 1000000     /* operations */
};

static char verdict[512];
static bool are_modest;

static void give_verdict(int signal_number)
{
    (void)signal_number;
    _exit(write(STDOUT_FILENO, verdict, strlen(verdict)) < 0 ? 2 : 1);
}

static bool parse(const char *text, uint64_t *number)
{
    char *end;
    *number = strtoull(text, &end, 10);
    return *text >= '0' && *text <= '9' && !*end;
}

static void run_programs(const char *command, uint64_t seed, uint64_t operations)
{
    const int endings[] = {SIGABRT, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGVTALRM};
    for (size_t i = 0; i < LULL_COUNT(endings); i++)
        CHECK(signal(endings[i], give_verdict) != SIG_ERR);
    do {
        (void)snprintf(verdict, sizeof verdict,
                       "not ok 1 the heap agrees with its shadow; replay: %s%.400s %" PRIu64 " 0\n",
                       are_modest             ? "MODEST=1 "
                       : tally.always_regions ? "REGIONS=1 "
                                              : "",
                       command, seed);
        setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = MOST_CPU_SECONDS}, NULL);
        if (!SMALL_PLAN && are_modest)
            run_modest_program(seed++);
        else
            run_seeded_program(seed++);
    } while (tally.operations < operations);
}

static bool small_plan_met_trouble(void)
{
    printf("# %zu cycles, %zu marked again, %zu refusals, %" PRIu64 " interrupts, %" PRIu64
           " preemptions\n",
           tally.counters.cycles, tally.remarks, tally.refusals, tally.interrupts,
           tally.preemptions);
    return tally.remarks && tally.refusals;
}

/* A short run has too few programs for that. */
static bool took_every_path(void)
{
    static const char *const names[PATHS] = {"grown in place",
                                             "shrunk in place",
                                             "tight objects of whole pages",
                                             "of them typed",
                                             "parts of runs freed",
                                             "uncollectable objects",
                                             "objects for handlers that did not wait",
                                             "more while a thread had the lock",
                                             "deferred frees",
                                             "joined banks seen",
                                             "banks shortened",
                                             "banks removed",
                                             "cached at rest",
                                             "cached in the sweep",
                                             "cached by handlers",
                                             "reused by threads",
                                             "reused by handlers",
                                             "pages cached"};
#ifdef LULL_DEBUG
    const enum path count = CACHED_AT_REST;
#else
    const enum path count = PATHS;
#endif
    bool ok = true;
    for (enum path path = 0; path < count; path++) {
        printf("# %zu %s\n", tally.paths[path], names[path]);
        ok &= tally.paths[path] != 0;
    }
    return ok || tally.operations < LONG_RUN;
}

static bool incremental_plan_met_trouble(void)
{
    const struct lull_counters *counters = &tally.counters;
    printf("# %zu cycles, %zu paid slices, %zu forced rounds, %zu full collections, %zu failures, "
           "%" PRIu64 " interrupts, %" PRIu64 " preemptions\n",
           counters->cycles, counters->paid_slices, counters->forced_rounds,
           counters->full_collections, counters->failures, tally.interrupts, tally.preemptions);
    printf("# regions: %zu young and %zu mixed collections, %zu abandoned, %zu short of room, %zu "
           "compactions, %" PRIu64 " moves\n",
           tally.young_collections, tally.mixed_collections, tally.abandoned, tally.short_of_room,
           tally.compactions, tally.moves);
    bool ok = counters->idle_work && counters->paid_slices && counters->forced_rounds &&
              counters->masked_rounds && counters->full_collections && counters->failures;
    if (tally.always_regions)
        ok &= tally.young_collections && tally.mixed_collections && tally.abandoned &&
              tally.short_of_room && tally.compactions && tally.moves;
    return took_every_path() && ok;
}

/* A run that never got into trouble would prove little. */
static bool report_reach(void)
{
    if (!SMALL_PLAN && are_modest) {
        const bool ok = met_every_hardship();
        printf("%sok 2 every hardship was met\n", ok ? "" : "not ");
        return ok;
    }
    bool ok = SMALL_PLAN ? small_plan_met_trouble() : incremental_plan_met_trouble();
    const struct operation *missed = operation_never_run();
    if (missed)
        printf("# %s never ran\n", missed->name);
    ok &= !missed && tally.interrupts && tally.preemptions;
    printf("%sok 2 every operation and escalation took place\n", ok ? "" : "not ");
    return ok;
}

int main(int argc, char **argv)
{
    uint64_t seed;
    uint64_t operations;
    tally.verbose = argc == 4 && !strcmp(argv[3], "-v");
    tally.always_regions = getenv("REGIONS");
    are_modest = getenv("MODEST");
    if (argc != 3 + tally.verbose || !parse(argv[1], &seed) || !parse(argv[2], &operations)) {
        (void)fprintf(stderr, "usage: %s SEED OPERATIONS [-v]\n", argv[0]);
        return 2;
    }
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    printf("KTAP version 1\n1..%d\n", operations ? 2 : 1);
    run_programs(argv[0], seed, operations);
    printf("ok 1 the heap agrees with its shadow for %" PRIu64 " operations\n", tally.operations);
    return operations && !report_reach();
}
