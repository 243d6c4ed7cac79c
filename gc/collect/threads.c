/* Heap threads, and the scan of their contexts. */
#include "../base/core.h"
#include "../object/allocate.h"
#include "barrier.h"

enum {
    MOST_RESTARTS = 32
};

/* The parts of a context. */
enum {
    ANCHORS,
    REGISTERS,
    STACK
};

/* The lowest address in use on a thread's stack; NULL if that is not on it. */
static const void *stack_top(const struct lull_thread *thread, const void *sp)
{
    if (!sp && thread->saved_sp)
        sp = *thread->saved_sp;
    if (!sp)
        sp = thread->stack_low;
    return on_stack_of(thread, sp) ? sp : NULL;
}

bool lull_context_scan(struct round *round, const struct lull_thread *thread, const void *sp)
{
    struct marker *marker = &lull_core->marker;
    word start = (word)thread->registers;
    word end = start + thread->registers_size;

    if (round->part == ANCHORS) { /* the task block and the stack may be objects themselves */
        marker_push(marker, (word)thread);
        marker_push(marker, (word)thread->stack_low);
        if (thread->lull_private.stackless)
            return true;
        round->part = REGISTERS;
    }
    if (round->part == STACK) {
        start = (word)stack_top(thread, sp);
        end = start ? (word)thread->stack_high : 0;
        if (!start)
            round->error = LULL_BAD_STACK;
    }
    round->at = max_of(round->at, start);
    if (!lull_marker_scan(marker, &round->at, end))
        return false;
    round->at = 0;
    round->part = round->part == STACK ? ANCHORS : STACK;
    return round->part == ANCHORS;
}

/* A clean round starts a context again if its owner has run since the last piece. */
bool lull_threads_scan(struct round *round)
{
    struct lull_thread *thread = round->thread;
    if (!thread)
        return true;
    if (thread->lull_private.ran && round_is_inside(round, thread)) {
        round->part = round->at = 0;
        if (++round->restarts == MOST_RESTARTS)
            round->attempts = UINT16_MAX; /* it never rests for long enough: force a round */
    }
    thread->lull_private.ran = false;
    if (lull_context_scan(round, thread, thread == round->caller ? round->caller_sp : NULL)) {
        round->thread = thread->lull_private.next;
        round->restarts = 0;
    }
    return false;
}

READS_ANYTHING static void pass_through_barrier(word start, word end)
{
    for (word at = round_up(start, sizeof(word)); at + sizeof(word) <= end && lull_barrier_on;
         at += sizeof(word)) {
        const void *value = (const void *)*(const any_word *)at;
        lull_barrier(value, value);
        if (lull_core->regions)
            lull_core->regions->rewritten((word)value);
    }
}

/* Treats every word of an attached thread's context as both the slot and the value of a store.
 * It takes no lock, so it delays only its caller. */
static void shade_context(const struct lull_thread *thread)
{
    const void *sp = stack_top(thread, NULL);
    pass_through_barrier((word)thread->registers, (word)thread->registers + thread->registers_size);
    pass_through_barrier((word)(sp ? sp : thread->stack_low), (word)thread->stack_high);
    lull_shade((word)thread);
    lull_shade((word)thread->stack_low);
}

lull_status lull_thread_attach(struct lull_thread *thread)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    if (!thread || !thread->stack_low || (word)thread->stack_low >= (word)thread->stack_high)
        return lull_report(LULL_BAD_STACK);
    word registers = (word)thread->registers;
    if ((!registers && thread->registers_size) || registers + thread->registers_size < registers)
        return lull_report(LULL_BAD_REGION);

    lull_lock();
    struct lull_thread **link = &lull_core->threads;
    while (*link && (word)(*link)->stack_high <= (word)thread->stack_low)
        link = &(*link)->lull_private.next;
    if (*link && (word)(*link)->stack_low < (word)thread->stack_high) {
        status = LULL_OVERLAP;
    } else {
        struct round *round = &lull_core->round;
        thread->lull_private.next = *link;
        thread->lull_private.collecting = thread->lull_private.stackless = false;
        thread->lull_private.reservation = 0;
        thread->lull_private.error = LULL_OK;
        *link = thread;
        if (round->stage == ROOTS)
            round->thread = lull_core->threads;
        round->spoilt = true;
    }
    lull_unlock();
    /* A clean round may have passed its place in the list, and it may get the only pointer. */
    if (status == LULL_OK && lull_marking && lull_core->round.strict)
        shade_context(thread);
    return lull_report(status);
}

static struct lull_thread **link_to(const struct lull_thread *thread)
{
    struct lull_thread **link = &lull_core->threads;
    while (*link && *link != thread)
        link = &(*link)->lull_private.next;
    return *link ? link : NULL;
}

static bool is_attached(const struct lull_thread *thread)
{
    lull_lock();
    bool attached = link_to(thread);
    lull_unlock();
    return attached;
}

static void unlink_thread(struct lull_thread **link)
{
    struct core *core = lull_core;
    struct lull_thread *thread = *link;
    *link = thread->lull_private.next;
    if (core->round.thread == thread) {
        core->round.thread = *link;
        if (core->round.stage == THREADS)
            core->round.at = core->round.part = 0;
    }
    lull_roots_abandon(thread);
    if (thread->lull_private.reservation)
        lull_free_own(address_of(thread->lull_private.reservation));
    word saved = mask(); /* against a switch to a thread that is not held off */
    if (core->current == thread)
        core->current = NULL;
    if (core->previous == thread)
        core->previous = NULL;
    unmask(saved);
}

lull_status lull_thread_detach(struct lull_thread *thread)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    /* It may have been stopped between a barrier's store and the rest of it. */
    if (lull_barrier_on && thread != lull_core->current && is_attached(thread) &&
        !thread->lull_private.stackless)
        shade_context(thread);
    lull_lock();
    struct lull_thread **link = link_to(thread);
    if (link)
        unlink_thread(link);
    lull_unlock();
    return lull_report(link ? LULL_OK : LULL_NOT_REGISTERED);
}

/* A thread that is inside the collector moves no pointers. Listed threads share one record, so its
 * flag can be trusted only while the lock shows that no other of them can run. */
static bool moves_no_pointers(const struct lull_thread *thread)
{
    return thread->lull_private.stackless ||
           (thread->lull_private.collecting && (thread->stack_high || lull_core->lock_depth));
}

void lull_thread_switch(struct lull_thread *next)
{
    struct core *core = lull_core;
    if (!core)
        return;
    core->previous = core->current;
    core->current = next;
    if (next && !moves_no_pointers(next))
        round_note_run(&core->round, next);
}

struct lull_thread *lull_thread_current(void)
{
    return lull_core ? lull_core->current : NULL;
}

void lull_handler_ran(void)
{
    if (lull_core)
        round_invalidate(&lull_core->round);
}
