/* The same roots in slices, in strict mode, beside regions, and under gc.h. */
#define _GNU_SOURCE
#include "rig.h"

#ifndef LULL_SMALL
#include "../../gc/compat/include/gc.h"
#include <lull/regions.h>
#include <lull/report.h>
#include <lull/roots.h>
#include <lull/stats.h>
#include <stdlib.h>
#include <string.h>

static void **outside; /* from malloc, and so no root */

static struct lull_stats stats_now(void)
{
    struct lull_stats stats;
    CHECK_OK(lull_get_stats(&stats));
    return stats;
}

static bool step(void)
{
    scrub();
    lull_step();
    return stats_now().phase != LULL_RESTING;
}

/* Strict mode reads each library only once, so a pass that loses its place loses objects. */
TEST(unloading_between_any_two_slices_hides_no_other_library)
{
    start((struct lull_config){.strict = true, .slice_work = 2048});
    bool reached = true;
    for (size_t moment = 0; reached; moment++) {
        void *libraries[] = {load(models[0]), load(models[1]), load(models[3])};
        hidden before = put_prize(plugin_in(libraries[0])->in_data);
        hidden after = put_prize(plugin_in(libraries[2])->in_data);
        reached = false;
        lull_request_cycle();
        for (size_t slice = 0; step(); slice++) {
            if (slice == moment && stats_now().phase == LULL_MARKING) {
                CHECK(!dlclose(libraries[1]));
                libraries[1] = moment % 2 ? load(models[1]) : NULL;
                reached = true;
            }
        }
        CHECK(is_alive(before) && is_alive(after));
        for (size_t i = 0; i < 3; i++)
            CHECK(!libraries[i] || !dlclose(libraries[i]));
    }
    CHECK_EQ(stats_now().counters.forced_rounds, 0);
}

/* No barrier sees either move, and each slice finds the pointer in the other place. */
static void juggle(pthread_key_t key, size_t phase)
{
    void *on_stack = NULL;
    hidden prize = make_prize();
    lull_request_cycle();
    size_t slice = phase;
    do {
        bool in_key = slice++ % 2;
        put_in_key(key, in_key ? prize : ~(hidden)0);
        put(&on_stack, in_key ? ~(hidden)0 : prize);
    } while (step());
    CHECK(is_alive(prize));
}

TEST(a_key_needs_no_barrier_in_strict_mode)
{
    pthread_key_t keys[KEYS];
    start((struct lull_config){.strict = true, .slice_work = 1 << 20});
    make_keys(keys);
    juggle(keys[0], 0);
    juggle(keys[0], 1);
    CHECK_EQ(stats_now().counters.forced_rounds, 0);
    juggle(keys[KEYS - 1], 0);
    juggle(keys[KEYS - 1], 1);
}

struct cell {
    uintptr_t value;
};

static const struct lull_type cell_type = {LULL_LEAF(struct cell), LULL_MOVABLE};

NOINLINE static hidden make_cell(void **exact)
{
    LULL_STORE(*exact, lull_new(&cell_type));
    return ~(hidden)*exact;
}

NOINLINE static bool has_moved(void **exact, hidden cell)
{
    return (hidden)*exact != ~cell;
}

static bool moves(void **exact, hidden cell)
{
    scrub();
    CHECK_OK(lull_collect_young());
    return has_moved(exact, cell);
}

TEST(regions_move_nothing_that_these_roots_point_to)
{
    pthread_key_t keys[KEYS];
    void **exact = outside = calloc(1, sizeof *exact);
    start((struct lull_config){0});
    CHECK_OK(lull_regions_start(&(struct lull_region_config){.stress = true}));
    CHECK_OK(lull_add_root_slots(exact, 1));
    const struct plugin *plugin = plugin_in(load(models[0]));
    void **slots[] = {plugin->in_bss, plugin->local()};
    for (size_t i = 0; i < 2; i++) {
        hidden cell = make_cell(exact);
        put(slots[i], cell);
        CHECK(!moves(exact, cell));
        *slots[i] = NULL;
        CHECK(moves(exact, cell));
    }
    make_keys(keys);
    hidden cell = make_cell(exact);
    put_in_key(keys[KEYS - 1], cell);
    CHECK(!moves(exact, cell));
}

static char report[4096];

static void add_to_report(void *unused, const char *text)
{
    (void)unused;
    CHECK_LT(strlen(report) + strlen(text), sizeof report);
    strncat(report, text, sizeof report - strlen(report) - 1);
}

/* The debug build would take a word that it calls exact for a missing barrier. */
TEST(tools_take_these_roots_for_conservative)
{
    start((struct lull_config){0});
    put_prize(plugin_in(load(models[0]))->in_bss);
    CHECK_OK(lull_print_roots(&(struct lull_sink){.write = add_to_report}));
    CHECK(strstr(report, "thread-local data (conservative): 1 reference,"));
}

TEST(gc_h_removes_only_the_roots_that_it_added)
{
    static void *in_program;
    outside = calloc(2, sizeof *outside);
    GC_INIT();
    CHECK_OK(lull_add_root_range(&outside[0], sizeof *outside));
    GC_add_roots(&outside[1], &outside[2]);
    GC_add_roots(&in_program, &in_program + 1);
    hidden added = put_prize(&outside[1]);
    collect();
    CHECK(is_alive(added));
    GC_remove_roots(NULL, (void *)UINTPTR_MAX);
    check_is_root(&in_program);
    check_is_root(&outside[0]);
    CHECK(!is_alive(added));
}

#endif
