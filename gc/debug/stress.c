/* Stress mode: collects every few allocations. It keeps the allocation buffers empty, so that every
 * allocation takes the slow path and the fast path needs no test. */
#include "../features/named_heap.h"
#include "../plan/incremental/allocate.h"
#include "../plan/incremental/world.h"
#include <lull/debug.h>

/* Under the lock. */
static struct {
    struct extension extension;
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

static bool stress_allocation(struct extension *self, void *request)
{
    (void)self;
    ((struct request *)request)->buffer = NULL;
    enum lull_stress stress = stress_due();
    lull_status earlier = lull_take_error(); /* hide any error of these calls from the program */
    if (stress == LULL_STRESS_CYCLE) {
        lull_collect();
    } else if (stress == LULL_STRESS_SLICE) {
        if (lull_cycle.phase == LULL_RESTING)
            lull_request_cycle();
        lull_step();
    }
    lull_take_error();
    lull_report(earlier);
    return false;
}

static const struct extension_ops stress_ops = {
    .name = "stress", .rank = RANK_ROOTS, .on[HOOK_ALLOCATE] = stress_allocation};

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
    if (!is_extended_by(&stressing.extension))
        lull_extend(&stressing.extension, &stress_ops, 0);
    see_allocations(&stressing.extension, stress != LULL_STRESS_OFF);
    pool_set_unbuffered(stress != LULL_STRESS_OFF);
    lull_world_stop();
    lull_buffer_retire(own_buffer());
    lull_world_resume();
    struct lull_heap *heap;
    for (unsigned owner = 1; (heap = heap_numbered(owner)); owner++)
        lull_buffer_retire(&heap->buffer);
    lull_unlock();
    return LULL_OK;
}
