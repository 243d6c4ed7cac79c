/* The tests' settings, with a tracer's macros among them. */
#ifndef FREERTOS_CONFIG_H
#define FREERTOS_CONFIG_H

#define configCPU_CLOCK_HZ 25000000
#define configTICK_RATE_HZ 1000
#define configMAX_PRIORITIES 8
#define configTOTAL_HEAP_SIZE ((size_t)48 * 1024)
#ifndef configMINIMAL_STACK_SIZE
#define configMINIMAL_STACK_SIZE 256
#endif
#define configUSE_PREEMPTION 1
#define configUSE_TICKLESS_IDLE 1
#define configUSE_IDLE_HOOK 1
#define configUSE_MALLOC_FAILED_HOOK 1
#define configUSE_TIMERS 1
#define configUSE_APPLICATION_TASK_TAG 1
#define configNUM_THREAD_LOCAL_STORAGE_POINTERS 1
#define configSUPPORT_STATIC_ALLOCATION 1
#define configKERNEL_PROVIDED_STATIC_MEMORY 1
#define INCLUDE_vTaskDelete 1
#define INCLUDE_vTaskSuspend 1
#define configASSERT(condition) ((condition) ? (void)0 : __builtin_trap())

#define configLULL_STACK_AREA_SIZE 10240

void clean_up_task(void);
#define portCLEAN_UP_TCB(task) clean_up_task()

extern void *volatile traced_task;
#define traceTASK_SWITCHED_OUT() (traced_task = NULL)
#define traceTASK_SWITCHED_IN() (traced_task = pxCurrentTCB)

#ifndef WITHOUT_THE_HEADER
#include <lull/freertos.h>
#endif

#endif
