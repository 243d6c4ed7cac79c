/* Listed mutators: the kernel enumerates them through a callback, instead of attaching each. */
#include "../plan/incremental/allocate.h"
#include "../plan/incremental/termination.h"

struct thread_list {
    struct extension extension;
    struct lull_thread any; /* stands for all of them in lull_thread_switch; it has no stack */
    bool (*describe)(size_t index, struct lull_thread *thread);
    size_t scan; /* the root scan that `index` belongs to */
    size_t index;
    bool caller_seen;
};

static bool describe_listed(struct extension *self, void *event)
{
    const struct mutator_query *query = event;
    zero_words(query->thread, sizeof *query->thread);
    return ((const struct thread_list *)self)->describe(query->index, query->thread);
}

/* Calls the kernel again for every piece, as a thread may have ended since the last. The list can
 * change whenever a mutator runs. So each step counts as new work, and only a root scan during
 * which no mutator ran can end marking. */
static bool scan_listed(struct extension *self, void *event)
{
    struct thread_list *list = (struct thread_list *)self;
    struct root_scan *scan = event;
    if (list->scan != lull_cycle.counters.rounds) {
        list->scan = lull_cycle.counters.rounds;
        list->index = 0;
        list->caller_seen = false;
    }
    note_new_work();
    if (!lull_root_scan_holds())
        return true;

    struct lull_thread thread;
    struct mutator_query query = {list->index, &thread};
    if (!describe_listed(self, &query)) {
        if (lull_root_scan_holds() && lull_roots.caller == &list->any && !list->caller_seen)
            scan->error = LULL_BAD_STACK;
        return true;
    }
    bool is_caller = on_stack_of(&thread, lull_roots.caller_sp);
    list->caller_seen |= is_caller;
    if (lull_context_scan(&thread, is_caller ? lull_roots.caller_sp : NULL))
        list->index++;
    return false;
}

static const struct extension_ops list_ops = {
    .name = "listed threads",
    .rank = RANK_ROOTS,
    .on = {[HOOK_SCAN_ROOTS] = scan_listed, [HOOK_LISTED_MUTATOR] = describe_listed},
};

struct lull_thread *lull_thread_list(bool (*describe)(size_t index, struct lull_thread *thread))
{
    if (INSIST_ON_THREAD("lull_thread_list") != LULL_OK)
        return NULL;
    if (SEVERAL_CPUS) /* the one record cannot say which of its threads are running */
        return fail(LULL_BAD_CONFIG);
    if (!describe)
        return fail(LULL_BAD_ARGUMENT);
    if (is_hooked(HOOK_LISTED_MUTATOR))
        return fail(LULL_ALREADY_STARTED);
    struct thread_list *list = lull_allocate_record(sizeof *list);
    if (!list)
        return NULL;
    list->describe = describe;
    list->any.lull_private.attachment = attachment();
    lull_lock();
    lull_extend(&list->extension, &list_ops, 0);
    lull_unlock();
    return &list->any;
}
