#include "bench.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <valgrind/callgrind.h>

enum {
    EXIT_OUT_OF_MEMORY = 3
};

static uint64_t began;
static uint64_t swept_before;
static size_t resident_at_first;

void report(const char *name, uint64_t value)
{
    printf("%s %" PRIu64 "\n", name, value);
}

void out_of_memory(void)
{
    (void)fputs("out of memory\n", stderr);
    exit(EXIT_OUT_OF_MEMORY);
}

void wrong_result(const char *what)
{
    (void)fprintf(stderr, "wrong result: %s\n", what);
    exit(EXIT_FAILURE);
}

static size_t peak_resident(void)
{
    static const char label[] = "VmHWM:";
    FILE *status = must(fopen("/proc/self/status", "r"));
    size_t kibibytes = 0;
    for (char line[256]; fgets(line, sizeof(line), status);)
        if (strncmp(line, label, strlen(label)) == 0)
            kibibytes = strtoul(line + strlen(label), NULL, 10);
    (void)fclose(status);
    return kibibytes * 1024;
}

void open_heap(size_t size)
{
    resident_at_first = peak_resident();
    if (!heap_open(size, &options))
        out_of_memory();
    check(heap_start_helpers(options.helpers), "this allocator cannot use those threads");
    report("heap", size);
}

void open_heap_for(size_t peak_live)
{
    open_heap(options.heap_kib ? options.heap_kib << 10 : peak_live * options.heap_percent / 100);
    report("live", peak_live);
}

uint64_t nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

#ifdef HEAP_CLOCK
/* Keeping the longest of some times takes more instructions in one run than in another. */
uint64_t HEAP_CLOCK(void)
{
    static _Atomic uint64_t readings;
    return RUNNING_ON_VALGRIND ? ++readings : nanoseconds();
}
#endif

void measure_begin(void)
{
    swept_before = heap_sweep_time();
    CALLGRIND_START_INSTRUMENTATION;
    began = nanoseconds();
}

void measure_end(size_t operations)
{
    const uint64_t elapsed = nanoseconds() - began;
    CALLGRIND_STOP_INSTRUMENTATION;
    report("nanoseconds", elapsed);
    report("sweeping", heap_sweep_time() - swept_before);
    report("operations", operations);
    report("resident", peak_resident() - resident_at_first);
}

void *scratch(size_t size)
{
    void *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    return must(memory == MAP_FAILED ? NULL : memory);
}

void fill_log_uniform(uint16_t *table, size_t least, size_t most)
{
    const double span = (double)most / (double)least;
    for (size_t i = 0; i < SIZE_TABLE_LENGTH; i++)
        table[i] = (uint16_t)lround((double)least * pow(span, (double)i / (SIZE_TABLE_LENGTH - 1)));
}
