/* The double's scheduler and objects. Like the kernel's files, it stores with `=` and memcpy, and
 * calls the port's hooks where they do. */
#include <stdbool.h>
#include <string.h>

#define MPU_WRAPPERS_INCLUDED_FROM_API_FILE
#include "queue.h"
#include "semphr.h"
#include "task.h"
#include "timers.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define UNUSED __attribute__((unused))

typedef struct tskTaskControlBlock {
    StackType_t *saved_sp;
    ListItem_t xStateListItem;
    volatile UBaseType_t uxPriority;
    StackType_t *pxStack;
    StackType_t *pxEndOfStack;
    UBaseType_t own_priority;
    const void *awaited;
    TickType_t wakes_at;
    uint32_t notification;
    bool notified;
    bool dynamic;
    void *local;
    TaskHookFunction_t tag;
} TCB_t;

_Static_assert(sizeof(TCB_t) <= sizeof(StaticTask_t), "a task must fit in its static block");

static TCB_t *volatile pxCurrentTCB;
static List_t pxReadyTasksLists[configMAX_PRIORITIES];
static List_t waiting, xTasksWaitingTermination;
static volatile TickType_t now, xNextTaskUnblockTime;
static volatile UBaseType_t task_count;
static volatile UBaseType_t suspensions;
static volatile bool switch_is_pending;
static bool started;

uint32_t double_mask(void)
{
    uint32_t saved;
    __asm__ volatile("mrs %0, basepri\n msr basepri, %1" : "=&r"(saved) : "r"(0x40) : "memory");
    return saved;
}

void double_unmask(uint32_t saved)
{
    __asm__ volatile("msr basepri, %0\n isb" : : "r"(saved) : "memory");
}

void double_yield(void)
{
    REGISTER(0xE000ED04) = 1 << 28;
    __asm__ volatile("dsb\n isb" : : : "memory");
}

static TCB_t *owner_of(ListItem_t *item)
{
    return (TCB_t *)((char *)item - offsetof(TCB_t, xStateListItem));
}

static TCB_t *task_of(TaskHandle_t handle)
{
    return handle ? handle : pxCurrentTCB;
}

/* To the end of the turn in `list`, or with NULL into none. */
static void move_to(List_t *list, TCB_t *task)
{
    ListItem_t *item = &task->xStateListItem;
    if (item->list) {
        item->pxPrevious->pxNext = item->pxNext;
        item->pxNext->pxPrevious = item->pxPrevious;
        if (item->list->pxIndex == item)
            item->list->pxIndex = item->pxPrevious;
        item->list->length--;
    }
    item->list = list;
    item->pxNext = item->pxPrevious = item;
    if (list && !list->length++) {
        list->pxIndex = item;
    } else if (list) {
        item->pxNext = list->pxIndex;
        item->pxPrevious = list->pxIndex->pxPrevious;
        item->pxPrevious->pxNext = item->pxNext->pxPrevious = item;
    }
}

static void make_ready(TCB_t *task)
{
    move_to(&pxReadyTasksLists[task->uxPriority], task);
    if (started && task->uxPriority > pxCurrentTCB->uxPriority)
        double_yield();
}

/* Wakes those that wait for `object`, if any, and those whose time is up. Masked. */
static void wake(const void *object)
{
    xNextTaskUnblockTime = portMAX_DELAY;
    ListItem_t *item = waiting.pxIndex;
    for (UBaseType_t left = waiting.length; left; left--) {
        TCB_t *task = owner_of(item);
        item = item->pxNext;
        if ((object && task->awaited == object) || task->wakes_at <= now)
            make_ready(task);
        else if (task->wakes_at < xNextTaskUnblockTime)
            xNextTaskUnblockTime = task->wakes_at;
    }
}

static TickType_t deadline_after(TickType_t ticks)
{
    return ticks == portMAX_DELAY ? ticks : now + ticks;
}

/* Masked, but not while it waits. False if the deadline has come. */
static bool wait_for(const void *object, TickType_t deadline)
{
    if (deadline <= now)
        return false;
    pxCurrentTCB->awaited = object;
    pxCurrentTCB->wakes_at = deadline;
    if (deadline < xNextTaskUnblockTime)
        xNextTaskUnblockTime = deadline;
    move_to(&waiting, pxCurrentTCB);
    double_yield();
    double_unmask(0);
    double_mask();
    return true;
}

static void choose_task(void)
{
    switch_is_pending = suspensions;
    if (suspensions)
        return;
    traceTASK_SWITCHED_OUT();
    List_t *list = &pxReadyTasksLists[configMAX_PRIORITIES - 1];
    while (!list->length)
        list--;
    list->pxIndex = list->pxIndex->pxNext;
    pxCurrentTCB = owner_of(list->pxIndex);
    traceTASK_SWITCHED_IN();
    portTASK_SWITCH_HOOK(pxCurrentTCB);
}

/* Takes the last task's stack pointer, and gives the next one's. */
__attribute__((used)) static StackType_t *switch_tasks(StackType_t *sp)
{
    const uint32_t saved = double_mask();
    if (started) {
        pxCurrentTCB->saved_sp = sp;
        choose_task();
    } else {
        traceTASK_SWITCHED_IN(); /* the first task gets no call of the port's hook */
    }
    started = true;
    double_unmask(saved);
    return pxCurrentTCB->saved_sp;
}

/* picolibc's table of vectors has these two names. */
void arm_pendsv_isr(void);
void arm_systick_isr(void);

__attribute__((naked)) void arm_pendsv_isr(void)
{
    __asm__("mrs r0, psp\n"
            "stmdb r0!, {r4-r11}\n"
            "bl switch_tasks\n"
            "ldmia r0!, {r4-r11}\n"
            "msr psp, r0\n"
            "mvn lr, #2\n"
            "bx lr");
}

void arm_systick_isr(void)
{
    const uint32_t saved = double_mask();
    now++;
    wake(NULL);
    if (pxReadyTasksLists[pxCurrentTCB->uxPriority].length > 1)
        double_yield();
    vApplicationTickHook();
    double_unmask(saved);
}

static TCB_t *add_task(TCB_t *task, TaskFunction_t code, uint32_t depth, void *parameter,
                       UBaseType_t priority, TaskHandle_t *handle)
{
    task->uxPriority = task->own_priority = priority;
    task->pxEndOfStack = (StackType_t *)((uintptr_t)&task->pxStack[depth - 1] & ~7U);
    StackType_t *frame = task->saved_sp = memset(task->pxEndOfStack - 16, 0, 16 * sizeof *frame);
    frame[8] = (uintptr_t)parameter;
    frame[14] = (uintptr_t)code & ~1U;
    frame[15] = 1 << 24;
    if (handle)
        *handle = task;

    const uint32_t saved = double_mask();
    task_count++;
    if (!started && (!pxCurrentTCB || pxCurrentTCB->uxPriority <= priority))
        pxCurrentTCB = task;
    make_ready(task);
    portSETUP_TCB(task);
    double_unmask(saved);
    return task;
}

BaseType_t xTaskCreate(TaskFunction_t code, UNUSED const char *name, uint32_t depth,
                       void *parameter, UBaseType_t priority, TaskHandle_t *handle)
{
    StackType_t *stack = pvPortMallocStack(depth * sizeof *stack);
    TCB_t *task = stack ? pvPortMalloc(sizeof(StaticTask_t)) : NULL;
    if (!task) {
        if (stack)
            vPortFreeStack(stack);
        return -1;
    }
    *task = (TCB_t){.pxStack = stack, .dynamic = true};
    add_task(task, code, depth, parameter, priority, handle);
    return pdPASS;
}

TaskHandle_t xTaskCreateStatic(TaskFunction_t code, UNUSED const char *name, uint32_t depth,
                               void *parameter, UBaseType_t priority, StackType_t *stack,
                               StaticTask_t *block)
{
    TCB_t *task = memset(block, 0, sizeof *block);
    task->pxStack = stack;
    return add_task(task, code, depth, parameter, priority, NULL);
}

static void reap(TCB_t *task)
{
    const uint32_t saved = double_mask();
    move_to(NULL, task);
    task_count--;
    double_unmask(saved);
    portCLEAN_UP_TCB(task);
    if (task->dynamic) {
        vPortFreeStack(task->pxStack);
        vPortFree(task);
    }
}

static void set_aside(List_t *list, TCB_t *task)
{
    const uint32_t saved = double_mask();
    move_to(list, task);
    if (task == pxCurrentTCB)
        (started ? double_yield : choose_task)();
    double_unmask(saved);
}

void vTaskDelete(TaskHandle_t handle)
{
    if (task_of(handle) == pxCurrentTCB)
        set_aside(&xTasksWaitingTermination, pxCurrentTCB);
    else
        reap(handle);
}

void vTaskSuspend(TaskHandle_t handle)
{
    set_aside(NULL, task_of(handle));
}

void vTaskSuspendAll(void)
{
    suspensions++;
}

BaseType_t xTaskResumeAll(void)
{
    const bool yields = !--suspensions && switch_is_pending;
    if (yields)
        double_yield();
    return yields;
}

void vTaskDelay(TickType_t ticks)
{
    const uint32_t saved = double_mask();
    wait_for(NULL, deadline_after(ticks));
    double_unmask(saved);
}

static void idle_task(UNUSED void *parameter)
{
    for (;;) {
        while (xTasksWaitingTermination.length)
            reap(owner_of(xTasksWaitingTermination.pxIndex));
        if (pxReadyTasksLists[tskIDLE_PRIORITY].length > 1)
            double_yield();
        vApplicationIdleHook();
        TickType_t expected = xNextTaskUnblockTime - now;
        configPRE_SUPPRESS_TICKS_AND_SLEEP_PROCESSING(expected);
        if (expected > 1 && pxReadyTasksLists[tskIDLE_PRIORITY].length == 1)
            __asm__ volatile("wfi");
    }
}

static void timer_task(UNUSED void *parameter)
{
    vTaskDelay(portMAX_DELAY);
}

void vTaskStartScheduler(void)
{
    static StackType_t before_first_switch[8];
    xTaskCreate(idle_task, "idle", configMINIMAL_STACK_SIZE, NULL, tskIDLE_PRIORITY, NULL);
    xTaskCreate(timer_task, "timers", configMINIMAL_STACK_SIZE, NULL, 1, NULL);
    __asm__ volatile("msr psp, %0" : : "r"(before_first_switch + 8));
    REGISTER(0xE000ED20) = 0xFFFF0000; /* PendSV and SysTick are the least urgent */
    REGISTER(0xE000E014) = configCPU_CLOCK_HZ / configTICK_RATE_HZ - 1;
    REGISTER(0xE000E010) = 7;
    double_yield();
}

TaskHandle_t xTaskGetCurrentTaskHandle(void)
{
    return pxCurrentTCB;
}

UBaseType_t uxTaskPriorityGet(TaskHandle_t handle)
{
    return task_of(handle)->uxPriority;
}

UBaseType_t uxTaskGetNumberOfTasks(void)
{
    return task_count;
}

BaseType_t xTaskGetSchedulerState(void)
{
    if (!started)
        return 1;
    return suspensions ? taskSCHEDULER_SUSPENDED : taskSCHEDULER_RUNNING;
}

TickType_t xTaskGetTickCount(void)
{
    return now;
}

BaseType_t xTaskGenericNotify(TaskHandle_t task, UNUSED UBaseType_t index, uint32_t value,
                              UNUSED eNotifyAction action, uint32_t *previous)
{
    const uint32_t saved = double_mask();
    if (previous)
        *previous = task->notification;
    task->notification = value;
    task->notified = true;
    wake(task);
    double_unmask(saved);
    return pdPASS;
}

BaseType_t xTaskGenericNotifyFromISR(TaskHandle_t task, UBaseType_t index, uint32_t value,
                                     eNotifyAction action, uint32_t *previous,
                                     UNUSED BaseType_t *woken)
{
    return xTaskGenericNotify(task, index, value, action, previous);
}

BaseType_t xTaskGenericNotifyWait(UNUSED UBaseType_t index, UNUSED uint32_t clear_on_entry,
                                  uint32_t clear_on_exit, uint32_t *value, TickType_t ticks)
{
    TCB_t *self = pxCurrentTCB;
    const uint32_t saved = double_mask();
    if (!self->notified)
        wait_for(self, deadline_after(ticks));
    const bool notified = self->notified;
    if (value)
        *value = self->notification;
    self->notification &= notified ? ~clear_on_exit : UINT32_MAX;
    self->notified = false;
    double_unmask(saved);
    return notified;
}

void vTaskSetThreadLocalStoragePointer(TaskHandle_t task, UNUSED BaseType_t index, void *value)
{
    task_of(task)->local = value;
}

void vTaskSetApplicationTaskTag(TaskHandle_t task, TaskHookFunction_t tag)
{
    task_of(task)->tag = tag;
}

struct queue {
    uint8_t *storage;
    UBaseType_t length;
    UBaseType_t item_size;
    UBaseType_t first;
    UBaseType_t count;
};

QueueHandle_t xQueueGenericCreateStatic(UBaseType_t length, UBaseType_t item_size, uint8_t *storage,
                                        StaticQueue_t *block, UNUSED uint8_t type)
{
    struct queue *queue = memset(block, 0, sizeof *block);
    queue->storage = storage;
    queue->length = length;
    queue->item_size = item_size;
    return queue;
}

QueueHandle_t xQueueCreate(UBaseType_t length, UBaseType_t item_size)
{
    StaticQueue_t *block = pvPortMalloc(sizeof *block + length * item_size);
    return block ? xQueueCreateStatic(length, item_size, (uint8_t *)(block + 1), block) : NULL;
}

static uint8_t *place_in(const struct queue *queue, UBaseType_t number)
{
    return queue->storage + number % queue->length * queue->item_size;
}

BaseType_t xQueueSend(QueueHandle_t queue, const void *item, TickType_t ticks)
{
    const uint32_t saved = double_mask();
    const TickType_t deadline = deadline_after(ticks);
    while (queue->count == queue->length && wait_for(queue, deadline))
        continue;
    const bool fits = queue->count < queue->length;
    if (fits) {
        memcpy(place_in(queue, queue->first + queue->count++), item, queue->item_size);
        wake(queue);
    }
    double_unmask(saved);
    return fits;
}

BaseType_t xQueueReceive(QueueHandle_t queue, void *item, TickType_t ticks)
{
    const uint32_t saved = double_mask();
    const TickType_t deadline = deadline_after(ticks);
    while (!queue->count && wait_for(queue, deadline))
        continue;
    const bool has_one = queue->count;
    if (has_one) {
        memcpy(item, place_in(queue, queue->first++), queue->item_size);
        queue->count--;
        wake(queue);
    }
    double_unmask(saved);
    return has_one;
}

struct mutex {
    TCB_t *owner;
};

SemaphoreHandle_t xSemaphoreCreateMutex(void)
{
    return pvPortCalloc(1, sizeof(struct mutex));
}

static void set_priority(TCB_t *task, UBaseType_t priority)
{
    const bool is_ready = task->xStateListItem.list == &pxReadyTasksLists[task->uxPriority];
    task->uxPriority = priority;
    if (is_ready)
        move_to(&pxReadyTasksLists[priority], task);
}

BaseType_t xSemaphoreTake(SemaphoreHandle_t mutex, UNUSED TickType_t ticks)
{
    const uint32_t saved = double_mask();
    while (mutex->owner) {
        if (mutex->owner->uxPriority < pxCurrentTCB->uxPriority)
            set_priority(mutex->owner, pxCurrentTCB->uxPriority);
        wait_for(mutex, portMAX_DELAY);
    }
    mutex->owner = pxCurrentTCB;
    double_unmask(saved);
    return pdPASS;
}

BaseType_t xSemaphoreGive(SemaphoreHandle_t mutex)
{
    const uint32_t saved = double_mask();
    mutex->owner = NULL;
    set_priority(pxCurrentTCB, pxCurrentTCB->own_priority);
    wake(mutex);
    double_yield();
    double_unmask(saved);
    return pdPASS;
}

struct timer {
    const char *name;
    void *volatile id;
};

TimerHandle_t xTimerCreateStatic(const char *name, UNUSED TickType_t period,
                                 UNUSED BaseType_t reloads, void *id,
                                 UNUSED TimerCallbackFunction_t callback, StaticTimer_t *block)
{
    struct timer *timer = (struct timer *)block;
    timer->name = name;
    timer->id = id;
    return timer;
}

TimerHandle_t xTimerCreate(const char *name, TickType_t period, BaseType_t reloads, void *id,
                           TimerCallbackFunction_t callback)
{
    StaticTimer_t *block = pvPortMalloc(sizeof *block);
    return block ? xTimerCreateStatic(name, period, reloads, id, callback, block) : NULL;
}

void vTimerSetTimerID(TimerHandle_t timer, void *id)
{
    timer->id = id;
}

BaseType_t xTimerDelete(TimerHandle_t timer, UNUSED TickType_t ticks)
{
    vPortFree(timer);
    return pdPASS;
}
