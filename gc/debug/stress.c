/* The stress switch. It keeps the buffers empty, which sends every allocation down the slow path,
 * so the fast path need not know of it. */
#include "../base/core.h"
#include "../memory/heap.h"
#include <lull/debug.h>

/* Under the lock. */
static struct {
    enum lull_stress stress;
    size_t interval;
    size_t since; /* allocations since the collector last ran */
} stressing;

static enum lull_stress stress_due(void)
{
    lull_lock();
    bool due = ++stressing.since >= stressing.interval;
    if (due)
        stressing.since = 0;
    enum lull_stress stress = due ? stressing.stress : LULL_STRESS_OFF;
    lull_unlock();
    return stress;
}

static void stress_allocation(struct request *request)
{
    request->buffer = NULL;
    enum lull_stress stress = stress_due();
    lull_status earlier = lull_take_error(); /* the program asked for none of this */
    if (stress == LULL_STRESS_CYCLE) {
        lull_collect();
    } else if (stress == LULL_STRESS_SLICE) {
        if (lull_core->phase == LULL_RESTING)
            lull_request_cycle();
        lull_step();
    }
    lull_take_error();
    lull_report(earlier);
}

lull_status lull_set_stress(enum lull_stress stress, size_t interval)
{
    if ((size_t)stress > LULL_STRESS_CYCLE)
        return lull_report(LULL_BAD_ARGUMENT);
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    lull_lock();
    stressing.stress = stress;
    stressing.interval = interval;
    stressing.since = 0;
    lull_core->stress = stress == LULL_STRESS_OFF ? NULL : stress_allocation;
    lull_stop_others();
    lull_buffer_retire(own_buffer());
    lull_resume_others();
    struct lull_heap *heap;
    for (unsigned owner = 1; (heap = lull_heap_numbered(owner)); owner++)
        lull_buffer_retire(&heap->buffer);
    lull_unlock();
    return LULL_OK;
}
