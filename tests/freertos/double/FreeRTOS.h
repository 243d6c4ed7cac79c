/* A double of FreeRTOS on Cortex-M3: the names that the port and its tests use, and no more. Like
 * the real kernel, it slices time among equal priorities, and its mutexes pass priorities on. */
#ifndef DOUBLE_FREERTOS_H
#define DOUBLE_FREERTOS_H

#include <stddef.h>
#include <stdint.h>

#include "FreeRTOSConfig.h"

/* What the kernel and its CPU's port decide. The tests of refusals give other values. */
#ifndef tskKERNEL_VERSION_MAJOR
#define tskKERNEL_VERSION_MAJOR 11
#endif
#ifndef portUSING_MPU_WRAPPERS
#define portUSING_MPU_WRAPPERS 0
#endif
#ifndef portSTACK_GROWTH
#define portSTACK_GROWTH (-1)
#endif
#ifndef configNUMBER_OF_CORES
#define configNUMBER_OF_CORES 1
#endif
#define tskKERNEL_VERSION_MINOR 1
#define portBYTE_ALIGNMENT 8
#define configIDLE_SHOULD_YIELD 1
#define configAPPLICATION_ALLOCATED_HEAP 0
#define configSUPPORT_DYNAMIC_ALLOCATION 1
#define configSTACK_DEPTH_TYPE uint32_t
#define configUSE_TASK_NOTIFICATIONS 1
#define traceMALLOC(address, size)
#define traceFREE(address, size)

typedef long BaseType_t;
typedef unsigned long UBaseType_t;
typedef uint32_t TickType_t;
typedef uint32_t StackType_t;

#define pdFALSE 0
#define pdTRUE 1
#define pdPASS 1
#define portMAX_DELAY UINT32_MAX
#define tskIDLE_PRIORITY 0
#define taskSCHEDULER_SUSPENDED 0
#define taskSCHEDULER_RUNNING 2

/* A ring, in which `pxIndex` is the item whose turn came last. */
typedef struct item {
    struct item *pxNext;
    struct item *pxPrevious;
    struct xLIST *list;
} ListItem_t;

typedef struct xLIST {
    ListItem_t *pxIndex;
    volatile UBaseType_t length;
} List_t;

#define listIS_CONTAINED_WITHIN(which, item) ((item)->list == (which))
#define listCURRENT_LIST_LENGTH(which) ((which)->length)

typedef struct {
    void *saved_sp;
    ListItem_t xDummy3;
    UBaseType_t uxDummy5;
    void *pxDummy6;
    void *pxDummy8;
    void *rest[8];
} StaticTask_t;

typedef struct {
    void *all[6];
} StaticQueue_t;

typedef struct {
    void *all[2];
} StaticTimer_t;

uint32_t double_mask(void);
void double_unmask(uint32_t saved);
void double_yield(void);
#define portSET_INTERRUPT_MASK_FROM_ISR double_mask
#define portCLEAR_INTERRUPT_MASK_FROM_ISR double_unmask
#define taskYIELD double_yield
#define taskENTER_CRITICAL double_mask
#define taskEXIT_CRITICAL() double_unmask(0)

typedef struct {
    uint8_t *pucStartAddress;
    size_t xSizeInBytes;
} HeapRegion_t;

typedef struct {
    size_t xAvailableHeapSpaceInBytes;
    size_t xSizeOfLargestFreeBlockInBytes;
    size_t xSizeOfSmallestFreeBlockInBytes;
    size_t xNumberOfFreeBlocks;
    size_t xMinimumEverFreeBytesRemaining;
    size_t xNumberOfSuccessfulAllocations;
    size_t xNumberOfSuccessfulFrees;
} HeapStats_t;

void *pvPortMalloc(size_t size);
void *pvPortCalloc(size_t count, size_t size);
void vPortFree(void *address);
void *pvPortMallocStack(size_t size);
void vPortFreeStack(void *stack);
void vPortDefineHeapRegions(const HeapRegion_t *regions);
void vPortGetHeapStats(HeapStats_t *heap);
size_t xPortGetFreeHeapSize(void);
size_t xPortGetMinimumEverFreeHeapSize(void);
void vPortInitialiseBlocks(void);
void vPortHeapResetState(void);
void vApplicationMallocFailedHook(void);

#endif
