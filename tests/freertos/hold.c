/* Who runs while a task is inside Lull. An observer draws one pause out over several ticks. */
#include "rig.h"
#include <lull/nowait.h>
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

static void allocate_with_scheduler_suspended(UNUSED void *parameter)
{
    lull_freertos_opt_out(NULL);
    while (!in_pause)
        vTaskDelay(1);
    vTaskSuspendAll();
    vTaskSuspendAll();
    const uint32_t turns = control_turns;
    void *block = pvPortMalloc(8);
    CHECK(block && !in_pause);
    vPortFree(block);
    xTaskResumeAll();
    CHECK_EQ(xTaskGetSchedulerState(), taskSCHEDULER_SUSPENDED);
    CHECK_EQ(control_turns, turns);
    CHECK(!has_meddled);
    const uint32_t before = rival_turns;
    xTaskResumeAll();
    CHECK(rival_turns != before);
    vTaskDelete(NULL);
}

static void count_ticks(UNUSED void *parameter)
{
    for (;; rival_turns++, control_turns++)
        vTaskDelay(1);
}

/* No other task runs meanwhile, and the holder gets no further than out of Lull. */
static void suspender_waits(void)
{
    TaskHandle_t urgent = start_task(count_ticks, NULL, TOP_PRIORITY);
    lull_freertos_make_urgent(urgent);
    has_meddled = false;
    start_task(allocate_with_scheduler_suspended, NULL, CONTROL_PRIORITY);
    pause_for_long();
    has_meddled = true;
    vTaskDelete(urgent);
}

static void allocate_in_critical_section(UNUSED void *parameter)
{
    lull_freertos_opt_out(NULL);
    expect_panic("in a critical section", 0);
    taskENTER_CRITICAL();
    pvPortMalloc(8);
    FAIL("no panic");
}

static void critical_section_is_refused(void)
{
    start_task(allocate_in_critical_section, NULL, CONTROL_PRIORITY);
    CHECK(has_panicked());
}

static void own_mutex_for_two_ticks(UNUSED void *parameter)
{
    xSemaphoreTake(mutex, portMAX_DELAY);
    vTaskDelay(2);
    xSemaphoreGive(mutex);
    vTaskSuspend(NULL);
}

static void clean_up_with_mutex(void)
{
    at_clean_up = NULL;
    CHECK_EQ(uxTaskPriorityGet(NULL), SCENE_PRIORITY);
    xSemaphoreTake(mutex, portMAX_DELAY);
    xSemaphoreGive(mutex);
}

static void clean_up_may_block(void)
{
    vTaskDelay(2);
    TaskHandle_t urgent = start_task(control, NULL, 1);
    lull_freertos_make_urgent(urgent);
    TaskHandle_t victim = start_task(rival, NULL, 1);
    TaskHandle_t owner = start_task(own_mutex_for_two_ticks, NULL, CONTROL_PRIORITY);
    at_clean_up = clean_up_with_mutex;
    vTaskDelete(victim);
    CHECK(!at_clean_up);
    vTaskDelete(owner);
    vTaskDelete(urgent);
}

static void count_notifications(UNUSED void *parameter)
{
    for (;; control_turns++)
        xTaskGenericNotifyWait(0, 0, 0, NULL, portMAX_DELAY);
}

/* A static task, so that the creator's only hold is the one in the critical section. */
static void creator_makes_way(void)
{
    static StackType_t stack[TASK_DEPTH];
    static StaticTask_t block;
    TaskHandle_t urgent = start_task(count_notifications, NULL, 1);
    lull_freertos_make_urgent(urgent);
    vTaskDelay(2);
    control_turns = 0;
    xTaskGenericNotify(urgent, 0, 0, eSetValueWithOverwrite, NULL);
    TaskHandle_t task = xTaskCreateStatic(rival, "made", TASK_DEPTH, NULL, 1, stack, &block);
    CHECK_EQ(control_turns, 1);
    vTaskDelete(task);
    vTaskDelete(urgent);
}

static uintptr_t stray_stack[8];
static void *const volatile stray_sp = stray_stack;
static struct lull_thread stray;
static volatile bool has_paused, detached_across_pause;

NOINLINE static uint32_t count_until_tick(uint32_t most)
{
    uint32_t count = 0;
    for (const uint32_t began = ticks; ticks == began && count < most;)
        count++;
    return count;
}

static void detach_just_before_tick(void *lead)
{
    lull_freertos_opt_out(NULL);
    spin_for(1);
    count_until_tick(count_until_tick(UINT32_MAX) - (uintptr_t)lead);
    const bool began_before = !has_paused;
    if (lull_thread_detach_nowait(&stray, NULL) == LULL_OK)
        detached_across_pause = began_before && has_paused;
    else
        CHECK(in_pause); /* the tick came before the call's check */
    vTaskDelete(NULL);
}

/* One tick takes the task out of its call, and the next gives it a slice in the middle of a pause.
 */
static void preempted_detach_waits(void)
{
    for (uintptr_t lead = 0; !detached_across_pause; lead += 2) {
        CHECK_LT(lead, 200);
        vTaskDelay(1);
        stray = (struct lull_thread){
            .stack_low = stray_stack, .stack_high = stray_stack + 8, .saved_sp = &stray_sp};
        CHECK_OK(lull_thread_attach(&stray));
        CHECK_OK(lull_add_observer(&drawing_out));
        has_paused = false;
        start_task(detach_just_before_tick, (void *)lead, SCENE_PRIORITY);
        vTaskDelay(3);
        has_paused = true;
        lull_collect();
        CHECK_OK(lull_remove_observer(&drawing_out));
        vTaskDelay(1);
        const lull_status again = lull_thread_detach(&stray);
        CHECK(!detached_across_pause || again == LULL_NOT_REGISTERED);
    }
    CHECK_OK(lull_verify(NULL));
}

const struct scene hold_scenes[] = {
    {"the hold lasts across time slices, and lets a control task run", holds_across_time_slices},
    {"likewise when another heap task inherits a priority", holds_when_rival_inherits},
    {"likewise when the holder does", holds_when_holder_inherits},
    {"a task that had to wait keeps its turn", rival_keeps_its_turn},
    {"an urgent task waits to allocate, or to stop the holder", meddlers_wait},
    {"an opted-out task allocates with the scheduler suspended", suspender_waits},
    {"but never in a critical section", critical_section_is_refused},
    {"a deleted task's clean-up may wait for a mutex", clean_up_may_block},
    {"an urgent task runs ahead of a creator", creator_makes_way},
    {"a detach that a heap task preempts waits for it", preempted_detach_waits},
    {0},
};
