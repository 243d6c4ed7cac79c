/* Plays each scene in one task, and prints TAP. A failed check ends the run. */
#include "rig.h"
#include <lull/control.h>
#include <lull/port.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void (*volatile at_each_tick)(void);
void (*volatile at_clean_up)(void);
volatile uint32_t ticks, idle_hook_calls, failed_allocations;
bool clock_rate_is_known;

static const char *playing = "main";
static int played;
static const char *volatile expected_panic;
static unsigned holds_in_panic;

void vApplicationTickHook(void)
{
    ticks++;
    if (at_each_tick)
        at_each_tick();
}

void clean_up_task(void)
{
    if (at_clean_up)
        at_clean_up();
}

void vApplicationIdleHook(void)
{
    idle_hook_calls++;
}

void vApplicationMallocFailedHook(void)
{
    failed_allocations++;
}

uint32_t lull_port_clock_khz(void)
{
    return clock_rate_is_known ? configCPU_CLOCK_HZ / 1000 : 0;
}

void check_failed(const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    lull_port_mask();
    printf("# %s:%d: ", file, line);
    vprintf(format, arguments);
    va_end(arguments);
    printf("\nnot ok %d %s\n", played + 1, playing);
    exit(1);
}

void expect_panic(const char *words, unsigned holds)
{
    expected_panic = words;
    holds_in_panic = holds;
}

bool has_panicked(void)
{
    return !expected_panic;
}

void lull_port_panic(const char *message)
{
    if (!expected_panic || !strstr(message, expected_panic))
        FAIL("panic: %s", message);
    expected_panic = NULL;
    if (lull_port_in_handler()) { /* the last scene's */
        printf("ok %d %s\n1..%d\n", played + 1, playing, played + 1);
        exit(0);
    }
    if (strstr(message, "critical section"))
        taskEXIT_CRITICAL();
    while (holds_in_panic--)
        lull_port_release(LULL_HOLD_THREADS);
    for (;;)
        vTaskDelete(NULL);
}

TaskHandle_t start_task(TaskFunction_t code, void *parameter, UBaseType_t priority)
{
    TaskHandle_t task = NULL;
    CHECK_EQ(xTaskCreate(code, "scene", TASK_DEPTH, parameter, priority, &task), pdPASS);
    return task;
}

void spin_for(uint32_t count)
{
    for (const uint32_t began = ticks; ticks - began < count;)
        continue;
}

void choose_mode(bool strict, unsigned promises, size_t slice_work)
{
    struct lull_config config;
    CHECK_OK(lull_get_config(&config));
    config.strict = strict;
    config.promises = promises;
    config.slice_work = slice_work;
    CHECK_OK(lull_set_config(&config));
    lull_collect();
}

NOINLINE uintptr_t make_hidden(void)
{
    /* Never the same address twice in a row, or the last one's stale copies would keep it. */
    static size_t turn;
    void *object = lull_alloc_data(16 + 8 * (turn++ % 8));
    CHECK(object);
    return ~(uintptr_t)object;
}

NOINLINE bool is_alive(uintptr_t hidden)
{
    return lull_base(UNHIDE(hidden));
}

NOINLINE void scrub_stack(void)
{
    volatile uintptr_t words[200];
    for (size_t i = 0; i < LULL_COUNT(words); i++)
        words[i] = 0;
}

void collect_all(void)
{
    scrub_stack();
    lull_collect();
    CHECK_ERROR(LULL_OK);
}

static void block_inside_lull(void)
{
    expect_panic("blocked inside Lull", 0);
    lull_port_hold(LULL_HOLD_THREADS);
    vTaskDelay(1);
    FAIL("no panic");
}

static void play_all(UNUSED void *parameter)
{
    static const struct scene last[] = {{"blocking inside Lull is named", block_inside_lull}, {0}};
    const struct scene *const lists[] = {heap_scenes + 1, task_scenes, hold_scenes, passage_scenes,
                                         last};
    for (size_t i = 0; i < LULL_COUNT(lists); i++) {
        for (const struct scene *scene = lists[i]; scene->name; scene++) {
            playing = scene->name;
            choose_mode(false, LULL_HANDLERS_HIDE_NO_POINTERS, 0);
            scene->play();
            printf("ok %d %s\n", ++played, playing);
        }
    }
}

static void never_run(UNUSED void *parameter)
{
    FAIL("a suspended task ran");
}

/* The kernel chooses another task at once. */
static void stop_highest_task(void)
{
    playing = "main suspends and deletes the highest task";
    TaskHandle_t task = start_task(never_run, NULL, SCENE_PRIORITY + 1);
    const struct lull_thread *self = lull_thread_current();
    vTaskSuspend(task);
    CHECK_EQ(lull_thread_current(), self);
    vTaskDelete(task);
    printf("ok %d %s\n", ++played, playing);
}

int main(void)
{
    board_start();
    heap_scenes[0].play();
    printf("ok %d %s\n", ++played, heap_scenes[0].name);
    CHECK_EQ(xTaskCreate(play_all, "scenes", 768, NULL, SCENE_PRIORITY, NULL), pdPASS);
    stop_highest_task();
    vTaskStartScheduler();
    FAIL("the scheduler did not start");
}
