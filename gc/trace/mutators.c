/* Mutators that come and go, and the scan of their contexts. */
#include "roots.h"
#include <lull/cpu.h>

/* The parts of a context. */
enum {
    ANCHORS,
    REGISTERS,
    STACK
};

/* Compilers keep pointers just past an object's end in contexts. The mask keeps a stale word's bank
 * from being removed meanwhile. */
static void visit_word(void (*visit)(word value), word value)
{
    for (word last = value - is_tight_border(value); value - last <= 1; value--) {
        bool guards = lull_pool.more;
        word saved = guards ? mask_local() : 0;
        (visit ? visit : lull_shade)(value);
        if (guards)
            unmask_local(saved);
    }
}

static void visit_lazy_word(void *arg, uintptr_t value)
{
    void (*const *visit)(word value) = arg;
    visit_word(visit ? *visit : NULL, value);
}

bool lull_context_scan(const struct lull_thread *thread, const void *sp)
{
    ASSERT_LOCKED();
    struct root_scan *scan = as_base(&lull_roots.scan);
    struct marker *marker = as_base(&lull_marker);
    word start = (word)thread->registers;
    word end = start + thread->registers_size;

    if (scan->part == ANCHORS) { /* the task block and the stack may be objects themselves */
        word *top = marker->top;
        marker->top = top + 2;
        top[0] = (word)thread;
        top[1] = (word)thread->stack_low;
        if (ACQUIRE(thread->lull_private.stackless))
            return true;
        /* First: values move from the CPU to `registers` while their thread stands still. */
        lull_marker.work += lull_cpu_visit_lazy(visit_lazy_word, NULL);
        scan->part = REGISTERS;
        if (lull_pool.tight_shift)
            return false;
    }
    if (scan->part == STACK) {
        start = (word)stack_top(thread, sp);
        end = start ? (word)thread->stack_high : 0;
        if (!start)
            scan->error = LULL_BAD_STACK;
    }
    scan->at = max_of(scan->at, start);
    scan->limit = end;
    lull_leave_banks_out(scan, start, end);
    const word *found = marker->top;
    if (lull_marker_scan(marker, &scan->at, scan->limit))
        scan->at = scan->limit;
    if (!FAVOUR_SPEED || lull_pool.tight_shift)
        lull_push_tight_borders(found);
    if (scan->at < end)
        return false;
    scan->at = 0;
    scan->part = scan->part == STACK ? ANCHORS : STACK;
    return scan->part == ANCHORS;
}

READS_ANYTHING static void visit_words(word start, word end, void (*visit)(word value))
{
    struct bounds bounds; /* all in a bank that comes later is born marked */
    word saved = exclude_other_cpus();
    read_bounds(&bounds);
    admit_other_cpus(saved);
    for (word at = round_up(start, sizeof(word));
         start && at + sizeof(word) <= end && ACQUIRE(lull_barrier_on); at += sizeof(word)) {
        word value = read_conservatively((const any_word *)at);
        if (is_candidate(&bounds, value))
            visit_word(visit, value);
    }
}

void lull_context_visit(const struct lull_thread *thread, const void *sp, void (*visit)(word value))
{
    word registers = (word)thread->registers;
    sp = stack_top(thread, sp);
    (void)lull_cpu_visit_lazy(visit_lazy_word, &visit);
    visit_words(registers, registers + thread->registers_size, visit);
    for (word at = (word)(sp ? sp : thread->stack_low), limit; at < (word)thread->stack_high;
         at = limit) {
        limit = stack_stretch(thread, &at);
        visit_words(at, limit, visit);
    }
    lull_shade((word)thread);
    lull_shade((word)thread->stack_low);
}

lull_status lull_mutator_link(struct lull_thread *thread)
{
    ASSERT_LOCKED();
    const struct lull_thread *above = lull_mutator_above((word)thread->stack_low);
    if (above && (word)above->stack_low < (word)thread->stack_high)
        return LULL_OVERLAP;

    enrol_mutator(thread);
    lull_mutator_insert(thread);
    ranges_have_new_gap();
    note_unbarriered_change();
    return LULL_OK;
}

/* The mask is against a switch to a thread that is not held off. */
static void forget_on_cpus(struct lull_thread *thread)
{
    word saved = mask();
    RELEASE(thread->lull_private.attachment, 0);
    if (this_cpu()->current == thread)
        mutator_runs(NULL);
    for (struct cpu *cpu = first_cpu(); cpu; cpu = next_cpu(cpu)) {
        if (cpu->current == thread)
            cpu->current = NULL;
        if (cpu->previous == thread)
            cpu->previous = NULL;
    }
    unmask(saved);
}

bool lull_mutator_unlink(struct lull_thread *thread)
{
    struct root_scan *scan = &lull_roots.scan;
    if (!lull_mutator_remove(thread))
        return false;

    if (scan->mutator == thread) {
        scan->mutator = thread->lull_private.next;
        if (scan->stage == STAGE_MUTATORS)
            scan->at = scan->part = 0;
    }
    /* It may have been killed while it was adding a range. */
    for (struct root *root = lull_roots.ranges; root && lull_roots.stacked; root = root->next) {
        if (root->stacked && on_stack_of(thread, root))
            lull_root_remove(root);
    }
    lull_call_hooks(HOOK_DETACH, thread);
    forget_on_cpus(thread);
    return true;
}

static void report_lost_barrier(word value)
{
    lull_call_hooks(HOOK_BARRIER_LOST, (void *)value);
}

void lull_mutator_let_go(struct lull_thread *thread)
{
    if (is_hooked(HOOK_BARRIER_LOST) && !thread->lull_private.stackless)
        lull_context_visit(thread, NULL, report_lost_barrier);
    lull_mutator_unlink(thread);
}

bool lull_mutator_next(struct mutator_query *query, struct lull_thread *scratch)
{
    if (query->thread == scratch) {
        query->index++;
    } else {
        query->thread = query->thread ? query->thread->lull_private.next : lull_roots.mutators;
        if (query->thread)
            return true;
        query->thread = scratch;
    }
    return lull_call_hooks(HOOK_LISTED_MUTATOR, query);
}
