/* Runs one workload on one allocator, and prints a name and a number on each line. */
#include "bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_PER_OPTION = 100000000,
    LEAST_DEPTH = 4,
    MOST_DEPTH = 24
};

static const struct workload {
    const char *name;
    void (*run)(void);
    bool needs_collector;
} workloads[] = {
    {"trees", run_trees, false},
    {"churn", run_churn, false},
    {"churn-data", run_churn_data, false},
    {"ring", run_ring, false},
    {"ring-default", run_ring_default, true},
    {"mark-list", run_mark_list, true},
    {"mark-tree", run_mark_tree, true},
    {"mark-graph", run_mark_graph, true},
    {"mark-comb", run_mark_comb, true},
    {"holes", run_holes, true},
    {"no-holes", run_no_holes, true},
    {"tiny", run_tiny, true},
    {"pairs", run_pairs, false},
    {"page-pairs", run_page_pairs, false},
    {"gateway", run_gateway, false},
    {"gateway-idle", run_gateway_idle, true},
    {"duktape", run_duktape, false},
};
#define WORKLOADS_END (workloads + sizeof(workloads) / sizeof(workloads[0]))

struct options options = {
    .scale = 100, .heap_percent = 200, .slots = 50000, .depth = 16, .threads = 1, .seed = 1};

static bool is_offered(const struct workload *workload)
{
    return HEAP_COLLECTS || !workload->needs_collector;
}

__attribute__((noreturn)) static void refuse(const char *what, const char *text)
{
    (void)fprintf(stderr, "%s: '%s'\n", what, text);
    (void)fputs("arguments: [-h HEAP% | -k HEAP-KIB] [-n SLOTS] [-d DEPTH] [-m MARK-STACK] "
                "[-s SEED] [-t THREADS] [-i IDLE-THREADS] WORKLOAD [SCALE%]\nworkloads:",
                stderr);
    for (const struct workload *workload = workloads; workload < WORKLOADS_END; workload++)
        if (is_offered(workload))
            (void)fprintf(stderr, " %s", workload->name);
    (void)fputs("\n", stderr);
    exit(2);
}

static size_t number(const char *text)
{
    char *end;
    const unsigned long value = strtoul(text, &end, 10);
    if (*end || !value || value > MOST_PER_OPTION)
        refuse("not a number from 1 to 100000000", text);
    return value;
}

static size_t depth(const char *text)
{
    const size_t value = number(text);
    if (value < LEAST_DEPTH || value > MOST_DEPTH || value % 2)
        refuse("not an even depth from 4 to 24", text);
    return value;
}

static const char *parse(int count, char **arguments)
{
    for (int letter; (letter = getopt(count, arguments, "h:k:n:d:m:s:t:i:")) != -1;) {
        if (letter == 'h')
            options.heap_percent = number(optarg);
        else if (letter == 'k')
            options.heap_kib = number(optarg);
        else if (letter == 'n')
            options.slots = number(optarg);
        else if (letter == 'd')
            options.depth = depth(optarg);
        else if (letter == 'm')
            options.mark_stack = number(optarg);
        else if (letter == 's')
            options.seed = number(optarg);
        else if (letter == 't')
            options.threads = number(optarg);
        else if (letter == 'i')
            options.helpers = number(optarg);
        else
            refuse("bad option", arguments[optind - 1]);
    }
    if (optind + 2 < count)
        refuse("one argument too many", arguments[optind + 2]);
    if (optind + 1 < count)
        options.scale = number(arguments[optind + 1]);
    return optind < count ? arguments[optind] : "";
}

int main(int count, char **arguments)
{
    const char *name = parse(count, arguments);
    for (const struct workload *workload = workloads; workload < WORKLOADS_END; workload++) {
        if (is_offered(workload) && strcmp(workload->name, name) == 0) {
            workload->run();
            return 0;
        }
    }
    refuse("no such workload", name);
}
