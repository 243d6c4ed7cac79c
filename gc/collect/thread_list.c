/* Threads that the kernel lists on request, in place of attaching each. */
#include "../base/core.h"
#include "../object/allocate.h"

struct thread_list {
    struct extension extension;
    struct lull_thread any; /* stands for all of them in lull_thread_switch; it has no stack */
    bool (*describe)(size_t index, struct lull_thread *thread);
    size_t round; /* the one that `index` belongs to */
    size_t index;
    bool caller_seen;
};

bool lull_thread_describe(size_t index, struct lull_thread *thread)
{
    thread->stack_low = thread->stack_high = thread->registers = NULL;
    thread->saved_sp = NULL;
    thread->registers_size = 0;
    thread->lull_private.stackless = false;
    return lull_core->round.list->describe(index, thread);
}

/* Asks again for every piece, as a thread may have ended since the last. The list can change only
 * when a heap thread runs, so a quiet round sees all of it, and no other kind will do. */
static bool scan_listed(struct extension *self, struct round *round)
{
    struct thread_list *list = (struct thread_list *)self;
    if (list->round != lull_core->counters.rounds) {
        list->round = lull_core->counters.rounds;
        list->index = 0;
        list->caller_seen = false;
    }
    round->unclean = true;

    struct lull_thread thread;
    if (round->spoilt || !lull_thread_describe(list->index, &thread)) {
        if (!round->spoilt && round->caller == &list->any && !list->caller_seen)
            round->error = LULL_BAD_STACK;
        return true;
    }
    bool is_caller = on_stack_of(&thread, round->caller_sp);
    list->caller_seen |= is_caller;
    if (lull_context_scan(round, &thread, is_caller ? round->caller_sp : NULL))
        list->index++;
    return false;
}

struct lull_thread *lull_thread_list(bool (*describe)(size_t index, struct lull_thread *thread))
{
    if (lull_check_thread() != LULL_OK)
        return NULL;
    if (!CAN_LIST_THREADS)
        return fail(LULL_BAD_CONFIG);
    if (!describe)
        return fail(LULL_BAD_ARGUMENT);
    if (lull_core->round.list)
        return fail(LULL_ALREADY_STARTED);
    struct thread_list *list = lull_allocate_own(sizeof *list);
    if (!list)
        return NULL;
    list->describe = describe;
    list->extension.scan_roots = scan_listed;
    lull_lock();
    lull_core->round.list = list;
    lull_extend(&list->extension);
    lull_unlock();
    return &list->any;
}
