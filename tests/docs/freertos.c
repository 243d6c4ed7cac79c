/* The recipe for FreeRTOS, against stand-ins for its names. It shows only that Lull's are right. */
#include "manual.h"
#include <lull/port.h>

typedef uintptr_t StackType_t;
typedef struct lull_thread *TaskHookFunction_t;
typedef struct {
    void *pxTopOfStack;
    TaskHookFunction_t pxTaskTag;
} StaticTask_t, *TaskHandle_t;

static StaticTask_t task, *const pxCurrentTCB = &task;

#define xTaskGetCurrentTaskHandle() pxCurrentTCB
#define vTaskSetApplicationTaskTag(which, tag) (pxCurrentTCB->pxTaskTag = (tag))
#define taskENTER_CRITICAL() ((void)0)
#define taskEXIT_CRITICAL() ((void)0)

lull_status join_heap(struct lull_thread *record, StackType_t *stack, size_t words);

#include "porting/freertos-1.inc"

#include "porting/freertos-2.inc"

int main(void)
{
    static StackType_t stack[64];
    static struct lull_thread record;
    start_on_fresh_ram();
    CHECK_OK(join_heap(&record, stack, LULL_COUNT(stack)));
    lull_thread_switch(NULL);
    traceTASK_SWITCHED_IN();
    CHECK_EQ(lull_thread_current(), &record);
    return 0;
}
