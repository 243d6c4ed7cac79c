#include "screen.h"
#include <lull/finalize.h>
#include <lull/reserve.h>
#include <stdio.h>

#define GRANULE (2 * sizeof(void *))

/* A tick of the simulated clock is a microsecond. */
uint32_t lull_port_clock_khz(void)
{
    return 1000;
}

TEST(objects_are_listed_by_type_largest_first_however_many_types)
{
    enum {
        TYPES = 60
    };
    static char names[TYPES][16];
    static struct lull_type types[TYPES];
    for (size_t entries = 16; entries <= 4096; entries *= 256) {
        sim_start(MIB, &(struct lull_config){.mark_stack_entries = entries});
        CHECK_OK(lull_inhibit_collection());
        for (size_t i = 0; i < TYPES; i++) {
            (void)snprintf(names[i], sizeof names[i], "type %zu", i);
            types[i] = (struct lull_type){.name = names[i], .size = 1};
            for (size_t count = 0; count < 1 + i * 7 % 30; count++)
                CHECK(lull_new(&types[i]));
        }
        CHECK_OK(lull_print_objects(blank_screen()));
        const char *latest = screen;
        for (size_t count = 30; count; count--) {
            const char *line = CHECK_SHOWS("%10zu %10zu  type ", count * GRANULE, count);
            CHECK(line > latest);
            latest = line;
        }
        CHECK_EQ(count_on_screen("  type "), 1 + TYPES);
        CHECK_SHOWS("%10zu        930  in all\n%10zu ", 930 * GRANULE,
                    stats_now().used - 930 * GRANULE);
    }
}

TEST(listing_objects_in_the_middle_of_marking_loses_none)
{
    sim_start(UNIT_RAM, &(struct lull_config){.slice_work = 100});
    struct node *list = make_list(&sim.main.stack[0], 100);
    void *data = keep(lull_alloc_data(10 * KIB - 1));
    keep(lull_alloc(1));
    for (lull_request_cycle(); lull_step();)
        CHECK_OK(lull_print_objects(blank_screen()));
    check_list(list, 100);
    CHECK_SHOWS("     10240          1  (data)                   %p\n", data);
    CHECK(CHECK_SHOWS("100  struct node") < CHECK_SHOWS("1  (plain)"));
}

TEST(an_object_is_found_by_the_name_of_its_type)
{
    void *node = lull_new(&node_type);
    void *data = lull_alloc_data(1);
    CHECK(lull_find_by_type("struct node") == node && lull_find_by_type("node") == node);
    CHECK_EQ(lull_find_by_type("(data)"), data);
    CHECK(!lull_find_by_type("nod") && !lull_find_by_type("nodes") && !lull_find_by_type(""));
    step_until(LULL_CLEARING);
    CHECK(!lull_find_by_type("node"));
}

TEST(each_root_is_listed_with_its_kind)
{
    static void *range[4], *slots[2];
    CHECK_OK(lull_add_root_range(range, sizeof range));
    CHECK_OK(lull_add_root_slots(slots, 2));
    range[0] = range[3] = keep(lull_new(&node_type));
    CHECK_OK(lull_print_roots(blank_screen()));
    CHECK_SHOWS("static range %p-%p (conservative): 2 references, the first to struct node %p\n",
                (void *)range, (void *)(range + 4), range[0]);
    CHECK_SHOWS("root slots %p-%p (exact): 0 references\n", (void *)slots, (void *)(slots + 2));
    CHECK_SHOWS("  stack %p-%p (conservative): 1 reference, to", (void *)sim.main.stack,
                (void *)(sim.main.stack + SIM_STACK_WORDS));
    CHECK_OK(lull_stackless_begin());
    CHECK_OK(lull_print_roots(blank_screen()));
    CHECK(!strstr(screen, "stack"));
}

TEST(the_map_shows_who_has_each_page)
{
    sim_start(64 * KIB, &(struct lull_config){.page_size = 2 * KIB});
    struct lull_heap *heap = lull_heap_create(&(struct lull_heap_config){.name = "dma"});
    CHECK(lull_alloc_pages(2, 0, NULL) && lull_heap_alloc(heap, 5 * KIB, 0));
    CHECK(lull_heap_alloc(NULL, 5 * KIB - 1, 2 * KIB));
    CHECK_OK(lull_add_memory(sim_ram(64 * MIB), 64 * MIB));
    CHECK_OK(lull_print_map(blank_screen()));
    CHECK_SHOWS("bank %p-%p, 2048 bytes to a character\n", (void *)sim.ram,
                (void *)(sim.ram + 64 * KIB));
    CHECK_SHOWS("RRaaa##5...");
    CHECK_SHOWS("65536 bytes to a character\n");
    CHECK_SHOWS("R raw pages, a dma\n");
    CHECK_LE(count_on_screen("\n"), 20);
}

TEST(the_statistics_show_each_heap)
{
    sim_start(UNIT_RAM, &(struct lull_config){.page_size = KIB});
    struct lull_heap *heap =
        lull_heap_create(&(struct lull_heap_config){.name = "dma", .quota = 8 * KIB});
    for (int i = 0; i < 4; i++) {
        void *object = lull_heap_alloc(heap, 255, 0);
        sim.main.stack[i] = i % 2 ? object : NULL;
    }
    lull_collect();
    struct lull_stats stats = stats_now();
    CHECK_OK(lull_print_stats(blank_screen(), NULL));
    CHECK_SHOWS("cycles       1, with 1 rounds; now resting\n");
    CHECK_SHOWS("%zu bytes: %zu used, %zu free", stats.total, stats.used, stats.free);
    CHECK_SHOWS("dma                 512        512        255        50%%       8192\n");
    CHECK_SHOWS("(default)    %10zu %10zu", stats.used - 512, stats.free - 512);
}

static void stall(struct lull_observer *observer, const struct lull_event *event)
{
    (void)observer;
    if (event->kind == LULL_MARKING_BEGINS)
        sim.clock += event->cause == LULL_BY_COLLECT ? 5000000000 : 300;
}

TEST(a_profile_counts_causes_and_pauses)
{
    struct lull_profile profile;
    memset(&profile, 0xFF, sizeof profile);
    struct lull_observer staller = {.notify = stall};
    CHECK_OK(lull_add_profile(&profile));
    CHECK_OK(lull_add_observer(&staller));
    for (int i = 0; i < 3; i++) {
        lull_request_cycle();
        lull_idle(NULL, NULL);
    }
    lull_collect();
    CHECK_OK(lull_print_stats(blank_screen(), &profile));
    CHECK_SHOWS("0 idle, 0 step, 3 request, 0 allocation, 0 exhaustion, 1 collect\n");
    CHECK_SHOWS("the longest took 50000000");
    CHECK_SHOWS(" us, for collect\n");
    CHECK_SHOWS("<     256 us          0 \n  <     512 us          3 #");
    CHECK_SHOWS(">= 262144 us          1 #");
}

TEST(the_log_has_one_line_for_each_whole_cycle)
{
    struct lull_cycle_log log;
    step_until(LULL_MARKING);
    CHECK_OK(lull_add_cycle_log(&log, blank_screen()));
    step_until(LULL_RESTING);
    CHECK(lull_alloc_data(10 * KIB - 1));
    size_t used = stats_now().used;
    lull_collect();
    CHECK_SHOWS("gc 2 (collect): %zu -> %zu bytes, mark ", used, used - 10 * KIB);
    CHECK_SHOWS(", 1 rounds (1 forced)\n");
    CHECK_OK(lull_remove_observer(&log.observer));
    lull_collect();
    CHECK_EQ(count_on_screen("\n"), 1);
}

static void start_with_report(void)
{
    sim_start(64 * KIB, &(struct lull_config){.out_of_memory = lull_log_out_of_memory,
                                              .out_of_memory_arg = (void *)blank_screen()});
}

static void finalize_idly(void *object)
{
    (void)object;
}

TEST(the_out_of_memory_report_names_finalizers_that_wait)
{
    start_with_report();
    void *object = keep(lull_alloc_data(36 * KIB));
    CHECK_OK(lull_set_finalizer(object, finalize_idly));
    drop(object);
    CHECK(!lull_alloc_data(36 * KIB));
    CHECK_SHOWS("to help: call lull_run_finalizers");
}

TEST(the_out_of_memory_report_tells_full_from_fragmented)
{
    start_with_report();
    struct node *list = make_list(&sim.main.stack[0], 1);
    for (struct node *last = list; last; last = last->next)
        LULL_STORE(last->next, lull_new(&node_type));
    CHECK_SHOWS("; full: ");
    CHECK_SHOWS("to help: add ");
    CHECK_SHOWS("  struct node");

    for (struct node *node = list; node && node->next; node = node->next)
        LULL_STORE(node->next, node->next->next);
    blank_screen();
    CHECK(!lull_alloc(4 * KIB - 1));
    CHECK_SHOWS("out of memory for 4096 bytes; fragmented: ");
    CHECK_SHOWS("to help: ask for %zu bytes at most", stats_now().largest_free);
    CHECK_SHOWS("5555");
}

TEST(the_out_of_memory_report_names_the_other_causes)
{
    start_with_report();
    struct lull_heap *heap =
        lull_heap_create(&(struct lull_heap_config){.name = "small", .quota = 4 * KIB});
    CHECK(!lull_heap_alloc(heap, 5 * KIB, 0));
    CHECK(CHECK_SHOWS("; over quota: ") < CHECK_SHOWS("\nsmall "));
    CHECK(!lull_alloc(MIB));
    CHECK_SHOWS("; too large: ");
    CHECK_OK(lull_inhibit_collection());
    CHECK(lull_alloc(40 * KIB) && !lull_alloc(40 * KIB));
    CHECK_SHOWS("; locked: ");

    AS_HANDLER(CHECK(!lull_alloc(8 * KIB));
               lull_print_out_of_memory(blank_screen(), 8 * KIB, lull_take_error()));
    CHECK_SHOWS("; reserve empty: ");
    CHECK_EQ(count_on_screen("\n"), 2);
    lull_print_out_of_memory(NULL, 1, LULL_BAD_LAYOUT);
    CHECK(sim_logged("not for want of memory: LULL_BAD_LAYOUT"));
}

TEST(no_report_runs_before_lull_has_started)
{
    sim_reset();
    CHECK_REFUSES(lull_print_stats(blank_screen(), NULL), LULL_NOT_STARTED);
    CHECK_REFUSES(lull_print_config(blank_screen()), LULL_NOT_STARTED);
    CHECK_REFUSES(lull_print_objects(blank_screen()), LULL_NOT_STARTED);
    CHECK_REFUSES(lull_print_roots(blank_screen()), LULL_NOT_STARTED);
    CHECK_REFUSES(lull_print_map(blank_screen()), LULL_NOT_STARTED);
    CHECK_REFUSES(lull_print_why(blank_screen(), screen), LULL_NOT_STARTED);
    CHECK_FAILS(lull_find_by_type("node"), LULL_NOT_STARTED);
}

TEST(an_object_found_by_type_survives_even_a_clean_round)
{
    for (size_t steps = 0, more = true; more; steps++) {
        sim_start(UNIT_RAM, &(struct lull_config){.slice_work = 16, .strict = true});
        CHECK(lull_new(&node_type));
        more = step_into_cycle(steps);
        sim.main.stack[0] = lull_find_by_type("node");
        step_until(LULL_RESTING);
        CHECK(!sim.main.stack[0] || is_alive(sim.main.stack[0]));
    }
}

TEST(each_report_refuses_a_sink_that_cannot_write)
{
    static const struct lull_sink mute;
    static struct lull_cycle_log log;
    CHECK_REFUSES(lull_print_objects(&mute), LULL_BAD_ARGUMENT);
    CHECK_REFUSES(lull_print_map(&mute), LULL_BAD_ARGUMENT);
    CHECK_REFUSES(lull_print_roots(&mute), LULL_BAD_ARGUMENT);
    CHECK_REFUSES(lull_print_config(&mute), LULL_BAD_ARGUMENT);
    CHECK_REFUSES(lull_print_stats(&mute, NULL), LULL_BAD_ARGUMENT);
    CHECK_REFUSES(lull_print_why(&mute, keep(lull_alloc(8))), LULL_BAD_ARGUMENT);
    CHECK_REFUSES(lull_add_cycle_log(&log, &mute), LULL_BAD_ARGUMENT);
    lull_print_out_of_memory(&mute, 8, LULL_NO_MEMORY);
    CHECK_ERROR(LULL_BAD_ARGUMENT);
}
