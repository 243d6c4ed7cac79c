/* Strict mode for a program that is built with the plugin, beside code that is not, such as the C
 * library.
 *
 * That code writes pointers without the barrier: into its statics, and into what lent.c knows. A
 * clean scan proves nothing of those places, nor of a stack whose owner may have read from them
 * since. So before marking ends, one pause looks at all of them at once. Nothing is grey by then.
 * If it finds nothing white either, no white object can be reached; otherwise marking goes on. */
#include "../plan/incremental/strict.h"
#include "../plan/incremental/with_settings.h"
#include "../plan/incremental/world.h"
#include "../trace/inserted.h"
#include "../trace/layout.h"
#include "hurry.h"
#include "lent.h"

/* The plugin puts these, and lull_last_pause, in place of weak functions of lower layers. */
void lull_extend_with_last_pause(struct extension *extension, const struct extension_ops *ops);
void lull_strict_apply_with_plugin(void);

static void look_at(word value)
{
    const struct bank *bank = bank_of(granule_of(value));
    if (bank && is_settled(bank, granule_of(value)))
        return;
    lull_shade(value);
    if (any_has_trait(TRAIT_BIASED_POINTERS))
        lull_shade(value + GRANULE_BYTES);
}

READS_ANYTHING static void look_at_words(word start, word end)
{
    struct bounds bounds;
    read_bounds(&bounds);
    const any_word *at = (const any_word *)round_up(start, sizeof(word));
    const any_word *last = (const any_word *)round_down(end, sizeof(word));
    while (at < last) {
        const any_word *stop = last - at < 8 ? last : at + 8;
        if (stop - at == 8 && eight_lie_below(at, bounds.lowest))
            at = stop;
        for (; at < stop; at++) {
            word value = read_conservatively(at);
            if (UNLIKELY(is_candidate(&bounds, value)))
                look_at(value);
        }
    }
}

/* What is left of the plugin's list. An entry that is out of order is just not left out. */
struct listed_cursor {
    const struct lull_listed_static *next;
    size_t left;
};

static void look_between_listed(struct listed_cursor *cursor, word at, word end)
{
    for (; cursor->left && listed_start_of(cursor->next) < end; cursor->left--, cursor->next++) {
        const word start = listed_start_of(cursor->next);
        const word stop = start + cursor->next->size;
        if (at < start)
            look_at_words(at, start);
        if (stop > end)
            return;
        at = max_of(at, stop);
    }
    look_at_words(at, end);
}

static void look_at_ranges(void)
{
    ranges_refresh();
    for (const struct root *root = lull_roots.ranges; root; root = root->next) {
        if (root->barriered)
            continue;
        struct listed_cursor cursor;
        cursor.left = lull_port_listed_statics(&cursor.next);
        struct root_scan scan;
        for (scan.at = lull_port_skip_guarded(root->start, root->end); scan.at < root->end;
             scan.at = scan.limit) {
            lull_range_advance(&scan, root);
            if (scan.at < scan.limit)
                look_between_listed(&cursor, scan.at, scan.limit);
        }
    }
}

static void look_at_found(struct lull_tracer *tracer, any_word *slot, word value)
{
    (void)tracer;
    (void)slot;
    look_at(value);
}

/* In a process: late libraries, and thread-local data. */
static void look_at_system_roots(void)
{
    for (struct extension *each = lull_extensions.first; each; each = each->next) {
        const struct root_listing *listing = each->ops->listing;
        if (listing && listing->ambiguous) {
            struct lull_tracer tracer;
            tracer_init(&tracer, NULL, INTPTR_MAX);
            tracer.found = look_at_found;
            listing->roots(each, &tracer);
        }
    }
}

/* On several CPUs, a mutator that has scanned itself ran on without a note. */
static void look_at_contexts(void)
{
    const bool all = SEVERAL_CPUS || lull_lent_a_stack();
    for (const struct lull_thread *thread = lull_roots.mutators; thread;
         thread = thread->lull_private.next) {
        if (ACQUIRE(thread->lull_private.stackless) || !(all || ACQUIRE(thread->lull_private.ran)))
            continue;
        const void *sp =
            thread == lull_roots.caller ? lull_roots.caller_sp : live_stack_pointer(thread, NULL);
        if (stack_top(thread, sp))
            lull_context_visit(thread, sp, look_at);
        else
            note_untracked_change(); /* the next scan says what is wrong */
    }
}

static void leave_strict_mode(void)
{
    lull_port_log("lull: strict mode is off, as there was no memory to note what the C library "
                  "may write\n");
    lull_cycle.config.strict = false;
    lull_termination_withdraw();
    lull_settings_apply();
}

void lull_last_pause(void)
{
    ASSERT_LOCKED();
    const bool is_needless = lull_cycle.config.promises & LULL_ALL_CODE_HAS_THE_BARRIER &&
                             !any_has_trait(TRAIT_NEEDS_LAST_PAUSE);
    if (!lull_roots.scan.all_barriered || is_needless || !lull_root_scan_holds())
        return;
    lull_world_stop();
    look_at_ranges();
    look_at_system_roots();
    lull_lent_visit(look_at_words);
    look_at_contexts();
    /* A handler on a parked CPU may have emptied a place just before the look. Once that CPU has
     * answered again, the handler has reached its barrier or lull_handler_ran. */
    lull_world_synchronize();
    if (lull_lent_too_much())
        leave_strict_mode();
    lull_world_resume();
}

void lull_extend_with_last_pause(struct extension *extension, const struct extension_ops *ops)
{
    lull_extend(extension, ops, 0);
    lull_set_trait(extension, TRAIT_NEEDS_LAST_PAUSE, true);
    lull_set_trait(extension, TRAIT_UNBARRIERED, false);
}

void lull_strict_apply_with_plugin(void)
{
    lull_strict_apply_alone();
    lull_hurry_apply();
}
