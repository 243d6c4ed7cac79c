#include "jobs.h"
#include "../base/core.h"
#include "../memory/space.h"
#include "../object/reserves.h"
#include "../smp/hooks.h"

enum {
    /* After this many rounds, trying again on the same terms is a waste. A round in strict mode
     * fails only by finding something, so there patience pays. */
    MOST_ATTEMPTS = 4,
    MOST_STRICT_ATTEMPTS = 32,
    /* A forced round gives way once it has found this many slices' worth of new work. */
    FORCED_FIND_SLICES = 4
};

static bool cycle_is_due(const struct core *core)
{
    return core->pacing.wanted || core->free < core->pacing.idle_below;
}

bool lull_has_work(const struct core *core)
{
    return core->chores || core->pacing.wanted || cycle_has_work(core) ||
           (core->regions && core->regions->has_work);
}

static bool rounds_keep_failing(const struct core *core)
{
    return core->phase == LULL_MARKING &&
           core->round.attempts >= (core->round.strict ? MOST_STRICT_ATTEMPTS : MOST_ATTEMPTS);
}

/* Idle time gives up on rounds so that the CPU can sleep. Every plain object born from then on
 * makes the round longer, so allocation forces it soon, and not only when memory runs out. */
static bool idle_gives_up(struct core *core)
{
    struct pacing *pacing = &core->pacing;
    if (!rounds_keep_failing(core) || round_holds(&core->round))
        return false;
    if (pacing->wanted) { /* the program may know that a long gap is coming */
        pacing->wanted = false;
        pacing->force_below = core->round.attempts = 0;
        return false;
    }
    if (!pacing_is_owed(pacing) && lull_smp_has_gone_quiet()) {
        core->round.attempts = 0;
        return false;
    }
    if (!pacing->force_below)
        pacing->force_below = core->free - min_of(pacing->worthwhile, core->free / 2) + 1;
    return true;
}

static void slice_or_force(struct core *core)
{
    if (rounds_keep_failing(core)) {
        core->pacing.force_below = 0;
        lull_cycle_force(FORCED_FIND_SLICES * min_of(core->config.slice_work, SIZE_MAX / 8));
    } else {
        lull_cycle_slice();
    }
}

static bool use_spare_time(struct core *core, const struct run *run)
{
    if (core->chores) {
        core->reserves->do_chore();
    } else if (core->phase == LULL_RESTING) {
        if (!cycle_is_due(core) || lull_smp_cycle_is_futile(core))
            return false;
        lull_cycle_begin();
    } else if (run->job == STEP) {
        slice_or_force(core);
    } else if (idle_gives_up(core)) {
        if (!pacing_is_owed(&core->pacing))
            return false;
        slice_or_force(core); /* for handlers, which run up a debt that they cannot pay */
    } else {
        core->counters.idle_work += lull_smp_idle_slice(core);
    }
    return core->chores || core->phase != LULL_RESTING || cycle_is_due(core);
}

static bool pay(struct core *core, const struct run *run)
{
    if (run->job == PAY_SWEEP ? !is_reclaiming(core->phase) : !pacing_is_owed(&core->pacing))
        return false; /* another thread was quicker */
    if (lull_smp_was_helped()) {
        lull_pacing_paid();
        return false;
    }
    if (core->phase == LULL_RESTING)
        lull_cycle_begin();
    else
        slice_or_force(core);
    core->counters.paid_slices++;
    if (run->job == PAY_SWEEP)
        return false;
    lull_pacing_paid();
    return core->pacing.debt > 2 * (LONGEST_BUFFER + 1); /* only a long object runs up so much */
}

/* Ends the marking under way, or a new one, in one go. No cycle starts before the last sweep ends,
 * so until then this sweeps a slice and returns false. With FORCES_IN_SLICES the marking may be
 * left unfinished. */
static bool mark_at_once(struct core *core)
{
    if (is_reclaiming(core->phase)) {
        lull_cycle_slice();
        return false;
    }
    if (core->chores)
        core->reserves->free_all();
    if (core->phase == LULL_RESTING)
        lull_cycle_begin();
    if (FORCES_IN_SLICES && core->round.strict && !rounds_keep_failing(core))
        lull_cycle_slice();
    else
        lull_cycle_force(SIZE_MAX);
    return true;
}

/* A cycle that is under way has old marks, so it is finished and another follows. It does not
 * matter who starts that one: another thread might be first every time. */
static bool collect(struct core *core, struct run *run)
{
    if (!run->ends_at)
        run->ends_at = core->counters.cycles + (core->phase == LULL_RESTING ? 1 : 2);
    if (core->counters.cycles >= run->ends_at)
        return false;
    mark_at_once(core);
    return true;
}

/* The sweep is left to allocation, which then finds its holes in the cache. But when memory is
 * tight, a good fit matters more, and that needs all of them to choose from. */
static bool force(struct core *core, struct run *run)
{
    if (run->ends_at)
        return collect(core, run);
    if (RACED(run->job == FORCE_MARKING && is_reclaiming(core->phase)))
        return false; /* another CPU ran short at the same time, and was first */
    if (!mark_at_once(core))
        return true;
    core->counters.full_collections += run->job == FORCE_AFRESH;
    run->ends_at = core->counters.cycles + 1;
    if (FORCES_IN_SLICES && core->phase == LULL_MARKING)
        return true;
    return is_reclaiming(core->phase) && pacing_is_tight(&core->pacing, core->capacity);
}

bool lull_do_job(struct core *core, struct run *run)
{
    /* Sweeping frees only what was found dead before, so allocation may still ask for that. */
    if (core->inhibitions && run->job != PAY_SWEEP) {
        if (run->job > PAY_SWEEP && run->job < IDLE)
            run->status = LULL_INHIBITED;
        return false;
    }
    if (run->scanning_self && core->phase == LULL_MARKING) {
        slice_or_force(core);
        return run->job != SCAN_SELF && run->more;
    }
    if (run->job == SCAN_SELF)
        return false; /* every pause ends by seeing to that */
    if (run->job >= IDLE)
        return use_spare_time(core, run);
    if (run->job <= PAY_SWEEP)
        return pay(core, run);
    if (run->job == COLLECT)
        return collect(core, run);
    return force(core, run);
}
