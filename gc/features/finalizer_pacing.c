/* Garbage with a finalizer takes two cycles to go, and the program has to run in between. So while
 * any object has one, a cycle comes before memory runs out: when a quarter of the room is left, or
 * too little for the request at hand to be made again. */
#include "../plan/incremental/pacer.h"
#include "../plan/incremental/run.h"
#include "finalizer_record.h"

/* Assists start earlier than that anyway. */
static size_t level_to_look_at(void)
{
    return lull_assists_help() ? 0 : lull_pacer.stranded + usable_part(lull_pacer.headroom) / 4;
}

bool lull_finalizers_watch(struct extension *self, void *event)
{
    (void)event;
    struct finalizers *all = (struct finalizers *)self;
    all->any_wait = all->waiting.first;

    if (all->any_wait && level_to_look_at())
        pacer_force_below(level_to_look_at() - 1);
    else if (lull_cycle.phase == LULL_RESTING)
        pacer_cancel_force();
    return false;
}

static bool is_time_to_look(const struct request *request)
{
    const size_t granules = request->granules;
    return granules <= lull_pool.capacity && !lull_cycle.inhibitions &&
           lull_pool.free < max_of(level_to_look_at(), granules) + granules &&
           (lull_pool.free < lull_pacer.headroom || lull_cycle.phase != LULL_RESTING);
}

/* It ends once the finalizers are queued. Before that, a sweep may show that there is no need. */
static bool find_what_to_finalize(struct run *run)
{
    if (run->repeated ? lull_cycle.phase == LULL_RESTING || lull_cycle.phase == LULL_SWEEPING
                      : !is_time_to_look(run->arg))
        return false;
    run->forcing = LULL_FORCED_BY_FINALIZERS;
    run->repeated |= !is_reclaiming();
    if (is_reclaiming())
        lull_cycle_slice();
    else if (!lull_assists_help())
        lull_mark_at_once();
    else if (lull_cycle.phase == LULL_RESTING)
        lull_cycle_begin();
    else
        lull_slice_or_force();
    return true;
}

bool lull_finalizers_look_in_time(struct extension *self, void *request)
{
    if (!((const struct finalizers *)self)->any_wait)
        return false;
    lull_lock();
    bool is_time = is_time_to_look(request);
    lull_unlock();
    if (is_time)
        lull_run_for(request, find_what_to_finalize, LULL_BY_EXHAUSTION);
    return false;
}
