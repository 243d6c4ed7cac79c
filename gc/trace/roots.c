/* Static ranges and barriered root slots. */
#include "roots.h"

unsigned lull_epoch;

static void leave_out(struct root_scan *scan, word low, size_t size)
{
    if (scan->at - low < size)
        scan->limit = scan->at = low + size;
    else if (scan->at < low && low < scan->limit)
        scan->limit = low;
}

/* If the next bank is not left out, the stretch still ends where the one after it may begin. */
void lull_leave_banks_out(struct root_scan *scan, word start, word end)
{
    const struct bank *bank = lull_bank_above(scan->at);
    if (bank) {
        word high = bank->base + bank->size;
        word low = start <= bank->base || end > high ? bank->base : high;
        leave_out(scan, low, high - low);
    }
}

/* The pool is often a static array, and so are stacks. Scanning the former would keep everything
 * alive, and the latter may have guard pages, or be stale beyond the stack pointer. A range that
 * lies inside either was put there on purpose. */
size_t lull_range_advance(struct root_scan *scan, const struct root *root)
{
    scan->at = max_of(scan->at, root->start);
    scan->limit = root->end;
    if (root->barriered)
        return 0;
    const struct lull_thread *thread = lull_mutator_above(scan->at);
    if (thread) { /* if it is not left out, the stretch still ends where the next may begin */
        word high = (word)thread->stack_high;
        word low =
            has_stack_inside(root->start, root->end, thread) ? (word)thread->stack_low : high;
        leave_out(scan, low, high - low);
    }
    leave_out(scan, (word)&lull_state, lull_roots.own_bytes);
    lull_leave_banks_out(scan, root->start, root->end);
    size_t work = STEP_WORK + 6;
    for (const struct exclusion *each = lull_roots.excluded; each; each = each->next, work += 2)
        leave_out(scan, each->start, each->size);
    return work;
}

static void next_range(struct root_scan *scan)
{
    scan->root = scan->root->next;
    scan->at = scan->limit = 0;
}

bool lull_ranges_scan(void)
{
    struct root_scan *scan = as_base(&lull_roots.scan);
    struct root *root = scan->root;
    if (!root)
        return true;
    if (root->scanned_in != scan->cycle ||
        !(root->barriered ? scan->fields_barriered : scan->all_barriered)) {
        note_new_work();
        if (scan->at >= scan->limit)
            lull_marker.work += lull_range_advance(scan, root);
        if (scan->at < scan->limit && lull_marker_scan(&lull_marker, &scan->at, scan->limit))
            scan->at = scan->limit;
        if (scan->at < root->end)
            return false;
        root->scanned_in = scan->cycle;
    }
    next_range(scan);
    return false;
}

void lull_root_link(struct root *root)
{
    ASSERT_LOCKED();
    root->scanned_in = 0;
    root->next = lull_roots.ranges;
    lull_roots.ranges = root;
    lull_roots.stacked += root->stacked;
    note_untracked_change(); /* the scan has passed the head of the list */
}

struct root *lull_root_at(word start)
{
    struct root *root = lull_roots.ranges;
    while (root && root->start != start)
        root = root->next;
    return root;
}

/* One that is on a stack may be gone already, with its thread or by its address. */
void lull_root_remove(struct root *root)
{
    ASSERT_LOCKED();
    struct root **link = &lull_roots.ranges;
    while (*link && *link != root)
        link = &(*link)->next;
    if (!*link)
        return;
    if (lull_roots.scan.root == root && lull_roots.scan.stage == STAGE_RANGES)
        next_range(&lull_roots.scan);
    *link = root->next;
    lull_roots.stacked -= root->stacked;
    if (root->allocated)
        lull_free_record(root);
}
