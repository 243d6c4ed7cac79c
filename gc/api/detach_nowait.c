/* Detaching a mutator for a caller that must not wait for the lock. */
#include "../plan/incremental/parallel.h"
#include "../sync/context.h"
#include <lull/nowait.h>

static void shade_again(word value)
{
    lull_barrier((const void *)value, (const void *)value);
}

/* The one who takes the record from its scheduler. A caller that does so for itself runs on. */
static bool claim_record(struct lull_thread *thread)
{
    word saved = mask();
    bool claims = ACQUIRE(thread->lull_private.attachment) == attachment();
    if (claims)
        RELEASE(thread->lull_private.attachment, LEAVING);
    if (claims && this_cpu()->current == thread) {
        RELEASE(thread->lull_private.stackless, true);
        mutator_runs(NULL);
    }
    unmask(saved);
    return claims;
}

/* The lock was free at lull_check_thread. If it is not now, the caller has been preempted since, so
 * it has no spin lock and may wait. Only a thread that the hold lets run can find that. */
static void detach_at_once(struct lull_thread *thread)
{
    word saved = mask();
    const bool is_free = lull_lock_if_free();
    if (!is_free) {
        unmask(saved);
        lull_lock();
        saved = mask();
    }
    lull_mutator_let_go(thread);
    if (is_free)
        lull_unlock_masked();
    unmask(saved);
    if (!is_free)
        lull_unlock();
}

lull_status lull_thread_detach_nowait(struct lull_thread *thread,
                                      void (*release)(struct lull_thread *thread))
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    if (!thread || !thread->stack_high || !claim_record(thread))
        return lull_report(LULL_NOT_REGISTERED);
    /* It may have been stopped between a store and its barrier. */
    if (ACQUIRE(lull_barrier_on) && !thread->lull_private.stackless)
        lull_context_visit(thread, NULL, shade_again);

    if (SEVERAL_CPUS) {
        lull_parallel_detach_later(thread, release);
    } else {
        detach_at_once(thread);
        if (release)
            release(thread);
    }
    return LULL_OK;
}
