/* The roots of a collection of regions: those of a cycle, and every object that has no barrier. */
#include "../../trace/extension.h"
#include "scan.h"
#include <lull/cpu.h>

static void scan_range(struct scan *scan, const struct root *root)
{
    struct root_scan cursor;
    for (cursor.at = 0; cursor.at < root->end; cursor.at = max_of(cursor.at, cursor.limit)) {
        scan->work += lull_range_advance(&cursor, root);
        if (cursor.at < cursor.limit)
            lull_scan_words(scan, cursor.at, cursor.limit, true);
    }
}

/* False if its stack pointer is not on its stack. */
static bool scan_context(struct scan *scan, const struct lull_thread *thread)
{
    lull_scan_found(&scan->tracer, NULL, (word)thread);
    lull_scan_found(&scan->tracer, NULL, (word)thread->stack_low);
    scan->work += 2 * STEP_WORK;
    if (thread->lull_private.stackless)
        return true;
    const void *sp = lull_roots.caller_sp;
    sp = stack_top(thread, thread == lull_roots.caller ? sp : live_stack_pointer(thread, sp));
    word registers = (word)thread->registers;
    if (thread->registers_size)
        lull_scan_words(scan, registers, registers + thread->registers_size, true);
    for (word at = (word)sp, limit; sp && at < (word)thread->stack_high; at = limit) {
        limit = stack_stretch(thread, &at);
        lull_scan_words(scan, at, limit, true);
    }
    return sp;
}

static void scan_lazy_word(void *tracer, uintptr_t value)
{
    lull_scan_found(tracer, NULL, value);
}

static bool scan_contexts(struct scan *scan)
{
    scan->work += lull_cpu_visit_lazy(scan_lazy_word, &scan->tracer);
    /* The record that stands for all listed mutators has no stack: one of theirs must be in use. */
    bool caller_seen = !lull_roots.caller || lull_roots.caller->stack_high;
    bool sound = true;
    struct lull_thread listed;
    struct mutator_query query;
    for (mutator_rewind(&query); lull_mutator_next(&query, &listed);) {
        sound &= scan_context(scan, query.thread);
        caller_seen |= on_stack_of(query.thread, lull_roots.caller_sp);
    }
    return sound && caller_seen;
}

/* A vector's buffer counts as ambiguous: to grow it, the program copies its pointers to a new
 * buffer that nothing traces yet, where no update could find them. */
static void scan_pool_object(struct scan *scan, struct bank *bank, granule start, bool has_cards)
{
    granule end = block_end(bank, start);
    scan->work += 2;
    if (awaits_sweep(bank, start))
        return;
    struct contents contents = type_word_read(&lull_types, start, end);
    if (block_kind(bank, start) == CONSERVATIVE || (!contents.type && !has_cards))
        lull_scan_words(scan, (word)address_of(start), (word)address_of(end), true);
    else if (contents.type && (contents.shape & LEADS_OUTWARD || !has_cards))
        lull_layout_walk(&scan->tracer, lull_scan_found, address_of(start), &contents);
}

/* The next row from `at` on that belongs to the pool. */
static granule skip_owned(const struct regions *all, const struct zone *zone, granule at)
{
    size_t number = zone ? (at - zone->first) >> all->shift : 0;
    if (!zone || zone->regions[number].standing == UNOWNED)
        return at;
    number = lull_bitset_next(&zone->unowned, number);
    return number == BITSET_NONE ? zone->bank->end : zone->first + (number << all->shift);
}

/* Scans the objects outside regions that cards do not cover. It jumps over long blocks: those are
 * not allocation buffers, so no handler can allocate inside one. */
static void walk_pool(struct scan *scan, struct bank *bank, const struct zone *zone)
{
    granule at = first_row(bank);
    while (at < bank->end &&
           (at = touched_from(bank, skip_owned(scan->all, zone, at))) < bank->end) {
        const struct row *row = row_of(bank, at);
        word starts = row_starts(row);
        word due = !zone || scan->all->outward ? ACQUIRE(row->kind_scan) : row_conservative(row);
        if (row_conservative(row) && zone && !zone->knows_plain_rows) {
            word saved = mask_local();
            lull_bank_rescan_row(bank, at);
            unmask_local(saved);
        }
        for (; due; due &= due - 1)
            scan_pool_object(scan, bank, at + lowest_bit(due), zone);

        granule last = starts ? at + highest_bit(starts) : bank->end;
        granule end = last < bank->end ? block_end(bank, last) : last;
        at = end - last >= TILE_GRANULES ? row_start(end) : at + ROW_GRANULES;
        scan->work += starts ? STEP_WORK : 2;
    }
}

/* Outside marking, every conservative object has been marked by the last cycle or born since, so
 * its row is in the set. */
static void scan_pool(struct scan *scan, struct bank *bank)
{
    struct zone *zone = zone_of(scan->all, bank);
    if (!zone || !zone->knows_plain_rows || scan->all->outward ||
        lull_cycle.phase == LULL_MARKING) {
        walk_pool(scan, bank, zone);
        if (zone && lull_cycle.phase != LULL_MARKING)
            zone->knows_plain_rows = true;
        return;
    }
    for (size_t number = 0; (number = bitset_next_after(&bank->rescan_rows, number)) != BITSET_NONE;
         number++) {
        const granule at = numbered_row(bank, number);
        for (word due = row_conservative(row_of(bank, at)); due; due &= due - 1)
            scan_pool_object(scan, bank, at + lowest_bit(due), true);
        scan->work += 2;
    }
}

bool lull_scan_ambiguous_roots(struct scan *scan, lull_status *why)
{
    ASSERT_LOCKED();
    scan->ambiguous = true;
    ranges_refresh();
    for (const struct root *root = lull_roots.ranges; root; root = root->next) {
        if (!root->barriered)
            scan_range(scan, root);
    }
    *why = scan_contexts(scan) ? LULL_OK : LULL_BAD_STACK;

    bool whole = true;
    for (struct extension *each = lull_extensions.first; each; each = each->next) {
        const struct root_listing *listing = each->ops->listing;
        whole &= !listing || !is_opaque(listing);
        if (listing && listing->roots && !listing->as_records) /* those are found by their cards */
            listing->roots(each, &scan->tracer);
    }
    for (struct bank *bank = lull_pool.banks; bank; bank = bank->next)
        scan_pool(scan, bank);
    scan->ambiguous = false;
    return whole && *why == LULL_OK;
}

void lull_scan_exact_roots(struct scan *scan)
{
    ASSERT_LOCKED();
    for (const struct root *root = lull_roots.ranges; root; root = root->next) {
        if (root->barriered)
            lull_scan_words(scan, root->start, root->end, false);
    }
    for (struct extension *each = lull_extensions.first; each; each = each->next) {
        if (each->ops->listing && each->ops->listing->slots)
            each->ops->listing->slots(each, &scan->tracer);
    }
}
