/* Handshakes. One CPU asks, and carries on; each of the others answers where it could preempt its
 * thread. An answer shows that the CPU has seen all that was stored before the question, that all
 * it stored before can be seen, and that any handler it was running has ended. */
#include "../memory/space.h"
#include "internal.h"
#include <lull/cpu.h>

#ifdef LULL_SMP

static bool has_question(const struct cpu *cpu)
{
    return cpu->peer.joined && cpu->peer.answered != lull_core->crowd.asked;
}

static void interrupt_those_asked(struct core *core)
{
    const struct cpu *self = this_cpu();
    for (const struct cpu *cpu = first_cpu(core); cpu; cpu = next_cpu(cpu)) {
        if (cpu != self && has_question(cpu))
            lull_port_interrupt((unsigned)(cpu - first_cpu(core)));
    }
}

static unsigned ask(struct core *core)
{
    unsigned question = ++core->crowd.asked; /* it passes neither the barrier's flag nor an order */
    core->crowd.looks = 0;
    interrupt_those_asked(core);
    return question;
}

/* The thread that was to answer for a CPU may have been preempted first, and have gone to another.
 * The gaps double, so that a CPU that is merely slow is not buried in interrupts. */
static void remind(struct core *core)
{
    enum {
        FIRST_GAP = 256,
        LONGEST_GAP = 1 << 16
    };
    size_t looks = ++core->crowd.looks;
    if (looks >= FIRST_GAP && (is_power_of_two(looks) || !(looks % LONGEST_GAP)))
        interrupt_those_asked(core);
}

/* Whoever has the lock is in no handler and has seen every question, so it need not answer. */
static bool is_answered(struct core *core, unsigned question)
{
    this_cpu()->peer.answered = core->crowd.asked;
    for (const struct cpu *cpu = first_cpu(core); cpu; cpu = next_cpu(cpu)) {
        if (cpu->peer.joined && (int)(cpu->peer.answered - question) < 0) {
            remind(core);
            return false;
        }
    }
    for (struct cpu *cpu = first_cpu(core); cpu; cpu = next_cpu(cpu))
        lull_smp_release_left(cpu);
    return true;
}

static void ask_and_wait(struct core *core)
{
    unsigned question = ask(core);
    for (unsigned turns = 0; !is_answered(core, question); turns++)
        lull_port_relax(turns);
}

void lull_smp_confirm(void)
{
    ask_and_wait(lull_core);
}

void lull_smp_release_left(struct cpu *cpu)
{
    size_t room = ACQUIRE(cpu->peer.left.room);
    if (room) {
        lull_buffer_retire(&cpu->peer.left);
        this_cpu()->peer.allocated += room * GRANULE_BYTES; /* it was not this CPU's to give back */
        cpu->peer.allocated -= room * GRANULE_BYTES;
    }
}

bool lull_smp_was_waiting(void)
{
    bool waiting = lull_core->crowd.waiting;
    lull_core->crowd.waiting = false;
    return waiting;
}

/* A store may pass the test of the barrier's flag that follows it. Until each CPU has answered, a
 * scan could thus miss a pointer that no barrier saw, and so could an object that is born marked.
 */
void lull_smp_begin_marking(struct core *core)
{
    core->crowd.starting = true;
    core->crowd.blocked = false;
    core->crowd.confirmed_round = 0;
    core->crowd.awaited = ask(core);
}

bool lull_smp_may_mark(struct core *core)
{
    struct crowd *crowd = &core->crowd;
    crowd->waiting = crowd->starting && !is_answered(core, crowd->awaited);
    if (crowd->starting && !crowd->waiting) {
        crowd->starting = false;
        for (struct bank *bank = core->banks; bank; bank = bank->next)
            RELEASE(bank->swept, 0);
    }
    return !crowd->waiting;
}

/* A handler on another CPU may have moved a pointer behind the round, and not yet have reached its
 * barrier or lull_handler_ran. Once its CPU has answered, it has. Further marking gives later
 * handlers the same chance, unless the round is still clean: then there was nothing white to move,
 * and asking again would let a stream of lull_realloc put the end off for ever. */
bool lull_smp_may_end_marking(struct core *core)
{
    struct crowd *crowd = &core->crowd;
    size_t progress = marker_progress(&core->marker);
    if (crowd->confirmed_round != core->counters.rounds ||
        (crowd->confirmed_at != progress && !lull_round_is_clean(&core->round))) {
        crowd->confirmed_round = core->counters.rounds;
        crowd->confirmed_at = progress;
        crowd->awaited = ask(core);
    }
    crowd->waiting = !is_answered(core, crowd->awaited);
    cpu_fence(); /* if a scan saw any store of a thread that has woken, `spoilt` is seen too */
    return !crowd->waiting;
}

/* Stopping them only after the last test would let a thread wake in between. */
bool lull_smp_stop_for_end(struct core *core)
{
    const struct extension *watcher = core->extensions;
    while (watcher && !watcher->marked)
        watcher = watcher->next;
    if (watcher || DEBUG_BUILD)
        lull_stop_others();
    return watcher || DEBUG_BUILD;
}

void lull_stop_others(void)
{
    struct core *core = lull_core;
    if (!core->crowd.stops++)
        ask_and_wait(core);
    lull_buffer_retire(own_buffer());
}

void lull_resume_others(void)
{
    lull_core->crowd.stops--;
}

void lull_smp_hold_handlers(void)
{
    lull_core->crowd.handlers_held = true;
    ask_and_wait(lull_core);
    lull_port_hold(LULL_HOLD_HANDLERS);
}

void lull_smp_release_handlers(void)
{
    lull_core->crowd.handlers_held = false;
    lull_port_release(LULL_HOLD_HANDLERS);
}

/* A buffer that is kept would stop its neighbours from merging, and is out of reach when memory is
 * short. */
static void leave_buffer(struct peer *peer)
{
    word saved = mask();
    size_t room = peer->buffer.room;
    if (room) {
        peer->left.bank = peer->buffer.bank;
        peer->left.start = peer->buffer.start;
        RELEASE(peer->buffer.room, 0);
        RELEASE(peer->left.room, room);
    }
    unmask(saved);
}

/* What a CPU has done to stand still. */
struct parking {
    struct lull_thread *thread; /* which it has put in sight */
    bool holds_handlers;
};

static void follow_orders(struct parking *parking, struct cpu *cpu, bool stop, const void *sp)
{
    struct lull_thread *thread = cpu->current;
    if (stop && thread && !ACQUIRE(thread->lull_private.collecting))
        lull_smp_stand_still(parking->thread = thread, sp);
    bool hold = stop && lull_core->crowd.handlers_held;
    if (hold != parking->holds_handlers)
        (hold ? lull_port_hold : lull_port_release)(LULL_HOLD_HANDLERS);
    parking->holds_handlers = hold;
}

/* The orders are read after the question, so an answer never comes before they are obeyed. */
static void answer_in_sight(void *arg, const void *sp)
{
    struct cpu *cpu = arg;
    struct crowd *crowd = &lull_core->crowd;
    struct parking parking;
    parking.thread = NULL;
    parking.holds_handlers = false;
    for (unsigned turns = 0;; turns++) {
        unsigned question = crowd->asked;
        bool stop = crowd->stops;
        follow_orders(&parking, cpu, stop, sp);
        if (question != cpu->peer.answered) {
            leave_buffer(&cpu->peer);
            cpu->peer.answers++;
            cpu->peer.answered = question; /* it passes no store that this CPU made before */
        }
        if (!stop)
            break;
        if (lull_smp_help())
            turns = 0;
        else
            lull_port_relax(turns);
    }
    if (parking.thread)
        round_let_go(&lull_core->round, parking.thread);
}

bool lull_smp_is_asked(const struct cpu *cpu)
{
    return has_question(cpu) || must_show(cpu->current);
}

void lull_smp_answer(void)
{
    if (!lull_core)
        return;
    word saved = pin();
    bool due = !this_cpu()->peer.busy && lull_smp_is_asked(this_cpu());
    unpin(saved);
    if (!due) /* a CPU that is busy looks again when it is done */
        return;

    lull_port_hold(LULL_HOLD_THREADS);
    struct cpu *cpu = this_cpu();
    while (has_question(cpu)) {
        cpu->peer.busy++;
        lull_cpu_spill(answer_in_sight, cpu);
        cpu->peer.busy--;
        compiler_fence(); /* a question that was put off meanwhile is seen by the test above */
    }
    lull_port_release(LULL_HOLD_THREADS);
    lull_smp_show_self();
}

#endif
