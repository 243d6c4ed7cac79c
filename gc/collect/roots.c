/* Static ranges and guarded root slots. */
#include "../base/core.h"
#include "../object/allocate.h"
#include <lull/roots.h>

/* Narrows the next stretch to scan, from `*at` to `*end`, so that it leaves an area out. */
static void leave_out(word *at, word *end, word low, word high)
{
    if (low <= *at && *at < high)
        *end = *at = high;
    else if (*at < low && low < *end)
        *end = low;
}

/* The pool is often a static array, and so are stacks. Scanning the former would keep everything
 * alive, and the latter may be guarded, or stale beyond the stack pointer. */
static bool scan_root_piece(struct round *round, const struct root *root)
{
    word at = max_of(round->at, root->start);
    word end = root->end;

    const struct lull_thread *stack = root->guarded ? NULL : round->thread;
    if (stack && (word)stack->stack_high <= at) { /* they are sorted, so this one is behind us */
        round->thread = stack->lull_private.next;
        return false;
    }
    if (!root->guarded) {
        for (const struct bank *bank = lull_core->banks; bank; bank = bank->next) {
            lull_core->marker.work += 2;
            /* A range inside a bank is raw pages or data that the user does want scanned. */
            if (root->start <= bank->base || root->end > bank->base + bank->size)
                leave_out(&at, &end, bank->base, bank->base + bank->size);
        }
        if (stack && root->start <= (word)stack->stack_low)
            leave_out(&at, &end, (word)stack->stack_low, (word)stack->stack_high);
    }
    round->at = at;
    if (lull_marker_scan(&lull_core->marker, &round->at, min_of(end, root->end)))
        round->at = end;
    return round->at >= root->end;
}

static void next_root(struct round *round)
{
    round->root = round->root->next;
    round->thread = lull_core->threads;
    round->at = 0;
}

bool lull_roots_scan(struct round *round)
{
    struct root *root = round->root;
    if (!root)
        return true;
    size_t cycle = lull_core->counters.cycles + 1;
    if (root->scanned_in != cycle || !(root->guarded || round->strict)) {
        round->unclean = true;
        if (!scan_root_piece(round, root))
            return false;
        root->scanned_in = cycle;
    }
    next_root(round);
    return false;
}

static void link_root(struct root *root, word start, size_t size, bool guarded)
{
    root->start = start;
    root->end = start + size;
    root->guarded = guarded;
    root->scanned_in = 0;
    lull_lock();
    root->next = lull_core->roots;
    lull_core->roots = root;
    round_invalidate(&lull_core->round); /* this round has passed the head of the list */
    lull_unlock();
}

/* Takes out `exactly` that root, or if NULL the latest at `start`. Needs the lock. */
static struct root *unlink_root(const struct root *exactly, word start)
{
    struct root **link = &lull_core->roots;
    while (*link && (exactly ? *link != exactly : (*link)->start != start))
        link = &(*link)->next;
    struct root *root = *link;
    if (root) {
        struct round *round = &lull_core->round;
        if (round->root == root && round->stage <= ROOTS)
            next_root(round);
        *link = root->next;
    }
    return root;
}

void lull_roots_abandon(const struct lull_thread *thread)
{
    for (const struct root *root = lull_core->roots; root; root = root->next) {
        if (root->temporary && on_stack_of(thread, root))
            unlink_root(root, 0);
    }
}

static lull_status add_root(const void *start, size_t size, bool guarded)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    if ((!start && size) || (word)start + size < (word)start)
        return lull_report(LULL_BAD_RANGE);

    /* Allocating the record may collect, and the range may already hold the only pointers. */
    struct root meanwhile;
    meanwhile.temporary = true;
    link_root(&meanwhile, (word)start, size, false);
    struct root *root = lull_allocate_own(sizeof *root);
    if (root)
        link_root(root, (word)start, size, guarded);
    lull_lock();
    unlink_root(&meanwhile, 0);
    lull_unlock();
    return root ? LULL_OK : lull_report(lull_take_error());
}

lull_status lull_add_root_range(const void *start, size_t size)
{
    return add_root(start, size, false);
}

lull_status lull_add_root_slots(const void *slots, size_t count)
{
    if ((word)slots % sizeof(word))
        return lull_report(LULL_MISALIGNED);
    if (count > SIZE_MAX / sizeof(word))
        return lull_report(LULL_BAD_RANGE);
    return add_root(slots, count * sizeof(word), true);
}

lull_status lull_remove_roots(const void *start)
{
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    lull_lock();
    struct root *root = unlink_root(NULL, (word)start);
    if (root)
        lull_free_own(root);
    lull_unlock();
    return lull_report(root ? LULL_OK : LULL_NOT_REGISTERED);
}
