/* What plain C needs, for a growing tree of live plain objects: an idle gap, or else a pause. */
#include "probe.h"
#include "shapes.h"

#include <command.h>
#include <console.h>
#include <memory.h>
#include <report.h>

#define LEAST_LIVE ((size_t)16 << 10)
#define MOST_LIVE ((size_t)16 << 20)

static struct cell *tree_create(size_t count)
{
    if (!count)
        return NULL;
    struct cell *cell = cell_create(true);
    cell->next = tree_create(count / 2);
    cell->other = tree_create(count - 1 - count / 2);
    return cell;
}

static size_t tree_count(const struct cell *cell)
{
    return cell_is_intact(cell) ? 1 + tree_count(cell->next) + tree_count(cell->other) : 0;
}

static bool one_slice_is_done(void *asked)
{
    return (*(unsigned *)asked)++;
}

static bool marking_is_done(void *has_begun)
{
    *(bool *)has_begun |= is_marking();
    return *(bool *)has_begun && !is_marking();
}

static uint64_t idle_until_marked(void)
{
    bool has_begun = false;
    lull_request_cycle();
    const uint64_t began = clock_now();
    lull_idle(marking_is_done, &has_begun);
    const uint64_t length = clock_now() - began;
    CHECK(has_begun && !is_marking());
    return length;
}

/* Gaps of one slice each mark everything, but end no round. The next gap has to hold one. */
static uint64_t gap_after_short_ones(void)
{
    lull_request_cycle();
    for (bool more = true; more;) {
        unsigned asked = 0;
        more = lull_idle(one_slice_is_done, &asked);
    }
    CHECK(is_marking());
    return idle_until_marked();
}

static uint32_t forced_pause(void)
{
    const struct lull_stats before = stats_now();
    holds_start();
    while (stats_now().counters.forced_rounds == before.counters.forced_rounds || is_marking())
        must_exist(lull_alloc_data(before.total / 1024), "garbage");
    return holds_longest();
}

static void report_gap(const char *name, size_t live, uint64_t instructions)
{
    print("# figure %s:%zu %llu\n", name, live >> 10, (unsigned long long)instructions);
    lull_collect();
}

__attribute__((noinline)) static void measure(size_t live)
{
    struct cell *tree = tree_create(live / CELL_BYTES);
    lull_collect();
    report_gap("whole", live, idle_until_marked());
    report_gap("gap", live, gap_after_short_ones());
    report_gap("forced", live, forced_pause());
    CHECK(tree_count(tree) == live / CELL_BYTES);
    tree->next = tree->other = NULL; /* in case a stale word points here */
}

static void gaps(struct text arguments)
{
    (void)arguments;
    clock_start();
    for (size_t live = LEAST_LIVE; live <= MOST_LIVE && live < stats_now().total / 3; live *= 4)
        measure(live);
}
COMMAND("gaps", "the idle gap needed, and the forced pause, by live size", gaps);
