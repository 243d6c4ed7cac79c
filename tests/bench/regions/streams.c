/* A table of lists that is old, beside a stream of short-lived objects. There is no idle time. */
#include "meter.h"

#include <command.h>
#include <lull/control.h>
#include <lull/port.h>
#include <memory.h>
#include <report.h>

enum {
    LIST_LENGTH = 64,
    REQUEST_LENGTH = 4, /* cells that die together */
    IN_FLIGHT = 16      /* requests */
};

struct load {
    size_t fifths_live; /* of the heap */
    size_t heaps;       /* that the stream allocates */
    size_t renew_every; /* requests; 0: the old data never dies */
    bool litters;       /* a new list keeps one cell of the one that it replaces */
};

static const struct lull_type *type;

static struct cell *list_create(size_t length)
{
    struct cell *list = NULL;
    while (length--) {
        struct cell *cell = cell_create(type);
        LULL_STORE(cell->next, list);
        list = cell;
    }
    return list;
}

static void renew(struct cell **place, bool litters)
{
    struct cell *list = list_create(LIST_LENGTH);
    if (litters) {
        LULL_STORE(list->other, (*place)->next);
        LULL_STORE(list->other->next, NULL);
    }
    LULL_STORE(*place, list);
}

/* A request points to old data, and the old array of requests to it. */
static void run_stream(struct cell **table, size_t lists, const struct load *load, size_t bytes)
{
    struct cell **requests = must_exist(lull_new_array(&lull_ref_type, IN_FLIGHT), "the requests");
    for (size_t i = 0; i < bytes / CELL_BYTES / REQUEST_LENGTH; i++) {
        struct cell *request = list_create(REQUEST_LENGTH);
        LULL_STORE(request->other, table[random_below(lists)]);
        LULL_STORE(requests[i % IN_FLIGHT], request);
        if (load->renew_every && i % load->renew_every == 0)
            renew(&table[random_below(lists)], load->litters);
    }
    for (size_t i = 0; i < IN_FLIGHT; i++)
        CHECK(count_intact(requests[i]) == REQUEST_LENGTH);
}

static void start_collector(struct text how)
{
    static const struct lull_region_config config = {.pause_time = PAUSE_TARGET};
    type = text_equals(how, "fixed") ? &fixed_cell_type : &movable_cell_type;
    struct lull_config settings;
    must_succeed(lull_get_config(&settings), "reading the settings");
    settings.strict = text_equals(how, "strict");
    must_succeed(lull_set_config(&settings), "changing the settings");
    if (!text_equals(how, "plain"))
        must_succeed(lull_regions_start(&config), "starting regions");
}

static void report_regions(void)
{
    static struct lull_region_stats stats;
    if (lull_get_region_stats(&stats) != LULL_OK) {
        lull_take_error();
        return;
    }
    figure("young", stats.counters.young_collections);
    figure("mixed", stats.counters.mixed_collections);
    figure("abandoned", stats.counters.abandoned);
    figure("card-bytes", stats.card_bytes);
    figure("own-bytes", stats.own_bytes);
}

/* Pauses count from the start. Work counts only once the old data is there, and has been marked. */
static void run(struct text how, const struct load *load)
{
    const size_t heap = stats_now()->total;
    const size_t lists = heap / 5 * load->fifths_live / (LIST_LENGTH * CELL_BYTES);
    start_collector(how);
    meter_start();
    struct cell **table = must_exist(lull_new_array(&lull_ref_type, lists), "the table");
    for (size_t i = 0; i < lists; i++)
        LULL_STORE(table[i], list_create(LIST_LENGTH));
    run_stream(table, lists, load, heap / 4);

    const uint64_t collector = meter.pauses.instructions;
    const uint64_t began = lull_port_clock();
    const size_t cycles = stats_now()->counters.cycles;
    const size_t rounds = stats_now()->counters.rounds;
    run_stream(table, lists, load, load->heaps * heap);
    figure("all", lull_port_clock() - began);
    figure("collector", meter.pauses.instructions - collector);
    figure("cycles", stats_now()->counters.cycles - cycles);
    figure("rounds", stats_now()->counters.rounds - rounds);
    figure("forced", stats_now()->counters.forced_rounds);
    figure("heap", heap);
    figure("pauses", meter.pauses.count);
    figure("pauses-over", meter.pauses.over);
    figure("longest", meter.pauses.longest);
    figure("collections", meter.collections.count);
    figure("collections-over", meter.collections.over);
    figure("collections-work", meter.collections.instructions);
    report_regions();
    for (size_t i = 0; i < lists; i++)
        CHECK(count_intact(table[i]) == LIST_LENGTH);
    CHECK(lull_verify(NULL) == LULL_OK);
}

static void stable(struct text how)
{
    run(how, &(struct load){.fifths_live = 4, .heaps = 3});
}
COMMAND("stable", "plain|fixed|movable|strict: four fifths of the heap never change", stable);

static void renewed(struct text how)
{
    run(how, &(struct load){.fifths_live = 2, .heaps = 8, .renew_every = 256});
}
COMMAND("renewed", "plain|fixed|movable|strict: two fifths are live, and are slowly replaced",
        renewed);

static void littered(struct text how)
{
    run(how, &(struct load){.fifths_live = 1, .heaps = 8, .renew_every = 256, .litters = true});
}
COMMAND("littered", "plain|fixed|movable|strict: dead lists each leave a cell behind", littered);
