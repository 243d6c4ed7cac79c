/* What a scheduler tells Lull. */
#include "../plan/incremental/run.h"
#include "../sync/context.h"
#include "../sync/hold.h"

lull_status lull_thread_attach(struct lull_thread *thread)
{
    lull_status status = INSIST_ON_THREAD("lull_thread_attach");
    if (status == LULL_OK)
        status = check_context(thread);
    if (status != LULL_OK)
        return lull_report(status);

    lull_lock();
    lull_attach_begins(thread);
    status = lull_mutator_link(thread);
    bool may_be_passed = lull_marking && lull_roots.scan.all_barriered;
    lull_unlock();
    lull_attach_ends(thread);
    /* A clean root scan may have passed its place in the list, and it may get the only pointer. */
    if (status == LULL_OK && may_be_passed)
        lull_context_visit(thread, NULL, NULL);
    return lull_report(status);
}

/* Any word may be the slot, or the value, of a store whose barrier has yet to run. */
static void replay_barrier(word value)
{
    lull_barrier((const void *)value, (const void *)value);
    call_hooks(HOOK_BARRIER_LOST, (void *)value);
}

static bool is_attached(const struct lull_thread *thread)
{
    lull_lock();
    bool attached = lull_mutator_is_attached(thread);
    lull_unlock();
    return attached;
}

lull_status lull_thread_detach(struct lull_thread *thread)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    if (ACQUIRE(lull_barrier_on) && thread != current_mutator() && is_attached(thread) &&
        !thread->lull_private.stackless)
        lull_context_visit(thread, NULL, replay_barrier);

    lull_lock();
    bool attached = lull_mutator_unlink(thread);
    lull_unlock();
    return lull_report(attached ? LULL_OK : LULL_NOT_REGISTERED);
}

/* A mutator that is inside the collector moves no pointers. Listed ones share one record, so its
 * flag can be trusted only while the lock shows that no other of them can run. */
static bool moves_no_pointers(const struct lull_thread *thread)
{
    return thread->lull_private.stackless ||
           (thread->lull_private.collecting && (thread->stack_high || this_cpu()->locked));
}

void lull_thread_switch(struct lull_thread *next)
{
    if (!is_started())
        return;
    if (next && ACQUIRE(next->lull_private.attachment) != attachment())
        next = NULL; /* it was detached, or refused */
    check_switch(next);
    struct cpu *cpu = this_cpu();
    if (!SEVERAL_CPUS)
        cpu->previous = cpu->current;
    else if (next && !cpu->joined)
        lull_port_panic("a heap thread is to run on a CPU that has not called lull_smp_join");
    mutator_runs(next);
    if (next && !moves_no_pointers(next))
        note_mutator_runs(next);
}

struct lull_thread *lull_thread_current(void)
{
    return is_started() ? current_mutator() : NULL;
}

void lull_thread_woke(void)
{
    if (is_started())
        lull_plan_woke();
}

void lull_handler_ran(void)
{
    cpu_fence(); /* a scan that begins after this must see what the handler moved */
    lull_changes.by_handler = true;
    note_untracked_change();
}

/* A process's keys have no barrier, and count on their thread's context being scanned after them.
 */
static void shade_keys(const struct lull_thread *self)
{
#ifdef LULL_CPU_SYSTEM_ROOTS
    const void *sp = (const void *)LULL_STACK_POINTER();
    cpu_fence(); /* a cycle that begins after the test sees the keys as they are */
    if (lull_marking && lull_roots.scan.all_barriered && on_stack_of(self, sp))
        lull_context_visit(self, sp, NULL);
#endif
    (void)self;
}

static lull_status set_stackless(bool stackless)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    struct lull_thread *self = current_mutator();
    if (!self || !self->stack_high)
        return lull_report(LULL_WRONG_CONTEXT);
    if (self->lull_private.stackless == stackless)
        return lull_report(LULL_UNBALANCED);

    compiler_fence(); /* the caller's work with objects stays outside the section */
    if (stackless)
        shade_keys(self);
    RELEASE(self->lull_private.stackless, stackless);
    word saved = mask_local();
    mutator_runs(self);
    unmask_local(saved);
    note_mutator_runs(self); /* after that, so that no switch falls in between */
    compiler_fence();
    return LULL_OK;
}

lull_status lull_stackless_begin(void)
{
    return set_stackless(true);
}

lull_status lull_stackless_end(void)
{
    return set_stackless(false);
}
