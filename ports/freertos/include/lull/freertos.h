/* Lull as the heap of FreeRTOS; see docs/freertos.md. Include this last in FreeRTOSConfig.h.
 *
 * It takes no trace macro, task tag or thread-local slot. Before it you may define
 *
 *   configLULL_SETTINGS          an initialiser for struct lull_config, such as {.strict = true}
 *   configLULL_STACK_AREA_SIZE   bytes of the heap that only stacks use, and use first */
#ifndef LULL_FREERTOS_H
#define LULL_FREERTOS_H

#if defined(configNUMBER_OF_CORES) && configNUMBER_OF_CORES != 1
#error "Lull: configNUMBER_OF_CORES must be 1"
#endif
#if defined(configENABLE_MPU) && configENABLE_MPU
#error "Lull: configENABLE_MPU must be 0, as heap tasks need privilege"
#endif
#if defined(configENABLE_TRUSTZONE) && configENABLE_TRUSTZONE
#error "Lull: configENABLE_TRUSTZONE must be 0, as registers on a secure stack cannot be scanned"
#endif
#ifdef portSETUP_TCB
#error "Lull needs portSETUP_TCB for itself; use traceTASK_CREATE"
#endif
#ifdef portTASK_SWITCH_HOOK
#error "Lull needs portTASK_SWITCH_HOOK for itself; use traceTASK_SWITCHED_IN"
#endif

#undef configRECORD_STACK_HIGH_ADDRESS
#define configRECORD_STACK_HIGH_ADDRESS 1
#undef INCLUDE_xTaskGetSchedulerState
#define INCLUDE_xTaskGetSchedulerState 1

/* The port suspends a task before it deletes it. */
#if defined(INCLUDE_vTaskDelete) && INCLUDE_vTaskDelete
#undef INCLUDE_vTaskSuspend
#define INCLUDE_vTaskSuspend 1
#define LULL_DELETED_TASKS (&xTasksWaitingTermination)
#else
#define LULL_DELETED_TASKS NULL
#endif

/* Stacks are objects of another kind, unless the program keeps them in a heap of its own. */
#if !defined(configSTACK_ALLOCATION_FROM_SEPARATE_HEAP) || \
    !configSTACK_ALLOCATION_FROM_SEPARATE_HEAP
#undef configSTACK_ALLOCATION_FROM_SEPARATE_HEAP
#define configSTACK_ALLOCATION_FROM_SEPARATE_HEAP 1
#define LULL_FREERTOS_SERVES_STACKS
#endif

#ifndef __ASSEMBLER__
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct tskTaskControlBlock; /* what a TaskHandle_t points to */

/* Starts Lull on configTOTAL_HEAP_SIZE bytes, unless it has started. The first pvPortMalloc or task
 * does that too, so only a `main` that calls Lull before those needs this. It panics if it fails.
 */
void lull_freertos_start(void);

/* The task, or with NULL the caller, will hold no pointer to an object and call no function of
 * Lull's. It is no longer scanned, spoils no round, and preempts the collector by its priority. It
 * may still call FreeRTOS, but waits for Lull in the heap's functions, and to create, suspend or
 * delete another task, and so must do none of that in a critical section. For a task that is
 * allocating, it takes effect as that call ends. From `main` or any task; it waits for Lull. */
void lull_freertos_opt_out(struct tskTaskControlBlock *task);

/* The same, and the task also runs ahead of whoever is inside Lull, whatever priority that one has
 * or inherits. Under LULL_HANDLERS_HIDE_NO_POINTERS it thus never waits for a slice or a round. */
void lull_freertos_make_urgent(struct tskTaskControlBlock *task);

/* The rest is for the kernel's own files. */

struct xLIST;
void lull_freertos_created(struct tskTaskControlBlock *created, struct tskTaskControlBlock *first,
                           struct xLIST *ready_lists, const struct xLIST *deleted_tasks,
                           const volatile void *next_unblock_time);
struct tskTaskControlBlock *lull_freertos_switch(struct tskTaskControlBlock *chosen);
void *lull_freertos_copy(void *to, const void *from, size_t size);
void lull_freertos_idle(void);
bool lull_freertos_may_sleep(void);

#ifdef __cplusplus
}
#endif

/* Each of the kernel's files defines this before it includes FreeRTOS.h, and no program does. */
#ifdef MPU_WRAPPERS_INCLUDED_FROM_API_FILE

/* The port shades what passes through the kernel, so the plugin need not slow that down. */
#ifndef LULL_NO_BARRIER_IN_FILE
#define LULL_NO_BARRIER_IN_FILE
#endif

#define LULL_SAME_MEMBER(member, dummy) (offsetof(TCB_t, member) == offsetof(StaticTask_t, dummy))
#define portSETUP_TCB(created)                                                              \
    do {                                                                                    \
        __extension__ _Static_assert(LULL_SAME_MEMBER(xStateListItem, xDummy3) &&           \
                                         LULL_SAME_MEMBER(pxStack, pxDummy6) &&             \
                                         LULL_SAME_MEMBER(uxPriority, uxDummy5) &&          \
                                         LULL_SAME_MEMBER(pxEndOfStack, pxDummy8),          \
                                     "Lull does not know this kernel's task block");        \
        lull_freertos_created(created, pxCurrentTCB, pxReadyTasksLists, LULL_DELETED_TASKS, \
                              &xNextTaskUnblockTime);                                       \
    } while (0)

/* A tracer has been told of the kernel's choice by now, so it is told of the change too. */
#define portTASK_SWITCH_HOOK(chosen)                           \
    do {                                                       \
        TCB_t *const lull_next = lull_freertos_switch(chosen); \
        if (lull_next != pxCurrentTCB) {                       \
            traceTASK_SWITCHED_OUT();                          \
            pxCurrentTCB = lull_next;                          \
            traceTASK_SWITCHED_IN();                           \
        }                                                      \
    } while (0)

/* The port's hook calls the program's. */
#undef configUSE_IDLE_HOOK
#define configUSE_IDLE_HOOK 1
#define vApplicationIdleHook lull_freertos_idle

#ifndef configPRE_SUPPRESS_TICKS_AND_SLEEP_PROCESSING
#define configPRE_SUPPRESS_TICKS_AND_SLEEP_PROCESSING(ticks) \
    ((ticks) = lull_freertos_may_sleep() ? (ticks) : 0)
#endif

#undef memcpy
#define memcpy lull_freertos_copy

/* The timer task's static queue is an array of bytes, and carries pointers. Without an MPU, these
 * three are all that mpu_wrappers.h defines. */
#if defined(configSUPPORT_STATIC_ALLOCATION) && configSUPPORT_STATIC_ALLOCATION
#define MPU_WRAPPERS_H
#define PRIVILEGED_FUNCTION
#define FREERTOS_SYSTEM_CALL
#define PRIVILEGED_DATA __attribute__((aligned(sizeof(void *))))
#endif

/* The port defines these names, and calls the kernel's functions by the new ones. */
#define xTaskCreate lull_kernel_xTaskCreate
#define xTaskCreateStatic lull_kernel_xTaskCreateStatic
#define vTaskDelete lull_kernel_vTaskDelete
#define vTaskSuspend lull_kernel_vTaskSuspend
#define xTaskGenericNotify lull_kernel_xTaskGenericNotify
#define xTaskGenericNotifyFromISR lull_kernel_xTaskGenericNotifyFromISR
#define xTaskGenericNotifyWait lull_kernel_xTaskGenericNotifyWait
#define vTaskSetThreadLocalStoragePointer lull_kernel_vTaskSetThreadLocalStoragePointer
#define vTaskSetApplicationTaskTag lull_kernel_vTaskSetApplicationTaskTag
#define xTimerCreate lull_kernel_xTimerCreate
#define xTimerCreateStatic lull_kernel_xTimerCreateStatic
#define vTimerSetTimerID lull_kernel_vTimerSetTimerID
#define xQueueGenericCreateStatic lull_kernel_xQueueGenericCreateStatic

#endif
#endif
#endif
