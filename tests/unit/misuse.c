/* Calls that would lose objects if they went ahead, or were refused unnoticed. */
#include "unit.h"
#include <lull/inline.h>
#include <lull/keep.h>

static void check_allocation_is_refused(lull_status why)
{
    CHECK_FAILS(lull_alloc(8), why);
    CHECK_FAILS(lull_alloc_data(100), why);
    CHECK_FAILS(lull_alloc_inline(8), why);
    CHECK_FAILS(lull_new(&node_type), why);
    CHECK_FAILS(lull_new_array(&node_type, 2), why);
    CHECK_FAILS(lull_heap_alloc(NULL, 8, 64), why);
}

TEST(only_an_attached_thread_gets_an_object)
{
    static struct sim_thread stranger;
    CHECK(lull_new(&node_type) && lull_alloc(8)); /* so that the buffer has room */
    sim_switch(NULL);
    check_allocation_is_refused(LULL_WRONG_CONTEXT);

    sim_make_context(&stranger);
    sim_switch(&stranger);
    check_allocation_is_refused(LULL_WRONG_CONTEXT);
    CHECK_OK(lull_thread_attach(&stranger.lull));
    sim_switch(&stranger);
    CHECK(lull_alloc(8));

    CHECK_OK(lull_stackless_begin());
    check_allocation_is_refused(LULL_WRONG_CONTEXT);
    CHECK_OK(lull_stackless_end());
    CHECK(lull_alloc(8));

    CHECK_OK(lull_thread_detach(&stranger.lull));
    check_allocation_is_refused(LULL_WRONG_CONTEXT);
    sim_switch(&stranger);
    check_allocation_is_refused(LULL_WRONG_CONTEXT);
}

/* As where a scheduler never calls lull_thread_switch. */
TEST(a_caller_on_another_stack_gets_an_object_only_if_that_is_scanned)
{
    static void *elsewhere[8];
    void *data = keep(lull_alloc_data(100));
    void *plain = keep(lull_alloc(100));
    CHECK(lull_new(&node_type));
    lull_thread_switch(&sim.main.lull); /* which closes the fast path to the real stack again */

    sim.main.sp = &elsewhere[4];
    check_allocation_is_refused(LULL_BAD_STACK);
    CHECK_OK(lull_add_root_range(elsewhere, sizeof elsewhere));
    CHECK(lull_alloc(8));
    sim.main.sp = data;
    check_allocation_is_refused(LULL_BAD_STACK);
    sim.main.sp = plain;
    CHECK(lull_alloc(8));
}

static bool trace_nothing(const void *holder, size_t *cursor, struct lull_tracer *tracer)
{
    (void)holder, (void)cursor, (void)tracer;
    return true;
}

static void *kept;
static struct lull_group *group;

static void ask_to_keep(size_t way)
{
    static struct lull_provider provider = {.trace = trace_nothing};
    static struct sim_thread thread;
    sim_make_context(&thread);
    switch (way) {
    case 0:
        lull_pin(kept);
        break;
    case 1:
        lull_root(kept);
        break;
    case 2:
        lull_root_in(group, kept);
        break;
    case 3:
        lull_add_root_range(&kept, sizeof kept);
        break;
    case 4:
        lull_add_root_slots(&kept, 1);
        break;
    case 5:
        lull_add_provider(&provider);
        break;
    case 6:
        lull_thread_attach(&thread.lull);
        break;
    default:
        lull_inhibit_collection();
    }
}

static void check_stops(size_t way, const char *name)
{
    sim_start(UNIT_RAM, NULL);
    kept = keep(lull_alloc(8));
    group = lull_group_create();
    CHECK_PANICS(AS_HANDLER(ask_to_keep(way)), name);
}

TEST(a_handler_that_tries_to_keep_an_object_stops_the_program)
{
    static const char *const names[] = {
        "lull_pin", "lull_root",         "lull_root_in",       "lull_add_root_range",
        "_slots",   "lull_add_provider", "lull_thread_attach", "lull_inhibit_collection"};
    for (size_t way = 0; way < LULL_COUNT(names); way++)
        check_stops(way, names[way]);
}
