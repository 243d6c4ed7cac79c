/* Tasks that come and go, and idle time. */
#include "rig.h"
#include <lull/observer.h>
#include <lull/selftest.h>
#include <lull/thread.h>

enum {
    GARBAGE = 4096
};

static struct {
    void (*body)(void *arg);
    void *arg;
} spawned;

static void run_spawned(UNUSED void *parameter)
{
    spawned.body(spawned.arg);
    vTaskDelete(NULL);
}

static bool spawn_at(UBaseType_t priority, void (*body)(void *arg), void *arg)
{
    spawned.body = body;
    spawned.arg = arg;
    return start_task(run_spawned, NULL, priority);
}

static bool spawn(void (*body)(void *arg), void *arg)
{
    return spawn_at(SCENE_PRIORITY, body, arg);
}

static bool spawn_highest(void (*body)(void *arg), void *arg)
{
    return spawn_at(configMAX_PRIORITIES - 1, body, arg);
}

static void sleep_a_tick(void)
{
    vTaskDelay(1);
}

static void passes_selftest(void)
{
    const struct lull_selftest_hooks hooks = {
        .ticks = &ticks, .spawn = spawn, .spawn_highest = spawn_highest, .sleep = sleep_a_tick};
    CHECK_OK(lull_selftest(NULL, 0, &hooks));
    vTaskDelay(2);
}

static void keep_until_told(void *object)
{
    void *volatile kept = object;
    CHECK(lull_thread_current());
    xTaskGenericNotifyWait(0, 0, 0, NULL, portMAX_DELAY);
    (void)kept;
    vTaskDelete(NULL);
}

NOINLINE static TaskHandle_t start_keeper(uintptr_t object, bool is_static, UBaseType_t priority)
{
    static StackType_t stack[TASK_DEPTH];
    static StaticTask_t block;
    return is_static ? xTaskCreateStatic(keep_until_told, "keeper", TASK_DEPTH, UNHIDE(object),
                                         priority, stack, &block)
                     : start_task(keep_until_told, UNHIDE(object), priority);
}

static size_t frees(void)
{
    HeapStats_t heap;
    vPortGetHeapStats(&heap);
    return heap.xNumberOfSuccessfulFrees;
}

/* Static or not, above the creator or below it, and deleted by itself or by another. */
static void tasks_attach_and_detach(void)
{
    for (unsigned way = 0; way < 8; way++) {
        const bool is_static = way & 1;
        const UBaseType_t tasks = uxTaskGetNumberOfTasks();
        const uintptr_t object = make_hidden();
        TaskHandle_t task = start_keeper(object, is_static, way & 2 ? 3 : 1);
        collect_all();
        CHECK(is_alive(object));
        const size_t free = frees();
        if (way & 4)
            vTaskDelete(task);
        else
            xTaskGenericNotify(task, 0, 0, eSetValueWithOverwrite, NULL);
        vTaskDelay(2);
        CHECK_EQ(uxTaskGetNumberOfTasks(), tasks);
        CHECK_EQ(frees(), free + (is_static ? 0 : 2));
        collect_all();
        CHECK_OK(lull_verify(NULL));
    }
}

static volatile bool done;

static void end_at_once(UNUSED void *parameter)
{
    vTaskDelete(NULL);
}

static void use_kernel_without_heap(UNUSED void *parameter)
{
    lull_freertos_opt_out(NULL);
    CHECK(!lull_thread_current());
    CHECK_FAILS(lull_alloc(8), LULL_WRONG_CONTEXT);
    void *block = pvPortMalloc(8);
    CHECK(block && !lull_thread_current());
    vPortFree(block);
    start_task(end_at_once, NULL, SCENE_PRIORITY + 2);
    CHECK(!lull_thread_current());
    done = true;
    vTaskDelete(NULL);
}

static void task_opts_out(void)
{
    start_task(use_kernel_without_heap, NULL, SCENE_PRIORITY + 1);
    CHECK(done);
    const uintptr_t object = make_hidden();
    TaskHandle_t task = start_keeper(object, false, SCENE_PRIORITY + 1);
    lull_freertos_opt_out(task);
    collect_all();
    CHECK(!is_alive(object));
    vTaskDelete(task);
    vTaskDelay(2);
}

static void allocate_until_done(void *lead)
{
    for (volatile uintptr_t i = 0; i < (uintptr_t)lead; i++)
        continue;
    while (!done)
        vPortFree(pvPortMalloc(24));
    CHECK(!lull_thread_current());
    vTaskDelete(NULL);
}

/* The tick finds the task at another place each time. */
static void opting_out_spares_a_new_block(void)
{
    for (uintptr_t lead = 0; lead < 40; lead++) {
        done = false;
        vTaskDelay(1);
        TaskHandle_t task = start_task(allocate_until_done, (void *)(lead * 3), 1);
        vTaskDelay(1);
        lull_freertos_opt_out(task);
        collect_all();
        done = true;
        vTaskDelay(2);
    }
    CHECK_OK(lull_verify(NULL));
}

static size_t cycles(void)
{
    struct lull_stats stats;
    CHECK_OK(lull_get_stats(&stats));
    return stats.counters.cycles;
}

static void idle_collects(void)
{
    for (unsigned way = 0; way < 4; way++) {
        clock_rate_is_known = way & 1;
        choose_mode(way & 2, LULL_HANDLERS_HIDE_NO_POINTERS, 0);
        for (size_t made = 0; made < GARBAGE; made += 64)
            CHECK(lull_alloc_data(64));
        const size_t free = xPortGetFreeHeapSize();
        const size_t before = cycles();
        const uint32_t calls = idle_hook_calls;
        scrub_stack();
        lull_request_cycle();
        vTaskDelay(10);
        CHECK_EQ(cycles(), before + 1);
        CHECK_LE(free + GARBAGE / 2, xPortGetFreeHeapSize());
        CHECK_LT(calls, idle_hook_calls);
    }
    clock_rate_is_known = false;
}

static void ask_for_more(UNUSED struct lull_observer *observer, const struct lull_event *event)
{
    if (event->kind == LULL_CYCLE_ENDS)
        lull_request_cycle();
}

static void busy_idle_task_reaps(void)
{
    static struct lull_observer observer = {.notify = ask_for_more};
    const UBaseType_t tasks = uxTaskGetNumberOfTasks();
    CHECK_OK(lull_add_observer(&observer));
    lull_request_cycle();
    vTaskDelay(2);
    start_task(end_at_once, NULL, SCENE_PRIORITY + 1);
    vTaskDelay(2);
    CHECK_EQ(uxTaskGetNumberOfTasks(), tasks);
    CHECK_OK(lull_remove_observer(&observer));
}

/* The idle task gets no time of its own here. */
static void creation_reaps(void)
{
    vTaskDelay(2);
    const UBaseType_t tasks = uxTaskGetNumberOfTasks();
    for (unsigned i = 0; i < 100; i++) {
        start_task(end_at_once, NULL, SCENE_PRIORITY + 1);
        CHECK_EQ(uxTaskGetNumberOfTasks(), tasks + 1);
    }
    vTaskDelay(2);
}

static void spin_for_ever(UNUSED void *parameter)
{
    for (;;)
        __asm__ volatile("");
}

/* The idle task yields to an equal between its reaping and its hook, and so waits there. */
static void creation_reaps_with_a_stopped_idle_task(void)
{
    TaskHandle_t equal = start_task(spin_for_ever, NULL, tskIDLE_PRIORITY);
    vTaskDelay(4);
    const UBaseType_t tasks = uxTaskGetNumberOfTasks();
    for (unsigned i = 0; i < 3; i++) {
        start_task(end_at_once, NULL, SCENE_PRIORITY + 1);
        CHECK_EQ(uxTaskGetNumberOfTasks(), tasks + 1);
    }
    vTaskDelete(equal);
    vTaskDelay(2);
}

static void stacks_have_an_area(void)
{
    void *stacks[16];
    size_t count = 0;
    void *area = lull_base(&count);
    do
        stacks[count] = pvPortMallocStack(500);
    while (lull_base(stacks[count++]) == area && count < LULL_COUNT(stacks));
    CHECK(count > 5 && lull_base(stacks[count - 1]) == stacks[count - 1]);
    for (size_t i = 1; i + 1 < count; i++)
        CHECK_LE((char *)stacks[i - 1] + 500, stacks[i]);

    vPortFreeStack(stacks[0]);
    vPortFreeStack(stacks[1]);
    vPortFreeStack(stacks[3]);
    CHECK_EQ(pvPortMallocStack(500), stacks[3]); /* the best fit */
    CHECK_EQ(pvPortMallocStack(1000), stacks[0]);
    vPortFreeStack(stacks[0]);
    for (size_t i = 2; i < count; i++)
        vPortFreeStack(stacks[i]);
    CHECK(!lull_base(stacks[count - 1]));
}

const struct scene task_scenes[] = {
    {"the self-test passes with threads", passes_selftest},
    {"tasks attach and detach by themselves", tasks_attach_and_detach},
    {"a task opts out, and can still use the kernel", task_opts_out},
    {"opting out a task that allocates spares its block", opting_out_spares_a_new_block},
    {"idle time collects, also tickless, and calls the program's hook", idle_collects},
    {"an idle task that never runs out of work still reaps", busy_idle_task_reaps},
    {"a new task gets the memory of those that have deleted themselves", creation_reaps},
    {"also if the idle task has stopped just after reaping",
     creation_reaps_with_a_stopped_idle_task},
    {"stacks use their area first, and then the heap", stacks_have_an_area},
    {0},
};
