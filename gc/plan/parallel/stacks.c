/* The contexts of mutators that may be running while a root scan wants to see them.
 *
 * One that stands still is scanned where it lies, as on one CPU. One that is running is asked to
 * shade what it holds, and so is the only one to wait. Either way it is seen at a single moment. */
#include "shared.h"
#include <lull/cpu.h>

#ifdef LULL_SMP

static bool moves_pointers(const struct lull_thread *thread)
{
    return thread && !ACQUIRE(thread->lull_private.collecting) &&
           !ACQUIRE(thread->lull_private.stackless);
}

/* Whoever starts a mutator running does so first, and notes that afterwards. The caller clears the
 * note first, and looks afterwards. The fences on both sides keep the two from missing each other.
 */
bool lull_any_mutator_runs(void)
{
    cpu_fence();
    for (const struct cpu *cpu = first_cpu(); cpu; cpu = next_cpu(cpu)) {
        if (moves_pointers(cpu->current))
            return true;
    }
    return false;
}

bool lull_parallel_blocks_scan(void)
{
    bool runs = lull_any_mutator_runs();
    lull_parallel.blocked |= runs;
    return runs;
}

bool lull_parallel_has_gone_quiet(void)
{
    bool quiet = lull_parallel.blocked && !lull_any_mutator_runs();
    lull_parallel.blocked &= !quiet;
    return quiet;
}

/* False if the mutator is running. Otherwise it fixes, for the whole scan, where the stack in use
 * begins: a mutator leaves the collector before it notes that it runs, and in between its saved
 * stack pointer is that of its last switch. */
static bool begin_scan_in_place(struct lull_thread *thread)
{
    RELEASE(thread->lull_private.ran, false);
    cpu_fence(); /* as in lull_any_mutator_runs */
    bool parked = ACQUIRE(thread->lull_private.collecting);
    lull_parallel.scan_sp = parked ? ACQUIRE(thread->lull_private.sp) : NULL;
    return parked || ACQUIRE(thread->lull_private.stackless) || !is_on_a_cpu(thread);
}

/* Names this root scan. Never 0, which is what a new mutator has shown. */
static size_t scan_ticket(void)
{
    return 2 * lull_cycle.counters.rounds + 1;
}

/* Asks all that are running, so that the scan waits for them once and not in turn. */
static void ask_running_mutators(void)
{
    for (const struct cpu *cpu = first_cpu(); cpu; cpu = next_cpu(cpu)) {
        struct lull_thread *thread = cpu->current;
        if (moves_pointers(thread) && ACQUIRE(thread->lull_private.shown) != scan_ticket()) {
            RELEASE(thread->lull_private.asked, scan_ticket());
            cpu_fence(); /* or the CPU could be interrupted, and find nothing asked */
            lull_port_interrupt((unsigned)(cpu - first_cpu()));
        }
    }
}

static void scan_self_spilled(void *arg, const void *sp)
{
    struct lull_thread *self = arg;
    size_t ticket = ACQUIRE(self->lull_private.asked);
    if (!on_stack_of(self, sp))
        RELEASE(self->lull_private.astray, true);
    else if (!self->lull_private.stackless)
        lull_context_visit(self, sp, NULL);
    RELEASE(self->lull_private.shown, ticket); /* or the scan could go on and miss `astray` */
}

/* It holds nothing off, so the mutator may be preempted, and be asked again meanwhile. */
void lull_parallel_scan_self(void)
{
    struct lull_thread *self = current_mutator();
    while (must_scan_self(self) && !holds_lock() && !self->lull_private.showing) {
        self->lull_private.showing = true;
        lull_cpu_spill(scan_self_spilled, self);
        self->lull_private.showing = false;
        compiler_fence(); /* a request that came meanwhile is seen by the test above */
    }
}

/* Polling costs no interrupt unless the mutator has migrated, and one that was asked while it stood
 * still has no other reminder. So one goes out now and then. */
static bool wait_for(const struct lull_thread *thread)
{
    enum {
        SLICES_BETWEEN_REMINDERS = 16
    };
    if (ACQUIRE(thread->lull_private.asked) != scan_ticket() ||
        !(++lull_parallel.reminders % SLICES_BETWEEN_REMINDERS))
        ask_running_mutators();
    lull_parallel.stalled = true;
    return false;
}

bool lull_parallel_scan_mutator(struct lull_thread *thread)
{
    struct root_scan *scan = &lull_roots.scan;
    if (ACQUIRE(thread->lull_private.shown) == scan_ticket()) {
        marker_push(&lull_marker, (word)thread); /* a stackless one has shaded nothing */
        marker_push(&lull_marker, (word)thread->stack_low);
        if (ACQUIRE(thread->lull_private.astray))
            scan->error = LULL_BAD_STACK;
        RELEASE(thread->lull_private.astray, false);
        scan->part = scan->at = 0;
        return true;
    }
    if (!scan->part && !begin_scan_in_place(thread))
        return wait_for(thread);

    bool done = lull_context_scan(thread, lull_parallel.scan_sp);
    cpu_fence(); /* if the scan saw any store of a new run, it sees `ran` too */
    if (!ACQUIRE(thread->lull_private.ran) || !lull_root_scan_is_clean())
        return done;
    RELEASE(thread->lull_private.asked, scan_ticket()); /* for when it wakes next */
    lull_restart_context_scan();
    return false;
}

#endif
