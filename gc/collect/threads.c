/* Heap threads, and the scan of their contexts. */
#include "../base/core.h"
#include "../object/allocate.h"
#include "../smp/hooks.h"
#include "barrier.h"

/* The parts of a context. */
enum {
    ANCHORS,
    REGISTERS,
    STACK
};

/* The lowest address in use on a thread's stack; NULL if that is not on it. */
READS_ANYTHING static const void *stack_top(const struct lull_thread *thread, const void *sp)
{
    if (!sp && thread->saved_sp)
        sp = ACQUIRE(*thread->saved_sp);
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
        if (ACQUIRE(thread->lull_private.stackless))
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

bool lull_threads_scan(struct round *round)
{
    struct lull_thread *thread = round->thread;
    if (!thread)
        return true;
    if (lull_smp_scan_thread(round, thread)) {
        round->thread = thread->lull_private.next;
        round->restarts = 0;
    }
    return false;
}

READS_ANYTHING static void shade_words(word start, word end, bool as_stores)
{
    for (word at = round_up(start, sizeof(word));
         start && at + sizeof(word) <= end && ACQUIRE(lull_barrier_on); at += sizeof(word)) {
        const void *value = (const void *)read_conservatively((const any_word *)at);
        if (as_stores) {
            lull_barrier(value, value);
            if (lull_core->regions)
                lull_core->regions->rewritten((word)value);
        } else if (value) {
            lull_shade((word)value);
        }
    }
}

void lull_shade_context(const struct lull_thread *thread, const void *sp, bool as_stores)
{
    word registers = (word)thread->registers;
    sp = stack_top(thread, sp);
    shade_words(registers, registers + thread->registers_size, as_stores);
    shade_words((word)(sp ? sp : thread->stack_low), (word)thread->stack_high, as_stores);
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
        return lull_report(LULL_BAD_RANGE);

    lull_lock();
    bool may_be_passed = false;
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
        lull_smp_attach(thread);
        *link = thread;
        may_be_passed = lull_marking && round->strict;
        if (round->stage == ROOTS)
            round->thread = lull_core->threads;
        round->spoilt = true;
    }
    lull_unlock();
    /* A clean round may have passed its place in the list, and it may get the only pointer. */
    if (may_be_passed)
        lull_shade_context(thread, NULL, true);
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
    for (struct cpu *cpu = first_cpu(core); cpu; cpu = next_cpu(cpu)) {
        if (cpu->current == thread)
            cpu->current = NULL;
        if (cpu->previous == thread)
            cpu->previous = NULL;
    }
    unmask(saved);
}

lull_status lull_thread_detach(struct lull_thread *thread)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    /* It may have been stopped between a barrier's store and the rest of it. */
    if (ACQUIRE(lull_barrier_on) && thread != current_thread() && is_attached(thread) &&
        !thread->lull_private.stackless)
        lull_shade_context(thread, NULL, true);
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
           (thread->lull_private.collecting && (thread->stack_high || this_cpu()->lock_depth));
}

void lull_thread_switch(struct lull_thread *next)
{
    struct core *core = lull_core;
    if (!core)
        return;
    struct cpu *cpu = this_cpu();
    lull_smp_switch(cpu, next);
    cpu->current = next;
    if (next && !moves_no_pointers(next))
        round_note_run(&core->round, next);
}

struct lull_thread *lull_thread_current(void)
{
    return lull_core ? current_thread() : NULL;
}

void lull_handler_ran(void)
{
    cpu_fence(); /* a round that begins after this must see what the handler moved */
    if (lull_core)
        round_invalidate(&lull_core->round);
}
