/* What handshakes are used for: the two ends of marking, and stopping the world. */
#include "shared.h"
#include <lull/cpu.h>

#ifdef LULL_SMP

void lull_release_retired(struct cpu *cpu)
{
    size_t room = ACQUIRE(cpu->retired.room);
    if (room) {
        lull_buffer_retire(&cpu->retired);
        this_cpu()->allocated += room * GRANULE_BYTES; /* it was not this CPU's to give back */
        cpu->allocated -= room * GRANULE_BYTES;
    }
}

static bool is_acknowledged(unsigned handshake)
{
    if (!lull_handshake_is_acknowledged(handshake))
        return false;
    for (struct cpu *cpu = first_cpu(); cpu; cpu = next_cpu(cpu))
        lull_release_retired(cpu);
    return true;
}

void lull_world_synchronize(void)
{
    unsigned handshake = lull_handshake_request();
    for (unsigned turns = 0; !is_acknowledged(handshake); turns++)
        await_turn(AWAITS_ANSWER, turns);
}

/* A store may pass the test of the barrier's flag that follows it. Until each CPU has acknowledged,
 * a scan could thus miss a pointer that no barrier saw, and so could an object born marked. */
void lull_parallel_begin_marking(void)
{
    lull_parallel.starting = true;
    lull_parallel.blocked = false;
    lull_parallel.confirmed_scan = 0;
    lull_parallel.awaited = lull_handshake_request();
}

bool lull_parallel_may_mark(void)
{
    struct parallel *state = &lull_parallel;
    state->stalled = state->starting && !is_acknowledged(state->awaited);
    if (state->starting && !state->stalled) {
        state->starting = false;
        pool_allocate_black();
    }
    return !state->stalled;
}

/* A handler on another CPU may have moved a pointer behind the scan, and not yet have reached its
 * barrier or lull_handler_ran. Once its CPU has acknowledged, it has. Further marking gives later
 * handlers the same chance, unless the scan is still clean: then there was nothing white to move,
 * and asking again would let a stream of lull_realloc put the end off for ever. */
bool lull_parallel_confirm_end(void)
{
    struct parallel *state = &lull_parallel;
    if (state->masked)
        return true;
    size_t progress = marker_progress(&lull_marker);
    if (state->confirmed_scan != lull_cycle.counters.rounds ||
        (state->confirmed_at != progress && !lull_root_scan_is_clean())) {
        state->confirmed_scan = lull_cycle.counters.rounds;
        state->confirmed_at = progress;
        state->awaited = lull_handshake_request();
    }
    state->stalled = !is_acknowledged(state->awaited);
    cpu_fence(); /* if a scan saw any store of a mutator that has woken, its waking is seen too */
    return !state->stalled;
}

void lull_world_stop(void)
{
    ASSERT_LOCKED();
    if (!lull_parallel.stops++)
        lull_world_synchronize();
    lull_buffer_retire(own_buffer());
}

void lull_world_resume(void)
{
    ASSERT_LOCKED();
    lull_parallel.stops--;
}

void lull_world_hold_handlers(void)
{
    lull_parallel.handlers_held = true;
    lull_world_synchronize();
    lull_port_hold(LULL_HOLD_HANDLERS);
}

void lull_world_release_handlers(void)
{
    lull_parallel.handlers_held = false;
    lull_port_release(LULL_HOLD_HANDLERS);
}

word lull_world_mask(void)
{
    lull_parallel.interrupted = false;
    lull_parallel.masked = true;
    lull_world_synchronize();
    return shut_handlers_out();
}

void lull_world_unmask(word saved)
{
    lull_parallel.masked = false;
    let_handlers_in(saved);
}

bool lull_world_is_interrupted(void)
{
    return lull_parallel.interrupted || lull_port_interrupt_pending();
}

/* A buffer that is kept would stop its neighbours from coalescing, and is out of reach when memory
 * is short. */
static void retire_buffer(struct cpu *cpu)
{
    word saved = mask();
    size_t room = cpu->buffer.room;
    if (room) {
        cpu->retired.bank = cpu->buffer.bank;
        cpu->retired.start = cpu->buffer.start;
        RELEASE(cpu->buffer.room, 0);
        RELEASE(cpu->retired.room, room);
    }
    unmask(saved);
}

/* What a CPU has done to stand still. */
struct parking {
    struct lull_thread *thread;
    bool holds_handlers;
    bool masked;
    word saved;
    const void *first_sp; /* of a mutator that was parked already */
};

/* A signal's handler may have come after a mutator parked, and now lie between the two places. */
static void set_parked_sp(struct parking *parking, struct lull_thread *thread, bool masks,
                          const void *sp)
{
    if (!SOFT_MASK || !thread || parking->thread || !on_stack_of(thread, sp))
        return;
    if (masks)
        parking->first_sp = thread->lull_private.sp;
    RELEASE(thread->lull_private.sp, masks ? sp : parking->first_sp);
}

static void mask_as_ordered(struct parking *parking, struct cpu *cpu, bool masks, const void *sp)
{
    if (masks != parking->masked) {
        set_parked_sp(parking, cpu->current, masks, sp);
        if (masks)
            parking->saved = shut_handlers_out();
        else
            let_handlers_in(parking->saved);
        parking->masked = masks;
    }
    if (masks && !lull_parallel.interrupted && lull_port_interrupt_pending())
        lull_parallel.interrupted = true;
}

static void follow_orders(struct parking *parking, struct cpu *cpu, bool stop, const void *sp)
{
    struct lull_thread *thread = cpu->current;
    if (stop && thread && !ACQUIRE(thread->lull_private.collecting))
        park_mutator(parking->thread = thread, sp);
    /* Either may itself be a mask, so the hold nests inside. */
    bool masks = stop && lull_parallel.masked;
    bool hold = stop && lull_parallel.handlers_held;
    if (masks)
        mask_as_ordered(parking, cpu, true, sp);
    if (hold != parking->holds_handlers)
        (hold ? lull_port_hold : lull_port_release)(LULL_HOLD_HANDLERS);
    parking->holds_handlers = hold;
    if (!masks && !hold)
        mask_as_ordered(parking, cpu, false, sp);
}

/* The orders are read after the request, so it is never acknowledged before they are obeyed. */
static void acknowledge_spilled(void *arg, const void *sp)
{
    struct cpu *cpu = arg;
    struct parking parking;
    parking.thread = NULL;
    parking.first_sp = NULL;
    parking.saved = 0;
    parking.holds_handlers = parking.masked = false;

    for (unsigned turns = 0;; turns++) {
        unsigned handshake = lull_smp.handshake;
        bool stop = lull_parallel.stops;
        follow_orders(&parking, cpu, stop, sp);
        if (handshake != cpu->acknowledged) {
            retire_buffer(cpu);
            cpu->acknowledgements++;
            cpu->acknowledged = handshake; /* it passes no store that this CPU made before */
        }
        if (!stop)
            break;
        if (lull_help_marking())
            turns = 0;
        else
            await_turn(AWAITS_RESUMPTION, turns);
    }
    if (parking.thread)
        note_mutator_resumes(parking.thread);
}

bool lull_cpu_must_answer(const struct cpu *cpu)
{
    return handshake_is_pending(cpu) || must_scan_self(cpu->current);
}

void lull_smp_answer(void)
{
    if (!is_started())
        return;
    word saved = disable_migration();
    bool due = !this_cpu()->busy && lull_cpu_must_answer(this_cpu());
    enable_migration(saved);
    if (!due) /* a CPU that is busy looks again when it is done */
        return;

    lull_port_hold(LULL_HOLD_THREADS);
    struct cpu *cpu = this_cpu();
    while (handshake_is_pending(cpu)) {
        cpu->busy++;
        lull_cpu_spill(acknowledge_spilled, cpu);
        cpu->busy--;
        compiler_fence(); /* a request that was put off meanwhile is seen by the test above */
    }
    lull_port_release(LULL_HOLD_THREADS);
    lull_parallel_scan_self();
}

#endif
