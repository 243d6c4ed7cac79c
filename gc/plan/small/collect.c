/* One collection, from start to end, with the mutators held off. */
#include "../../trace/stack.h"
#include "mark.h"
#include "system_roots.h"
#include <lull/cpu.h>

/* Set for an unmasked marking, and cleared by a handler that invalidates it: see barrier.c. */
volatile bool lull_barrier_on;

/* A scheduler may have announced the next mutator while still on the last one's stack. Needs the
 * mask: a switch between the two readings would mix them up. */
static const struct lull_thread *mutator_running_on(const void *sp)
{
    return on_stack_of(lull_cpu.previous, sp) ? lull_cpu.previous : lull_cpu.current;
}

/* A handler may move a pointer from where the marker has yet to look to where it has been. So
 * marking is masked, unless handlers have promised to tell of each move. False if one has told. */
static bool mark_from_roots(struct small_heap *heap, const void *sp, bool unmasked)
{
    word saved = shut_handlers_out();
    const struct lull_thread *caller = mutator_running_on(sp);
    lull_barrier_on = unmasked;
    if (unmasked)
        let_handlers_in(saved);

    lull_small_scan_ranges(heap);
#ifdef LULL_CPU_SYSTEM_ROOTS
    lull_small_scan_system(heap);
#endif
    do
        heap->outcome = lull_small_scan_mutators(heap, caller, sp);
    while ((heap->looks_back ^= heap->no_spare_byte));
    lull_small_drain(heap);

    compiler_fence(); /* the flag is read after the last pointer */
    bool valid = lull_barrier_on == unmasked;
    lull_barrier_on = false;
    if (!unmasked)
        let_handlers_in(saved);
    return valid;
}

/* Clears the marks, and may free what has none. No handler can reach that, so interrupts are on. */
static void sweep_rows(struct small_heap *heap, bool reclaim)
{
    for (granule at = row_start(heap->first); at < heap->end; at += ROW_GRANULES) {
        struct row *bits = &row_at(heap, at)->bits;
        for (word white; reclaim && (white = row_objects(bits) & ~bits->black);)
            lull_small_release(heap, at + lowest_bit(white));
        bits->black &= bits->grey; /* reserved blocks stay as they are */
    }
    heap->cycles += reclaim;
}

/* At most two tries, as nothing can invalidate a masked marking. */
lull_status lull_small_collect(const void *sp)
{
    struct small_heap *heap = lull_small_heap;
    bool valid = false;
    for (bool unmasked = heap->marks_unmasked; !valid; unmasked = false) {
        valid = mark_from_roots(heap, sp, unmasked);
        sweep_rows(heap, valid && heap->outcome == LULL_OK);
    }
    heap->rover = heap->first;
    heap->allocated = 0;
    return heap->outcome;
}

static void collect_below_spill(void *status, const void *sp)
{
    *(lull_status *)status = lull_small_collect(sp);
}

lull_status lull_plan_collect(bool locked)
{
    if (!locked)
        lull_lock();
    lull_status status;
    lull_cpu_spill(collect_below_spill, &status);
    unlock_if(!locked);
    return status;
}

/* The lock has stopped it already. */
void lull_plan_stop_world(void)
{
}

void lull_plan_resume_world(void)
{
}
