/* Verifies each marking against a fresh trace, before the sweep can act on it.
 *
 * The sweep spares an object that is grey or black. So the cycle's marks all move to the grey
 * plane, the survey marks in the black one, and whatever only the survey reaches survives as
 * well. */
#include "../base/print.h"
#include "../inspect/describe.h"
#include "../inspect/survey.h"
#include "../plan/incremental/cycle.h"
#include "debug.h"

static void move_marks_to_grey(const struct bank *bank)
{
    for (granule at = first_row(bank); at < bank->end; at = next_row(bank, at)) {
        struct row *row = row_of(bank, at);
        word saved = mask();
        tile_lock(at);
        word marked = row->black & row_objects(row) & ~immortals_in_row(bank, at);
        plane_set(&row->grey, marked);
        plane_clear(&row->black, marked);
        tile_unlock(at);
        unmask(saved);
    }
}

static bool cycle_marked(const struct object *object)
{
    return ACQUIRE(row_of(object->bank, object->start)->grey) & bit_of(object->start) ||
           object_is_permanent(object);
}

/* Only the first link that the cycle missed is to blame. */
static bool is_behind_a_miss(const struct link *link)
{
    if (!link->key)
        return link->holder && !cycle_marked(link->holder);
    struct object table = object_at(link->table);
    struct object key = object_at(link->key);
    return !cycle_marked(&table) || !cycle_marked(&key);
}

static void log_link(const char *finding, const struct link *link)
{
    lull_log("lull: %s: ", finding);
    lull_describe_place(NULL, link);
    lull_log(" points to ");
    lull_describe_object(NULL, &link->target);
    lull_log("\n");
}

/* A mutator that has run since its scan, if only in the collector, may have exposed stale words on
 * its stack. */
static bool may_have_changed(const struct survey *survey, const struct lull_thread *thread)
{
    return lull_roots.scan.all_barriered || thread->lull_private.collecting ||
           on_stack_of(thread, survey->walk.sp);
}

static bool check_link(struct survey *survey, const struct link *link)
{
    if (link->strength == LINK_WEAK)
        return false;
    if (cycle_marked(&link->target) || is_behind_a_miss(link))
        return true;
    if (link->strength == LINK_EXACT) {
        log_link("missing barrier", link);
        lull_port_panic("a pointer was stored without LULL_STORE");
    }
    if (is_context(link->root) && may_have_changed(survey, link->root->thread))
        return false;
    /* Only a warning: the word may be an integer that a handler has just changed. */
    if (lull_debug_warns())
        log_link("written unseen (no lull_thread_switch, lull_handler_ran or barrier?)", link);
    return true;
}

static void check_unrooted(struct walk *walk, const struct link *link)
{
    (void)walk;
    if (lull_walk_is_garbage(&link->target) && lull_debug_warns())
        log_link("about to dangle, as it is no root", link);
}

void lull_debug_check_marks(void)
{
    struct object object;
    for (walk_rewind(&object); lull_walk_next(&object);)
        lull_debug_check_fence(&object);
    for (const struct bank *bank = lull_pool.banks; bank; bank = bank->next)
        move_marks_to_grey(bank);

    struct survey survey;
    survey.follows = check_link;
    survey.walk.sp = lull_roots.caller_sp;
    lull_survey(&survey);

    survey.walk.link = check_unrooted;
    lull_walk_unrooted(&survey.walk);
}
