#ifndef DOUBLE_TASK_H
#define DOUBLE_TASK_H

#include "FreeRTOS.h"

typedef struct tskTaskControlBlock *TaskHandle_t;
typedef void (*TaskFunction_t)(void *parameter);
typedef BaseType_t (*TaskHookFunction_t)(void *parameter);
typedef enum {
    eSetValueWithOverwrite
} eNotifyAction;

BaseType_t xTaskCreate(TaskFunction_t code, const char *name, uint32_t depth, void *parameter,
                       UBaseType_t priority, TaskHandle_t *handle);
TaskHandle_t xTaskCreateStatic(TaskFunction_t code, const char *name, uint32_t depth,
                               void *parameter, UBaseType_t priority, StackType_t *stack,
                               StaticTask_t *block);
void vTaskDelete(TaskHandle_t handle);
void vTaskSuspend(TaskHandle_t handle);
void vTaskSuspendAll(void);
BaseType_t xTaskResumeAll(void);
void vTaskDelay(TickType_t ticks);
void vTaskStartScheduler(void);

TaskHandle_t xTaskGetCurrentTaskHandle(void);
UBaseType_t uxTaskPriorityGet(TaskHandle_t handle);
UBaseType_t uxTaskGetNumberOfTasks(void);
BaseType_t xTaskGetSchedulerState(void);
TickType_t xTaskGetTickCount(void);

BaseType_t xTaskGenericNotify(TaskHandle_t task, UBaseType_t index, uint32_t value,
                              eNotifyAction action, uint32_t *previous);
BaseType_t xTaskGenericNotifyFromISR(TaskHandle_t task, UBaseType_t index, uint32_t value,
                                     eNotifyAction action, uint32_t *previous, BaseType_t *woken);
BaseType_t xTaskGenericNotifyWait(UBaseType_t index, uint32_t clear_on_entry,
                                  uint32_t clear_on_exit, uint32_t *value, TickType_t ticks);
void vTaskSetThreadLocalStoragePointer(TaskHandle_t task, BaseType_t index, void *value);
void vTaskSetApplicationTaskTag(TaskHandle_t task, TaskHookFunction_t tag);

void vApplicationIdleHook(void);
void vApplicationTickHook(void);

#endif
