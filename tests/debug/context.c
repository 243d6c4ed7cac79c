#include "mistakes.h"

static void check_warned_once(const char *text)
{
    CHECK(sim_logged(text));
    CHECK_EQ(lull_debug_warnings(), 1);
}

TEST(a_handler_that_collects_is_reported)
{
    AS_HANDLER(lull_collect());
    check_warned_once("wrong context: a handler called the function at 0x");
}

TEST(an_allocation_outside_any_heap_thread_is_reported)
{
    sim_switch(NULL);
    lull_alloc(1);
    check_warned_once("an allocation outside any heap thread");
}

TEST(a_switch_that_lull_was_not_told_of_is_reported)
{
    struct sim_thread other;
    sim_attach(&other);
    void *object = lull_alloc(1);
    sim.running = &other;
    lull_free(object);
    check_warned_once("lull_free off the stack of the thread that lull_thread_switch last named");
}

TEST(an_allocation_at_a_stackless_point_is_reported)
{
    CHECK_OK(lull_stackless_begin());
    lull_new(&node_type);
    check_warned_once("at a stackless point");
}

static bool allocate_at_second_call(void *calls)
{
    return ++*(int *)calls == 2 && lull_alloc(1);
}

TEST(an_allocation_from_work_pending_is_reported)
{
    lull_request_cycle();
    lull_idle(allocate_at_second_call, &(int){0});
    check_warned_once("in a callback from the collector");
}

TEST(a_flood_of_warnings_is_counted_but_not_logged)
{
    sim_switch(NULL);
    for (int i = 0; i < 500; i++)
        lull_alloc(1);
    CHECK_EQ(lull_debug_warnings(), 500);
    CHECK(sim_logged("further warnings are only counted"));
    CHECK_LT(strlen(sim.log), 4000);
}
