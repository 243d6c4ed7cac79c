/* Plain roots that the port finds anew in each root scan. The state is static, so that a full heap
 * can be collected. */
#include "../sync/context.h"
#include "../trace/extension.h"
#include "../trace/layout.h"
#include "../trace/roots.h"
#include <lull/internal/system_roots.h>

enum {
    SYSTEM_CALL_WORK = 64
};

/* The lock covers it. */
static struct {
    struct extension extension;
    const struct lull_system_roots *port;
    struct root range; /* the one being scanned */
    bool fleeting;
    bool sees_all;     /* the pass under way */
    size_t scanned_in; /* the `cycle` of the last pass that saw all */
} system_roots;

static void enter_system_range(struct root_scan *scan, struct root *root,
                               const struct lull_system_range *range)
{
    root->start = round_up(range->start, sizeof(word));
    root->end = round_down(range->end, sizeof(word));
    root->barriered = false;
    scan->at = scan->limit = root->start;
    /* Only a library's data has stacks in it, and each thread would have to pass all of them. */
    scan->mutator = range->fleeting ? lull_roots.mutators : NULL;
}

/* Gives `tracer` the candidates in one aligned piece, for as long as its allowance lasts, and moves
 * the scan past them. A piece lies within a page, so all of it can be read or none. */
static void trace_system_copy(struct root_scan *scan, struct lull_tracer *tracer)
{
    word copy[LULL_SYSTEM_COPY_BYTES / sizeof(word)];
    word from = round_down(scan->at, sizeof(word));
    word to = min_of(round_up(scan->limit, sizeof(word)), round_up(from + 1, sizeof copy));
    scan->at = to;
    if (!system_roots.port->copy(copy, from, to - from))
        return;
    for (size_t i = 0; i < (to - from) / sizeof(word); i++) {
        if (may_be_in_pool(copy[i])) {
            if (tracer->allowance > 0)
                lull_tracer_take(tracer, NULL, copy[i]);
            else
                scan->at = min_of(scan->at, from + i * sizeof(word));
            *(volatile word *)&copy[i] = 0; /* or a later frame could show it to a scan */
        }
    }
}

static void scan_system_piece(struct root_scan *scan)
{
    struct marker *marker = &lull_marker;
    if (system_roots.fleeting) {
        struct lull_tracer tracer;
        tracer_init(&tracer, marker, marker->conservative_piece);
        trace_system_copy(scan, &tracer);
        marker->work += SYSTEM_CALL_WORK + LULL_SYSTEM_COPY_BYTES / GRANULE_BYTES;
    } else if (lull_marker_scan(marker, &scan->at, scan->limit)) {
        scan->at = scan->limit;
    }
}

static bool scan_system_roots(struct extension *self, void *event)
{
    (void)self;
    struct root_scan *scan = event;
    if (is_first_step(scan)) {
        system_roots.sees_all = !scan->all_barriered || system_roots.scanned_in != scan->cycle;
        if (system_roots.sees_all)
            note_new_work();
        system_roots.port->rewind(!system_roots.sees_all);
        system_roots.range.end = 0;
    }
    if (scan->at < system_roots.range.end) {
        if (scan->at >= scan->limit)
            lull_marker.work += lull_range_advance(scan, &system_roots.range);
        if (scan->at < scan->limit)
            scan_system_piece(scan);
        return false;
    }

    struct lull_system_range range;
    if (!system_roots.port->next(&range)) {
        if (system_roots.sees_all)
            system_roots.scanned_in = scan->cycle;
        return true;
    }
    enter_system_range(scan, &system_roots.range, &range);
    system_roots.fleeting = range.fleeting;
    lull_marker.work += range.fleeting ? 2 * SYSTEM_CALL_WORK : 0;
    return false;
}

/* A clean scan must see at one moment all that a mutator writes without the barrier. This asks
 * after the contexts have been scanned, as a mutator may gain such a range until then. */
static bool check_system_roots(struct extension *self, void *event)
{
    (void)self;
    const struct root_scan *scan = event;
    if (scan->all_barriered && system_roots.port->need_quiet_round())
        note_new_work();
    return true;
}

READS_ANYTHING static void trace_system_words(struct root_scan *scan, struct lull_tracer *tracer)
{
    scan->at = round_up(scan->at, sizeof(word));
    for (; scan->at < scan->limit; scan->at += sizeof(word)) {
        word value = read_conservatively((const any_word *)scan->at);
        if (may_be_in_pool(value))
            lull_tracer_take(tracer, NULL, value);
    }
}

static void list_system_range(const struct lull_system_range *range, void *arg)
{
    struct lull_tracer *tracer = arg;
    struct root_scan scan;
    struct root root;
    enter_system_range(&scan, &root, range);
    while (scan.at < root.end) {
        tracer->allowance = INTPTR_MAX;
        if (scan.at >= scan.limit)
            lull_range_advance(&scan, &root);
        else if (range->fleeting)
            trace_system_copy(&scan, tracer);
        else
            trace_system_words(&scan, tracer);
    }
}

static void list_system_roots(struct extension *self, struct lull_tracer *tracer)
{
    (void)self;
    system_roots.port->each(list_system_range, tracer);
}

static const struct root_listing system_listing = {.roots = list_system_roots, .ambiguous = true};

static const struct extension_ops system_ops = {
    .name = "late libraries and thread-local data",
    .rank = RANK_ROOTS,
    .listing = &system_listing,
    .on = {[HOOK_SCAN_ROOTS] = scan_system_roots, [HOOK_FIXPOINT] = check_system_roots},
};

void lull_set_system_roots(const struct lull_system_roots *roots)
{
    lull_lock();
    system_roots.port = roots;
    system_roots.scanned_in = 0;
    if (!is_extended_by(&system_roots.extension))
        lull_extend(&system_roots.extension, &system_ops, 0);
    lull_unlock();
}

void lull_system_roots_withdrawn(void)
{
    if (!is_extended_by(&system_roots.extension))
        return;
    bool took = lock_unless_held();
    system_roots.fleeting = true; /* the range being scanned may be one of them */
    unlock_if(took);
}

void lull_system_roots_added(void)
{
    lull_lock();
    system_roots.sees_all = false;
    system_roots.scanned_in = 0;
    note_untracked_change();
    lull_unlock();
}
