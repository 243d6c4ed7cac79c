/* Heap threads, and the scan of their contexts. */
#include "../base/core.h"
#include "barrier.h"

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
    if (lull_context_scan(round, thread, thread == round->caller ? round->caller_sp : NULL))
        round->thread = thread->lull_private.next;
    return false;
}

lull_status lull_thread_attach(struct lull_thread *thread)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    if (!thread || !thread->stack_low || (word)thread->stack_low >= (word)thread->stack_high)
        return lull_report(LULL_BAD_STACK);

    lull_lock();
    struct lull_thread **link = &lull_core->threads;
    while (*link && (word)(*link)->stack_high <= (word)thread->stack_low)
        link = &(*link)->lull_private.next;
    if (*link && (word)(*link)->stack_low < (word)thread->stack_high) {
        status = LULL_OVERLAP;
    } else {
        struct round *round = &lull_core->round;
        thread->lull_private.next = *link;
        thread->lull_private.collecting = false;
        thread->lull_private.error = LULL_OK;
        *link = thread;
        if (round->stage == ROOTS)
            round->thread = lull_core->threads;
        round->spoilt = true;
    }
    lull_unlock();
    return lull_report(status);
}

READS_ANYTHING static void shade_words(word start, word end)
{
    for (word at = round_up(start, sizeof(word)); at + sizeof(word) <= end && lull_marking;
         at += sizeof(word))
        lull_shade(*(const any_word *)at);
}

static struct lull_thread **link_to(const struct lull_thread *thread)
{
    struct lull_thread **link = &lull_core->threads;
    while (*link && *link != thread)
        link = &(*link)->lull_private.next;
    return *link ? link : NULL;
}

/* A thread may be killed between a barrier's store and its shading, with the only trace of that
 * in its context. This takes no lock, and the thread stays attached until it is done. */
static void shade_last_context(const struct lull_thread *thread)
{
    lull_lock();
    bool attached = link_to(thread);
    lull_unlock();
    if (!attached || thread == lull_core->current)
        return;
    const void *sp = stack_top(thread, NULL);
    shade_words((word)thread->registers, (word)thread->registers + thread->registers_size);
    shade_words((word)(sp ? sp : thread->stack_low), (word)thread->stack_high);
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
    if (lull_marking)
        shade_last_context(thread);
    lull_lock();
    struct lull_thread **link = link_to(thread);
    if (link)
        unlink_thread(link);
    lull_unlock();
    return lull_report(link ? LULL_OK : LULL_NOT_REGISTERED);
}

/* A thread that is inside the collector moves no pointers. Listed threads share one record, so its
 * flag can be trusted only while the lock shows that no other of them can run. */
static bool only_collects(const struct lull_thread *thread)
{
    return thread->lull_private.collecting && (thread->stack_high || lull_core->lock_depth);
}

void lull_thread_switch(struct lull_thread *next)
{
    struct core *core = lull_core;
    if (!core)
        return;
    core->previous = core->current;
    core->current = next;
    if (next && !only_collects(next))
        core->round.spoilt = true;
}

struct lull_thread *lull_thread_current(void)
{
    return lull_core ? lull_core->current : NULL;
}

void lull_handler_ran(void)
{
    if (lull_core)
        lull_core->round.spoilt = true;
}
