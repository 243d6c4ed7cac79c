/* Who runs while a task is inside Lull. An observer draws one pause out over several ticks. */
#include "rig.h"
#include <lull/observer.h>
#include <lull/port.h>

enum {
    PAUSE_TICKS = 8,
    CONTROL_PRIORITY = 4,
    TOP_PRIORITY = 6
};

static volatile bool in_pause;
static volatile uint32_t control_turns, intrusions, rival_turns;
static SemaphoreHandle_t mutex;

static void draw_out(struct lull_observer *observer, const struct lull_event *event)
{
    (void)observer;
    if (event->kind != LULL_MARKING_BEGINS)
        return;
    in_pause = true;
    for (uint32_t i = 0; i < PAUSE_TICKS; i++) {
        spin_for(1);
        CHECK_EQ(traced_task, xTaskGetCurrentTaskHandle());
    }
    in_pause = false;
}

static struct lull_observer drawing_out = {.notify = draw_out};

static void pause_for_long(void)
{
    CHECK_OK(lull_add_observer(&drawing_out));
    lull_collect();
    CHECK_OK(lull_remove_observer(&drawing_out));
}

static void control(UNUSED void *parameter)
{
    for (;;) {
        vTaskDelay(1);
        control_turns += in_pause;
    }
}

static void rival(UNUSED void *parameter)
{
    for (;;) {
        intrusions += in_pause;
        rival_turns++;
    }
}

static void pause_beside_control(bool is_urgent, UBaseType_t priority)
{
    TaskHandle_t task = start_task(control, NULL, priority);
    (is_urgent ? lull_freertos_make_urgent : lull_freertos_opt_out)(task);
    control_turns = intrusions = 0;
    pause_for_long();
    vTaskDelete(task);
    CHECK_EQ(intrusions, 0);
    CHECK_LE(PAUSE_TICKS - 1, control_turns);
}

static void holds_across_time_slices(void)
{
    TaskHandle_t task = start_task(rival, NULL, SCENE_PRIORITY);
    pause_beside_control(false, CONTROL_PRIORITY);
    pause_beside_control(true, SCENE_PRIORITY);
    vTaskDelete(task);
}

static void wait_for_mutex(UNUSED void *parameter)
{
    lull_freertos_opt_out(NULL);
    while (!in_pause)
        vTaskDelay(1);
    xSemaphoreTake(mutex, portMAX_DELAY);
    xSemaphoreGive(mutex);
    vTaskSuspend(NULL);
}

static void own_mutex_for_a_while(UNUSED void *parameter)
{
    xSemaphoreTake(mutex, portMAX_DELAY);
    while (uxTaskPriorityGet(NULL) != TOP_PRIORITY)
        continue;
    intrusions += in_pause;
    xSemaphoreGive(mutex);
    rival(NULL);
}

static void holds_when_rival_inherits(void)
{
    mutex = xSemaphoreCreateMutex();
    TaskHandle_t owner = start_task(own_mutex_for_a_while, NULL, 1);
    TaskHandle_t waiter = start_task(wait_for_mutex, NULL, TOP_PRIORITY);
    vTaskDelay(2);
    pause_beside_control(true, CONTROL_PRIORITY);
    CHECK_EQ(uxTaskPriorityGet(owner), 1); /* it ran as soon as it could */
    vTaskDelete(owner);
    vTaskDelete(waiter);
}

static void holds_when_holder_inherits(void)
{
    TaskHandle_t waiter = start_task(wait_for_mutex, NULL, TOP_PRIORITY);
    xSemaphoreTake(mutex, portMAX_DELAY);
    pause_beside_control(true, CONTROL_PRIORITY);
    CHECK_EQ(uxTaskPriorityGet(NULL), TOP_PRIORITY);
    pause_beside_control(true, CONTROL_PRIORITY); /* and from the start */
    xSemaphoreGive(mutex);
    CHECK_EQ(uxTaskPriorityGet(NULL), SCENE_PRIORITY);
    vTaskDelete(waiter);
}

/* Each tick comes inside a hold, and makes it the rival's turn. */
static void rival_keeps_its_turn(void)
{
    TaskHandle_t task = start_task(rival, NULL, SCENE_PRIORITY);
    spin_for(2);
    for (unsigned i = 0; i < 4; i++) {
        lull_port_hold(LULL_HOLD_THREADS);
        const uint32_t before = rival_turns;
        spin_for(1);
        lull_port_release(LULL_HOLD_THREADS);
        CHECK(rival_turns != before);
    }
    vTaskDelete(task);
}

static TaskHandle_t pauser;
static volatile bool has_meddled;

static void pause_and_stay(UNUSED void *parameter)
{
    CHECK_OK(lull_add_observer(&drawing_out));
    lull_collect();
    rival(NULL);
}

static void meddle(void *way)
{
    lull_freertos_make_urgent(NULL);
    while (!in_pause)
        vTaskDelay(1);
    if (*(int *)way == 0)
        vPortFree(pvPortMalloc(8));
    else if (*(int *)way == 1)
        vTaskSuspend(pauser);
    else
        vTaskDelete(pauser);
    CHECK(!in_pause);
    has_meddled = true;
    vTaskDelete(NULL);
}

static void meddlers_wait(void)
{
    for (int way = 0; way < 3; way++) {
        has_meddled = false;
        collect_all();
        start_task(meddle, &way, TOP_PRIORITY);
        pauser = start_task(pause_and_stay, NULL, 1);
        while (!has_meddled)
            vTaskDelay(1);
        if (way != 2)
            vTaskDelete(pauser);
        CHECK_OK(lull_remove_observer(&drawing_out));
    }
    CHECK_OK(lull_verify(NULL));
}

const struct scene hold_scenes[] = {
    {"the hold lasts across time slices, and lets a control task run", holds_across_time_slices},
    {"likewise when another heap task inherits a priority", holds_when_rival_inherits},
    {"likewise when the holder does", holds_when_holder_inherits},
    {"a task that had to wait keeps its turn", rival_keeps_its_turn},
    {"an urgent task waits to allocate, or to stop the holder", meddlers_wait},
    {0},
};
