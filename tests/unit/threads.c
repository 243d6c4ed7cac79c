/* Thread contexts: attached, listed and stackless. */
#include "unit.h"

static struct sim_thread one, other;

TEST(each_word_of_a_context_keeps_an_object)
{
    sim_attach(&one);
    for (size_t i = 0; i < SIM_STACK_WORDS; i++)
        one.stack[i] = lull_alloc(1);
    for (size_t i = 0; i < SIM_REGISTERS; i++)
        one.registers[i] = lull_alloc(1);
    one.sp = &one.stack[10];
    lull_collect();
    for (size_t i = 0; i < SIM_STACK_WORDS; i++)
        CHECK_EQ(is_alive(one.stack[i]), i >= 10);
    for (size_t i = 0; i < SIM_REGISTERS; i++)
        CHECK(is_alive(one.registers[i]));
    CHECK_OK(lull_thread_detach(&one.lull));
    lull_collect();
    CHECK_EQ(stats_now().used, 0);
}

TEST(without_a_saved_stack_pointer_the_whole_stack_is_scanned)
{
    sim_attach(&one);
    one.lull.saved_sp = NULL;
    one.sp = &one.stack[10];
    one.stack[0] = lull_alloc(1);
    lull_collect();
    CHECK(is_alive(one.stack[0]));
}

TEST(the_running_thread_is_not_scanned_by_its_stale_saved_stack_pointer)
{
    void *stale = &sim.main.stack[SIM_STACK_WORDS];
    sim.main.lull.saved_sp = &stale;
    sim.main.stack[0] = lull_alloc(1);
    lull_collect();
    CHECK(is_alive(sim.main.stack[0]));
}

TEST(sixty_four_threads_on_guarded_stacks_keep_their_lists)
{
    static struct sim_thread threads[64];
    void **tops[64];
    for (size_t i = 0; i < 64; i++) {
        void **stack = sim_ram(4 * KIB);
        sim_make_context(&threads[i]);
        threads[i].lull.stack_low = threads[i].sp = stack;
        threads[i].lull.stack_high = tops[i] = stack + 4 * KIB / sizeof *stack;
        CHECK_OK(lull_thread_attach(&threads[i].lull));
        sim_switch(&threads[i]);
        make_list(tops[i] - 1, 20);
    }
    lull_collect();
    sim_switch(NULL);
    lull_collect();
    sim_switch(&threads[0]);
    lull_thread_switch(&threads[1].lull); /* announced, but still on the first one's stack */
    lull_collect();
    CHECK_ERROR(LULL_OK);
    CHECK_EQ(stats_now().counters.cycles, 3);
    for (size_t i = 0; i < 64; i++)
        check_list(tops[i][-1], 20);
}

TEST(a_stack_and_task_block_in_the_heap_live_until_the_thread_is_detached)
{
    struct lull_thread *task = keep(lull_alloc_data(sizeof *task));
    void **stack = memset(lull_alloc_data(KIB), 0, KIB);
    *task = (struct lull_thread){.stack_low = stack, .stack_high = (char *)stack + KIB};
    CHECK_OK(lull_thread_attach(task));
    drop(task);
    struct node *list = make_list(&stack[5], 10);
    lull_collect();
    CHECK(is_alive(task) && is_alive(stack));
    check_list(list, 10);
    CHECK_OK(lull_thread_detach(task));
    lull_collect();
    CHECK(!is_alive(task) && !is_alive(stack) && !is_alive(list));
}

TEST(bad_bounds_of_saved_registers_are_refused)
{
    sim_make_context(&one);
    one.lull.registers_size = SIZE_MAX;
    CHECK_REFUSES(lull_thread_attach(&one.lull), LULL_BAD_RANGE);
    one.lull.registers = NULL;
    one.lull.registers_size = sizeof one.registers;
    CHECK_REFUSES(lull_thread_attach(&one.lull), LULL_BAD_RANGE);
}

TEST(bad_stack_bounds_are_refused)
{
    struct lull_thread thread = {0};
    CHECK_REFUSES(lull_thread_attach(NULL), LULL_BAD_STACK);
    CHECK_REFUSES(lull_thread_attach(&thread), LULL_BAD_STACK);
    thread = (struct lull_thread){.stack_low = &one.stack[8], .stack_high = one.stack};
    CHECK_REFUSES(lull_thread_attach(&thread), LULL_BAD_STACK);
    thread =
        (struct lull_thread){.stack_low = &sim.main.stack[8], .stack_high = &sim.main.stack[9]};
    CHECK_REFUSES(lull_thread_attach(&thread), LULL_OVERLAP);
    CHECK_REFUSES(lull_thread_attach(&sim.main.lull), LULL_OVERLAP);
    CHECK_REFUSES(lull_thread_detach(&thread), LULL_NOT_REGISTERED);
    CHECK_REFUSES(lull_thread_detach(NULL), LULL_NOT_REGISTERED);
}

TEST(a_stack_pointer_out_of_bounds_stops_all_reclaiming)
{
    sim_attach(&one);
    struct sim_thread *culprits[] = {&one, &sim.main};
    for (size_t i = 0; i < 2; i++) {
        void *garbage = lull_alloc(150 * KIB);
        culprits[i]->sp = sim.ram - 8; /* which faults */
        lull_collect();
        CHECK_ERROR(LULL_BAD_STACK);
        CHECK_FAILS(lull_idle(NULL, NULL), LULL_BAD_STACK);
        CHECK_FAILS(lull_alloc(150 * KIB), LULL_BAD_STACK);
        CHECK(is_alive(garbage));

        culprits[i]->sp = culprits[i]->stack;
        lull_collect();
        CHECK_ERROR(LULL_OK);
        CHECK(!is_alive(garbage));
    }
}

TEST(each_thread_and_the_handlers_have_an_error_of_their_own)
{
    sim_attach(&one);
    lull_free(&sim);
    sim_switch(&one);
    CHECK_EQ(lull_thread_current(), &one.lull);
    CHECK_ERROR(LULL_OK);
    AS_HANDLER(lull_collect());
    CHECK_ERROR(LULL_OK);
    sim_switch(&sim.main);
    CHECK_ERROR(LULL_NOT_IN_HEAP);
    CHECK_ERROR(LULL_OK);
    AS_HANDLER(CHECK_ERROR(LULL_WRONG_CONTEXT));
}

TEST(a_thread_may_detach_itself_in_any_slice)
{
    sim_restart(&(struct lull_config){.slice_work = 1});
    struct node *list = make_list(&sim.main.stack[0], 3);
    for (size_t slices = 0;; slices++) {
        sim_attach(&one);
        if (!run_into_cycle(slices))
            break;
        sim_switch(&one);
        CHECK_OK(lull_thread_detach(&one.lull));
        CHECK(!lull_thread_current());
        memset(&one, SIM_JUNK, sizeof one);
        sim_switch(&sim.main);
        finish_cycle();
        check_list(list, 3);
    }
}

static size_t listed_count;

static bool describe(size_t index, struct lull_thread *thread)
{
    CHECK(sim.held[LULL_HOLD_THREADS]);
    if (index < listed_count)
        *thread = (index ? &other : &one)->lull;
    return index < listed_count;
}

static struct lull_thread *list_two_threads(void)
{
    sim_make_context(&one);
    sim_make_context(&other);
    listed_count = 2;
    struct lull_thread *any = lull_thread_list(describe);
    CHECK(any);
    return any;
}

TEST(listed_threads_keep_objects_for_as_long_as_they_are_listed)
{
    CHECK_FAILS(lull_thread_list(NULL), LULL_BAD_ARGUMENT);
    list_two_threads();
    one.registers[0] = lull_alloc(1);
    other.stack[3] = lull_alloc(1);
    lull_collect();
    CHECK(is_alive(one.registers[0]) && is_alive(other.stack[3]));
    listed_count = 1;
    lull_collect();
    CHECK(is_alive(one.registers[0]) && !is_alive(other.stack[3]));
}

TEST(a_listed_thread_that_collects_must_be_in_the_list)
{
    void *stale = &other.stack[SIM_STACK_WORDS];
    lull_thread_switch(list_two_threads());
    sim.running = &other;
    other.lull.saved_sp = &stale;
    void *object = keep(lull_alloc(1));
    lull_collect();
    CHECK_ERROR(LULL_OK);
    listed_count = 1;
    lull_collect();
    CHECK_ERROR(LULL_BAD_STACK);
    CHECK(is_alive(object));
}

TEST(a_stackless_thread_is_not_scanned)
{
    void *stale = keep(lull_alloc(1));
    CHECK_OK(lull_stackless_begin());
    lull_collect();
    CHECK_OK(lull_stackless_end());
    CHECK(!is_alive(stale));
    void *object = keep(lull_alloc(1));
    lull_collect();
    CHECK(is_alive(object));
}

TEST(a_stackless_thread_is_not_scanned_when_it_is_killed_either)
{
    void *stale = keep(lull_alloc(1));
    CHECK_OK(lull_stackless_begin());
    sim_switch(NULL);
    step_until(LULL_MARKING);
    CHECK_OK(lull_thread_detach(&sim.main.lull));
    finish_cycle();
    CHECK(!is_alive(stale));
}

TEST(a_stackless_thread_spoils_no_round)
{
    promise(BOTH_PROMISES);
    sim_restart(&(struct lull_config){.slice_work = 1});
    CHECK_OK(lull_stackless_begin());
    lull_request_cycle();
    while (idle_for(1) && lull_step())
        ;
    struct lull_counters counters = stats_now().counters;
    CHECK(counters.cycles == 1 && counters.rounds == 1 && !counters.forced_rounds);
}

TEST(stackless_points_pair_up_and_need_an_attached_thread)
{
    CHECK_REFUSES(lull_stackless_end(), LULL_UNBALANCED);
    CHECK_OK(lull_stackless_begin());
    CHECK_REFUSES(lull_stackless_begin(), LULL_UNBALANCED);
    sim_switch(NULL);
    CHECK_REFUSES(lull_stackless_begin(), LULL_WRONG_CONTEXT);
}
