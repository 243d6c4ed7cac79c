/* The contexts of threads that may be running while a round wants to see them.
 *
 * One that stands still is scanned where it lies, as on one CPU. One that is running is asked to
 * shade what it holds, and so is the only one to wait. Either way it is seen at a single moment. */
#include "../collect/barrier.h"
#include "internal.h"
#include <lull/cpu.h>

#ifdef LULL_SMP

static bool moves_pointers(const struct lull_thread *thread)
{
    return thread && !ACQUIRE(thread->lull_private.collecting) &&
           !ACQUIRE(thread->lull_private.stackless);
}

/* Whoever starts a thread running does so first, and notes the run after that. The caller clears
 * that note first, and looks after that. The fences on both sides keep the two from missing each
 * other. */
static bool any_is_running(void)
{
    cpu_fence();
    for (const struct cpu *cpu = first_cpu(lull_core); cpu; cpu = next_cpu(cpu)) {
        if (moves_pointers(cpu->current))
            return true;
    }
    return false;
}

static bool is_on_a_cpu(const struct lull_thread *thread)
{
    for (const struct cpu *cpu = first_cpu(lull_core); cpu; cpu = next_cpu(cpu)) {
        if (cpu->current == thread)
            return true;
    }
    return false;
}

/* False if the thread is running. Otherwise it settles, for the whole scan, where the stack in use
 * begins: a thread leaves the collector before it notes the run, and in between its saved stack
 * pointer is that of its last switch. */
static bool begin_scan_in_place(struct lull_thread *thread)
{
    RELEASE(thread->lull_private.ran, false);
    cpu_fence(); /* as in any_is_running */
    bool inside = ACQUIRE(thread->lull_private.collecting);
    lull_core->crowd.scan_sp = inside ? ACQUIRE(thread->lull_private.sp) : NULL;
    return inside || ACQUIRE(thread->lull_private.stackless) || !is_on_a_cpu(thread);
}

void lull_smp_begin_round(struct round *round)
{
    if (any_is_running())
        round->spoilt = lull_core->crowd.blocked = true;
}

bool lull_smp_threads_run(void)
{
    return any_is_running();
}

bool lull_smp_has_gone_quiet(void)
{
    struct crowd *crowd = &lull_core->crowd;
    bool quiet = crowd->blocked && !any_is_running();
    crowd->blocked &= !quiet;
    return quiet;
}

void lull_smp_stand_still(struct lull_thread *self, const void *sp)
{
    RELEASE(self->lull_private.sp, sp);
    RELEASE(self->lull_private.collecting, true); /* or a scan could miss its last stores */
}

void lull_smp_attach(struct lull_thread *thread)
{
    thread->lull_private.asked = thread->lull_private.shown = 0;
    thread->lull_private.showing = thread->lull_private.astray = false;
}

void lull_smp_switch(const struct cpu *cpu, const struct lull_thread *next)
{
    if (next && !cpu->peer.joined)
        lull_port_panic("a heap thread is to run on a CPU that has not called lull_smp_join");
}

/* Never 0, which is what a new thread has shown. */
static size_t ticket_of_round(void)
{
    return 2 * lull_core->counters.rounds + 1;
}

/* Asks all that are running, so that the round waits for them once and not in turn. */
static void ask_to_show(void)
{
    struct core *core = lull_core;
    for (const struct cpu *cpu = first_cpu(core); cpu; cpu = next_cpu(cpu)) {
        struct lull_thread *thread = cpu->current;
        if (moves_pointers(thread) && ACQUIRE(thread->lull_private.shown) != ticket_of_round()) {
            RELEASE(thread->lull_private.asked, ticket_of_round());
            cpu_fence(); /* or the CPU could be interrupted, and find nothing asked */
            lull_port_interrupt((unsigned)(cpu - first_cpu(core)));
        }
    }
}

static void show_in_sight(void *arg, const void *sp)
{
    struct lull_thread *self = arg;
    size_t ticket = ACQUIRE(self->lull_private.asked);
    if (!on_stack_of(self, sp))
        RELEASE(self->lull_private.astray, true);
    else if (!self->lull_private.stackless)
        lull_shade_context(self, sp, false);
    RELEASE(self->lull_private.shown, ticket); /* or the round could go on and miss `astray` */
}

/* It holds nothing off, so the thread may be preempted, and be asked to answer again meanwhile. */
void lull_smp_show_self(void)
{
    struct lull_thread *self = current_thread();
    while (must_show(self) && !holds_lock() && !self->lull_private.showing) {
        self->lull_private.showing = true;
        lull_cpu_spill(show_in_sight, self);
        self->lull_private.showing = false;
        compiler_fence(); /* a request that came meanwhile is seen by the test above */
    }
}

/* Looking again and again costs no interrupt unless the thread has changed CPUs, and a thread that
 * was asked while it stood still has no other reminder. So one goes out now and then. */
static bool wait_for(struct round *round, const struct lull_thread *thread)
{
    enum {
        SLICES_BETWEEN_REMINDERS = 16
    };
    struct core *core = lull_core;
    if (ACQUIRE(thread->lull_private.asked) != ticket_of_round() ||
        !(++core->crowd.reminders % SLICES_BETWEEN_REMINDERS))
        ask_to_show();
    core->crowd.waiting = true;
    round->part = round->at = 0;
    return false;
}

bool lull_smp_scan_thread(struct round *round, struct lull_thread *thread)
{
    if (ACQUIRE(thread->lull_private.shown) == ticket_of_round()) {
        marker_push(&lull_core->marker, (word)thread); /* a stackless one has shaded nothing */
        marker_push(&lull_core->marker, (word)thread->stack_low);
        if (ACQUIRE(thread->lull_private.astray))
            round->error = LULL_BAD_STACK;
        RELEASE(thread->lull_private.astray, false);
        round->part = round->at = 0;
        return true;
    }
    if (!round->part && !begin_scan_in_place(thread))
        return wait_for(round, thread);

    bool done = lull_context_scan(round, thread, lull_core->crowd.scan_sp);
    cpu_fence(); /* if the scan saw any store of a new run, the note of that run is seen too */
    if (!ACQUIRE(thread->lull_private.ran) || !lull_round_is_clean(round))
        return done;

    RELEASE(thread->lull_private.asked, ticket_of_round()); /* for when it wakes next */
    round_restart_context(round);
    return false;
}

#endif
