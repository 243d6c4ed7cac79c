/* Stacks beside banks and root ranges, and very many of them. */
#include "unit.h"
#include <lull/regions.h>

static lull_status start_without_threads(void)
{
    return LULL_OK;
}

TEST(a_bank_inside_a_stack_is_left_out_of_it)
{
    static struct sim_thread thread;
    void **stack = memset(sim_ram(UNIT_RAM), 0, UNIT_RAM);
    void **end = stack + UNIT_RAM / sizeof *stack;
    sim_reset();
    sim.start = start_without_threads;
    CHECK_OK(lull_init(stack + 8, UNIT_RAM - 16 * sizeof *stack, NULL));
    sim_make_context(&thread);
    thread.lull.stack_low = thread.sp = stack;
    thread.lull.stack_high = end;
    CHECK_OK(lull_thread_attach(&thread.lull));
    sim_switch(&thread);

    struct node *below = make_list(&stack[7], 2);
    struct node *above = make_list(end - 8, 2);
    for (size_t i = 0; i < 10 * UNIT_RAM / 64; i++) {
        void **loop = lull_alloc(60);
        CHECK(loop);
        *loop = loop;
    }
    CHECK_OK(lull_regions_start(NULL));
    struct node *young = lull_new(&node_type);
    LULL_STORE(young->next, young);
    CHECK_OK(lull_collect_young());
    CHECK(!is_alive(young));
    check_list(below, 2);
    check_list(above, 2);
}

TEST(a_range_at_either_end_of_a_stack_or_over_it_is_scanned)
{
    static struct sim_thread task;
    static const size_t ranges[][2] = {{0, 8}, {1, 8}, {0, SIM_STACK_WORDS}};
    for (size_t i = 0; i < LULL_COUNT(ranges); i++) {
        sim_restart(NULL);
        sim_attach(&task);
        task.sp = task.stack + SIM_STACK_WORDS - 1;
        CHECK_OK(lull_add_root_range(task.stack + ranges[i][0], ranges[i][1] * sizeof(void *)));
        task.stack[4] = lull_alloc(32);
        lull_collect();
        CHECK(is_alive(task.stack[4]));
    }
}

enum {
    MOST_TASKS = 2000
};

static struct task {
    struct lull_thread thread;
    void *local;
    void *stack[7];
} tasks[MOST_TASKS];

static void attach_task(struct task *task)
{
    *task = (struct task){.thread = {.stack_low = task->stack, .stack_high = task->stack + 7}};
    CHECK_OK(lull_thread_attach(&task->thread));
}

static size_t work_with_tasks(size_t count, bool young)
{
    sim_start(4 * MIB, NULL);
    if (young)
        CHECK_OK(lull_regions_start(NULL));
    for (size_t i = 0; i < count; i++) {
        attach_task(&tasks[i]);
        CHECK_OK(lull_add_root_range(&tasks[i].local, (i % 2 ? 1 : 8) * sizeof(void *)));
    }
    size_t before = work_done();
    young ? (void)lull_collect_young() : lull_collect();
    return work_done() - before;
}

TEST(a_collection_is_linear_in_tasks_that_each_have_a_range)
{
    CHECK_LT(work_with_tasks(MOST_TASKS, false), 11 * work_with_tasks(MOST_TASKS / 10, false));
    CHECK_LT(work_with_tasks(MOST_TASKS, true), 11 * work_with_tasks(MOST_TASKS / 10, true));
}

TEST(tasks_may_come_and_go_in_any_order)
{
    static bool attached[MOST_TASKS];
    static void *objects[MOST_TASKS];
    uint32_t chance = 1;
    for (size_t turn = 0; turn < 5 * MOST_TASKS; turn++) {
        chance = chance * 1664525 + 1013904223;
        size_t i = (chance >> 16) % MOST_TASKS;
        if (attached[i]) {
            CHECK_REFUSES(lull_thread_attach(&tasks[i].thread), LULL_OVERLAP);
            CHECK_OK(lull_thread_detach(&tasks[i].thread));
        } else {
            CHECK_REFUSES(lull_thread_detach(&tasks[i].thread), LULL_NOT_REGISTERED);
            attach_task(&tasks[i]);
            objects[i] = tasks[i].stack[3] = lull_alloc(1);
        }
        attached[i] = !attached[i];
    }
    lull_collect();
    size_t count = 0;
    for (size_t i = 0; i < MOST_TASKS; i++) {
        CHECK(!attached[i] || is_alive(objects[i]));
        count += attached[i];
    }
    CHECK_EQ(stats_now().used, count * GRANULE_SIZE);
}

TEST(attaching_and_detaching_pass_few_other_tasks)
{
    enum {
        PAGE = 4096,
        TASKS = 1000
    };
    char *pages = sim_ram(TASKS * PAGE);
    for (size_t i = 0; i < TASKS - 1; i++)
        attach_task((struct task *)(pages + i * PAGE));
    struct task *last = (struct task *)(pages + (TASKS - 1) * PAGE);
    watch_pages(pages, TASKS * PAGE);
    attach_task(last);
    CHECK_OK(lull_thread_detach(&last->thread));
    CHECK_LT(pages_touched(), 40);
}

/* Without promises, a cycle's first round begins with the plain objects that were born marked. */
TEST(a_thread_may_be_attached_in_the_middle_of_a_long_plain_objects_rescan)
{
    static struct sim_thread newcomer;
    promise(0);
    step_until(LULL_MARKING);
    void *kept = keep(lull_alloc(UNIT_RAM / 4));
    idle_for(1);
    sim_attach(&newcomer);
    finish_cycle();
    CHECK(is_alive(kept));
}
