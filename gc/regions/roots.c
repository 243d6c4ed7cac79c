/* The roots of a collection of regions: those of a cycle, and all that has no barrier. */
#include "../inspect/walk.h"
#include "scan.h"

struct root_walk {
    struct walk walk;
    struct scan *scan;
    bool whole;
    bool caller_seen;
    lull_status why;
};

static bool stack_is_sound(const struct lull_thread *thread)
{
    const struct round *round = &lull_core->round;
    if (thread == round->caller)
        return on_stack_of(thread, round->caller_sp);
    if (SEVERAL_CPUS && ACQUIRE(thread->lull_private.collecting))
        return on_stack_of(thread, ACQUIRE(thread->lull_private.sp));
    return on_stack_of(thread, round->caller_sp) || !thread->saved_sp || !*thread->saved_sp ||
           on_stack_of(thread, *thread->saved_sp);
}

static void scan_range(struct scan *scan, word start, word end)
{
    for (word at = start; at < end;) {
        struct gap gap = lull_walk_next_gap(start, at, end);
        lull_scan_words(scan, at, gap.start, true);
        scan->work += 2 * STEP_WORK;
        at = gap.end;
    }
}

static void scan_place(struct walk *walk, const struct root_place *place)
{
    struct root_walk *roots = (struct root_walk *)walk;
    struct scan *scan = roots->scan;
    scan->work += STEP_WORK;
    if (place->kind == ROOT_THREAD) {
        lull_scan_found(&scan->tracer, NULL, (word)place->thread);
        lull_scan_found(&scan->tracer, NULL, (word)place->thread->stack_low);
        roots->caller_seen |= on_stack_of(place->thread, lull_core->round.caller_sp);
    } else if (place->kind == ROOT_RANGE) {
        scan_range(scan, place->start, place->end);
    } else if (is_context(place)) {
        lull_scan_words(scan, place->start, place->end, true);
    }
    if (place->kind == ROOT_STACK && !stack_is_sound(place->thread))
        roots->why = LULL_BAD_STACK;
    roots->whole &= place->kind != ROOT_OPAQUE;
}

/* A vector's buffer counts as guessed, as it is copied before the copy is anyone's. */
static void scan_pool_object(struct scan *scan, struct bank *bank, granule start, bool has_cards)
{
    granule end = chunk_end(bank, start);
    scan->work += 2;
    if (awaits_sweep(bank, start))
        return;
    struct contents contents = type_word_read(&lull_core->types, start, end);
    if (chunk_kind(bank, start) == PLAIN || (!contents.type && !has_cards))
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
    number = lull_rowset_next(&zone->unowned, number);
    return number == ROWSET_NONE ? zone->bank->end : zone->first + (number << all->shift);
}

/* A long chunk is no buffer, so no handler can put an object where this jumps over one. */
static void scan_pool(struct scan *scan, struct bank *bank)
{
    const struct zone *zone = zone_of(scan->all, bank);
    granule at = row_start(bank->low);
    while (at < bank->end && (at = skip_owned(scan->all, zone, at)) < bank->end) {
        const struct row *row = row_of(bank, at);
        word starts = row_starts(row);
        word due = !zone || scan->all->outward ? ACQUIRE(row->scan) : row_plain(row);
        for (; due; due &= due - 1)
            scan_pool_object(scan, bank, at + lowest_bit(due), zone);

        granule last = starts ? at + highest_bit(starts) : bank->end;
        granule end = last < bank->end ? chunk_end(bank, last) : last;
        at = end - last >= TILE_GRANULES ? row_start(end) : at + ROW_GRANULES;
        scan->work += starts ? STEP_WORK : 2;
    }
}

bool lull_scan_guessed_roots(struct scan *scan, lull_status *why)
{
    struct root_walk roots;
    roots.walk.root = scan_place;
    roots.walk.link = NULL;
    roots.walk.sp = lull_core->round.caller_sp;
    roots.scan = scan;
    roots.whole = true;
    roots.caller_seen = false;
    roots.why = LULL_OK;
    scan->guessing = true;
    lull_walk_roots(&roots.walk);
    /* The record that stands for all listed threads has no stack: one of theirs must be in use. */
    const struct lull_thread *caller = lull_core->round.caller;
    if (caller && !caller->stack_high && !roots.caller_seen)
        roots.why = LULL_BAD_STACK;

    /* Those that hold objects have notes on them, which are found without a search of all. */
    for (struct extension *each = lull_core->extensions; each; each = each->next) {
        if (each->listing && each->listing->roots && !each->holds)
            each->listing->roots(each, &scan->tracer);
    }
    for (struct bank *bank = lull_core->banks; bank; bank = bank->next)
        scan_pool(scan, bank);
    scan->guessing = false;
    *why = roots.why;
    return roots.whole && roots.why == LULL_OK;
}

void lull_scan_exact_roots(struct scan *scan)
{
    for (const struct root *root = lull_core->roots; root; root = root->next) {
        if (root->guarded)
            lull_scan_words(scan, root->start, root->end, false);
    }
    for (struct extension *each = lull_core->extensions; each; each = each->next) {
        if (each->listing && each->listing->slots)
            each->listing->slots(each, &scan->tracer);
    }
}
