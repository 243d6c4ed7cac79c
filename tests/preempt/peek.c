#include "peek.h"
#include "scene.h"

#include "../../gc/features/deferred_free.h"
#include "../../gc/heap/cache.h"
#include "../../gc/plan/incremental/pacer.h"

static bool posing;

void pose_as_rival(bool poses)
{
    posing = poses;
    mutator_runs(poses ? &scene.rival : NULL);
}

static bool is_marking(void)
{
    return lull_cycle.phase == LULL_MARKING;
}

static bool at_last_root(void *unused)
{
    (void)unused;
    const struct root_scan *scan = &lull_roots.scan;
    return is_marking() && (!lull_changes.unbarriered || scene.mode == NO_PROMISES) &&
           (scan->stage > STAGE_RANGES ||
            (scan->stage == STAGE_RANGES && !(scan->root && scan->root->next)));
}

static bool round_has_ended(void *unused)
{
    (void)unused;
    return !is_marking() || lull_roots.scan.stage >= STAGE_FIXPOINT;
}

static bool is_sweeping(void *unused)
{
    (void)unused;
    return lull_cycle.phase == LULL_SWEEPING;
}

static bool has_swept(void *address)
{
    return lull_pool.banks->swept > granule_of((word)address);
}

static bool is_resting(void *unused)
{
    (void)unused;
    return lull_cycle.phase == LULL_RESTING;
}

/* Idle time gives up on rounds that keep being spoilt, unless it is asked again. Beside a thread
 * that is running, no round may ever be quiet. */
static void idle_until(bool (*reached)(void *), const void *arg)
{
    for (unsigned tries = 0; !reached((void *)arg) && !(victim_runs_on() && tries > 2); tries++) {
        lull_request_cycle();
        if (posing)
            OFFSTAGE(lull_idle(reached, (void *)arg));
        else
            lull_idle(reached, (void *)arg);
    }
    lull_pacer.requested = false;
}

/* With the least work in a slice, so that none goes past the moment. */
static void creep_until(bool (*reached)(void *), const void *arg)
{
    size_t slice_work = lull_cycle.config.slice_work;
    lull_cycle.config.slice_work = 1;
    idle_until(reached, arg);
    lull_cycle.config.slice_work = slice_work;
}

void mark_until_last_root(void)
{
    idle_until(at_last_root, NULL);
}

void mark_until_round_ends(void)
{
    creep_until(round_has_ended, NULL);
}

void mark_to_the_end(void)
{
    idle_until(is_sweeping, NULL);
}

void sweep_half(const void *middle)
{
    creep_until(has_swept, middle);
}

void finish_cycle(void)
{
    lull_cycle.config.slice_work = 4000; /* nothing comes between these slices */
    idle_until(is_resting, NULL);
}

void set_debt(bool owed)
{
    lull_pacer.debt = owed ? 1 : INTPTR_MIN / 2;
}

bool idle_work_is_left(void)
{
    return lull_pacer.idle_work;
}

bool is_white(const void *object)
{
    granule start = granule_of((word)object);
    return row_white(row_of(lull_bank_of(start), start)) & bit_of(start);
}

bool is_at_last_root(void)
{
    return at_last_root(NULL);
}

void with_any_stack(void (*body)(void))
{
    struct lull_thread *thread = current_mutator();
    const void *low = thread->stack_low;
    const void *high = thread->stack_high;
    thread->stack_low = (const void *)1;
    thread->stack_high = (const void *)UINTPTR_MAX;
    mutator_runs(thread);
    body();
    thread->stack_low = low;
    thread->stack_high = high;
    mutator_runs(thread);
}

bool cache_holds_blocks(void)
{
    return lull_cached_granules();
}

bool frees_are_waiting(void)
{
    return lull_frees_are_waiting();
}

bool is_untouched_at(const void *address)
{
    const struct bank *bank = lull_bank_around(address);
    return bank && is_untouched(bank, granule_of((word)address));
}

bool lie_in_one_bank(const void *one, const void *other)
{
    return lull_bank_around(one) == lull_bank_around(other);
}

lull_status remove_and_spoil_bank(void *base)
{
    struct bank *bank = lull_bank_around(base);
    lull_status status = lull_remove_memory(base);
    if (status == LULL_OK) {
        bank->floor = bank->untouched.end = 0;
        bank->end = bank->row_bias = UINTPTR_MAX / 2 + 1;
    }
    return status;
}

void with_the_lock(void (*body)(void))
{
    lull_lock();
    body();
    lull_unlock();
}

bool lock_is_taken(void)
{
    return holds_lock();
}
