/* The recipe for Zephyr, against stand-ins for its names. It shows only that Lull's are right. */
#include "manual.h"
#include <lull/port.h>

static struct k_thread {
    struct {
        uintptr_t start, size;
    } stack_info;
    struct {
        uintptr_t psp;
    } callee_saved;
    void *custom_data;
} thread;

#define k_current_get() (&thread)
#define k_sched_current_thread_query() (&thread)
#define k_thread_custom_data_set(data) (thread.custom_data = (data))
#define irq_lock() 0
#define irq_unlock(key) ((void)(key))

void sys_trace_thread_switched_in_user(void);
lull_status join_heap(struct lull_thread *record);

#include "porting/zephyr-1.inc"

#include "porting/zephyr-2.inc"

int main(void)
{
    static uintptr_t stack[64];
    static struct lull_thread record;
    thread.stack_info.start = (uintptr_t)stack;
    thread.stack_info.size = sizeof stack;
    start_on_fresh_ram();
    CHECK_OK(join_heap(&record));
    lull_thread_switch(NULL);
    sys_trace_thread_switched_in_user();
    CHECK_EQ(lull_thread_current(), &record);
    return 0;
}
