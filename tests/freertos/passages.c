/* Pointers that travel through the kernel. */
#include "rig.h"
#include <lull/reserve.h>
#include <lull/stats.h>

enum {
    SHORT_SLICE = 96,
    MESSAGES = 1200
};

static QueueHandle_t queue, static_queue;
static TimerHandle_t timer;
static TaskHandle_t sleeper;
static void *received;

/* Each way leaves its argument where only the kernel has stored it. NULL wipes that place. */

static void by_queue(void *object)
{
    void *old;
    xQueueReceive(queue, &old, 0);
    CHECK(xQueueSend(queue, &object, 0));
}

static void by_static_queue(void *object)
{
    void *old;
    xQueueReceive(static_queue, &old, 0);
    CHECK(xQueueSend(static_queue, &object, 0));
}

static void by_queue_from_handler(void *object)
{
    CHECK(xQueueSendFromISR(queue, &object, NULL));
}

static void by_notification(void *object)
{
    xTaskGenericNotify(sleeper, 0, (uintptr_t)object, eSetValueWithOverwrite, NULL);
}

static void by_notification_from_handler(void *object)
{
    xTaskGenericNotifyFromISR(sleeper, 0, (uintptr_t)object, eSetValueWithOverwrite, NULL, NULL);
}

static void by_local_slot(void *object)
{
    vTaskSetThreadLocalStoragePointer(sleeper, 0, object);
}

static void by_tag(void *object)
{
    vTaskSetApplicationTaskTag(sleeper, (TaskHookFunction_t)(uintptr_t)object);
}

static void by_timer_id(void *object)
{
    vTimerSetTimerID(timer, object);
}

static void expire(UNUSED TimerHandle_t which)
{
}

static void by_new_timer(void *object)
{
    static TimerHandle_t made;
    if (made)
        xTimerDelete(made, portMAX_DELAY);
    made = object ? xTimerCreate("new", 1, pdFALSE, object, expire) : NULL;
}

static void by_static_timer(void *object)
{
    static StaticTimer_t block;
    xTimerCreateStatic("static", 1, pdFALSE, object, expire, &block);
}

static void sleep_for_ever(UNUSED void *parameter)
{
    vTaskSuspend(NULL);
}

static void by_new_task(void *object)
{
    static TaskHandle_t task;
    if (task)
        vTaskDelete(task);
    task = object ? start_task(sleep_for_ever, object, 1) : NULL;
}

static struct {
    void (*way)(void *object);
    uintptr_t hidden;
} for_handler;

static void pass_in_handler(void)
{
    for_handler.way(UNHIDE(for_handler.hidden));
    at_each_tick = NULL;
}

NOINLINE static void pass(void (*way)(void *object), uintptr_t hidden)
{
    if (way != by_queue_from_handler && way != by_notification_from_handler) {
        way(UNHIDE(hidden));
        return;
    }
    if (way == by_queue_from_handler)
        xQueueReceive(queue, &received, 0);
    received = NULL;
    for_handler.way = way;
    for_handler.hidden = hidden;
    at_each_tick = pass_in_handler;
    while (at_each_tick)
        continue;
}

/* Runs so many slices of a new cycle, and says whether it is still marking. */
static bool mark_for(size_t slices)
{
    scrub_stack();
    lull_request_cycle();
    for (size_t i = 0; i < slices && (!i || lull_current_phase() == LULL_MARKING); i++)
        lull_step();
    return lull_current_phase() == LULL_MARKING;
}

static void finish_cycle(void)
{
    scrub_stack();
    while (lull_step())
        continue;
}

/* A white object appears after each slice of a marking in turn, and only the barrier can save it.
 */
static void sweep(void (*way)(void *object))
{
    for (size_t slices = 1, died = 0;; slices++) {
        const uintptr_t object = make_hidden();
        const uintptr_t not_passed = make_hidden();
        const bool is_marking = mark_for(slices);
        if (is_marking)
            pass(way, object);
        finish_cycle();
        if (!is_marking) {
            CHECK(slices > 10 && died > slices / 2); /* stale words keep a few */
            return;
        }
        CHECK(is_alive(object));
        died += !is_alive(not_passed);
        pass(way, UINTPTR_MAX);
    }
}

static void prepare(void)
{
    static void *storage[1];
    static StaticQueue_t block;
    choose_mode(true, LULL_ALL_CODE_HAS_THE_BARRIER, SHORT_SLICE);
    if (queue)
        return;
    queue = xQueueCreate(1, sizeof(void *));
    static_queue = xQueueCreateStatic(1, sizeof(void *), (uint8_t *)storage, &block);
    timer = xTimerCreate("timer", 1, pdFALSE, NULL, expire);
    sleeper = start_task(sleep_for_ever, NULL, SCENE_PRIORITY + 1);
}

static void through_queues(void)
{
    prepare();
    sweep(by_queue);
    sweep(by_static_queue);
    sweep(by_queue_from_handler);
}

static void through_tasks(void)
{
    prepare();
    sweep(by_notification);
    sweep(by_notification_from_handler);
    sweep(by_local_slot);
    sweep(by_tag);
    sweep(by_new_task);
}

static void through_timers(void)
{
    prepare();
    sweep(by_timer_id);
    sweep(by_new_timer);
    sweep(by_static_timer);
}

NOINLINE static void notify_self(uintptr_t hidden)
{
    xTaskGenericNotify(xTaskGetCurrentTaskHandle(), 0, ~hidden, eSetValueWithOverwrite, NULL);
}

NOINLINE static uintptr_t make_hidden_block(void)
{
    return ~(uintptr_t)pvPortMalloc(8);
}

/* A block that is born marked is never scanned, and this one gets the only pointer to an object. */
static void into_a_new_block(void)
{
    prepare();
    for (size_t slices = 1, marking = true; marking; slices++) {
        const uintptr_t object = make_hidden();
        const uintptr_t older = make_hidden_block();
        notify_self(object);
        marking = mark_for(slices);
        uint32_t *block = pvPortMalloc(sizeof *block);
        xTaskGenericNotifyWait(0, 0, UINT32_MAX, block, 0);
        finish_cycle();
        CHECK(is_alive(object) && is_alive(older));
        vPortFree(block);
        vPortFree(UNHIDE(older));
    }
}

struct message {
    struct message *next;
    uint32_t serial;
    uint32_t payload[30];
};

static QueueHandle_t inbox;
static uint32_t sent;

static void send_messages(void)
{
    for (unsigned i = 0; i < 2; i++) {
        struct message *message = lull_alloc(sizeof *message);
        if (!message) /* the reserve may run out during a forced round */
            return;
        message->serial = sent++;
        CHECK(xQueueSendFromISR(inbox, &message, NULL));
    }
}

static void take_messages(struct lull_counters *before, struct lull_counters *after)
{
    static struct lull_stats stats;
    struct message *list = NULL;
    vTaskDelay(10); /* the last run may have left the reserve empty */
    lull_get_stats(&stats);
    *before = stats.counters;
    sent = 0;
    at_each_tick = send_messages;
    for (uint32_t serial = 0; serial < MESSAGES; serial++) {
        struct message *message;
        CHECK(xQueueReceive(inbox, &message, 200)); /* an empty reserve must fill again */
        LULL_STORE(message->next, serial % 32 ? list : NULL);
        list = message;
        for (uint32_t wanted = serial; message; message = message->next)
            CHECK(lull_base(message) == message && message->serial == wanted--);
    }
    at_each_tick = NULL;
    while (xQueueReceive(inbox, &list, 0))
        continue;
    lull_get_stats(&stats);
    *after = stats.counters;
    CHECK_LE(before->cycles + 5, after->cycles);
}

static void handlers_feed_a_task(void)
{
    static struct lull_counters before;
    static struct lull_counters after;
    inbox = xQueueCreate(32, sizeof(struct message *));
    CHECK_OK(lull_reserve_for_handlers(8192));
    take_messages(&before, &after);
    CHECK_EQ(after.masked_rounds, before.masked_rounds);

    choose_mode(true, LULL_ALL_CODE_HAS_THE_BARRIER, 0);
    take_messages(&before, &after);
    CHECK_EQ(after.masked_rounds, before.masked_rounds);
    CHECK_EQ(after.forced_rounds, before.forced_rounds);
    CHECK_EQ(after.refused[LULL_REFUSED_RESERVE_EMPTY], before.refused[LULL_REFUSED_RESERVE_EMPTY]);

    choose_mode(false, 0, 0);
    take_messages(&before, &after);
}

const struct scene passage_scenes[] = {
    {"pointers pass through queues, from handlers too", through_queues},
    {"and through notifications, slots, tags and parameters", through_tasks},
    {"and through timers", through_timers},
    {"and from a notification into a new block", into_a_new_block},
    {"a handler feeds a task in each mode, and with its promise is not masked",
     handlers_feed_a_task},
    {0},
};
