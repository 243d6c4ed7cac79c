/* Why an object is alive: a path to it from a root.
 *
 * There is no memory for parent pointers, so the path is found backwards: each survey stops at one
 * object, and reports the link that led to it. Surveys take the same course each time, so the steps
 * join up. Of a long path only the two ends are shown, and the trail's landmark skips the
 * middle. */
#include "../base/print.h"
#include "../plan/incremental/cycle.h"
#include "../plan/incremental/world.h"
#include "../plan/plan.h"
#include "../sync/context.h"
#include "describe.h"
#include "survey.h"
#include <lull/report.h>

enum {
    HEAD_LINKS = TRAIL_DEPTH,
    TAIL_LINKS = 6,
    MOST_SURVEYS = 1000
};

/* The links that a path may use. Each is tried in turn, and includes those before it. */
enum trust {
    EXACT_LINKS,
    AMBIGUOUS_LINKS,
    OTHER_STACKS,
    OWN_STACK,
    TRUSTS
};

struct inquiry {
    struct survey survey;
    const struct lull_sink *sink;
    const void *address;
    lull_status status;
    granule subject;
    enum trust trust;

    granule sought;
    granule holder; /* of the link that was found; 0 if it is in a root */
    bool prints;    /* that link */

    /* The objects on the path, from the subject back. */
    granule path[TAIL_LINKS + HEAD_LINKS];
    size_t length;
    size_t left_out; /* after the tail */
};

static bool is_trusted(const struct inquiry *inquiry, const struct link *link)
{
    if (link->strength != LINK_AMBIGUOUS)
        return link->strength == LINK_EXACT;
    if (!is_context(link->root))
        return inquiry->trust >= AMBIGUOUS_LINKS;
    if (!on_stack_of(link->root->thread, inquiry->survey.walk.sp))
        return inquiry->trust >= OTHER_STACKS;
    /* The caller's own stack is bound to hold the subject's address, so that link proves
     * nothing. */
    return inquiry->trust >= OWN_STACK && link->target.start != inquiry->subject;
}

static bool seek(struct survey *survey, const struct link *link)
{
    struct inquiry *inquiry = (struct inquiry *)survey;
    if (!is_trusted(inquiry, link))
        return false;
    if (link->target.start != inquiry->sought)
        return true;
    survey->stopped = true;
    inquiry->holder = link->holder ? link->holder->start : link->key;
    if (inquiry->prints) {
        lull_print(inquiry->sink, inquiry->holder ? "  -> " : "  ");
        lull_describe_place(inquiry->sink, link);
        lull_print(inquiry->sink, link->strength == LINK_AMBIGUOUS ? " (a guess)\n" : "\n");
    }
    return false;
}

static bool find_link_to(struct inquiry *inquiry, granule object)
{
    inquiry->sought = object;
    lull_survey(&inquiry->survey);
    lull_survey_erase();
    return inquiry->survey.stopped;
}

/* If the path is full, drops the object of its head that is nearest to the tail. */
static void extend_path(struct inquiry *inquiry, granule object)
{
    if (inquiry->length == LULL_COUNT(inquiry->path)) {
        granule *head = inquiry->path + TAIL_LINKS;
        copy_bytes(head, head + 1, (HEAD_LINKS - 1) * sizeof *head);
        inquiry->length--;
        inquiry->left_out++;
    }
    inquiry->path[inquiry->length++] = object;
}

static bool find_path(struct inquiry *inquiry)
{
    const struct trail *trail = &inquiry->survey.trail;
    granule object = inquiry->subject;
    inquiry->length = inquiry->left_out = 0;
    for (unsigned surveys = 0; surveys < MOST_SURVEYS && find_link_to(inquiry, object); surveys++) {
        extend_path(inquiry, object);
        object = inquiry->holder;
        if (!object)
            return true;
        if (inquiry->length >= TAIL_LINKS && trail->depth > TRAIL_DEPTH) {
            inquiry->left_out += inquiry->length - TAIL_LINKS + trail->depth - TRAIL_DEPTH;
            inquiry->length = TAIL_LINKS;
            object = trail->landmark;
        }
    }
    return false;
}

static void print_path(struct inquiry *inquiry, const struct object *subject)
{
    inquiry->prints = true;
    for (size_t i = inquiry->length; i--;) {
        if (i == TAIL_LINKS - 1 && inquiry->left_out)
            lull_print(inquiry->sink, "  ... %zu more\n", inquiry->left_out);
        if (!find_link_to(inquiry, inquiry->path[i]))
            lull_print(inquiry->sink, "  (a handler has just changed this link)\n");
    }
    lull_print(inquiry->sink, "  -> ");
    lull_describe_object(inquiry->sink, subject);
    lull_print(inquiry->sink, "\n");
}

static void mention_opaque(struct walk *walk, const struct root_place *root)
{
    if (root->kind == ROOT_OPAQUE)
        lull_print(((struct inquiry *)walk)->sink, ", or %s lead to it", root->name);
}

static void explain(struct inquiry *inquiry, const struct object *subject)
{
    inquiry->subject = subject->start;
    inquiry->prints = false;
    lull_describe_object(inquiry->sink, subject);
    for (inquiry->trust = EXACT_LINKS; inquiry->trust < TRUSTS; inquiry->trust++) {
        if (find_path(inquiry)) {
            lull_print(inquiry->sink, inquiry->trust == EXACT_LINKS
                                          ? " is alive:\n"
                                          : " is alive, if the guesses are real pointers:\n");
            print_path(inquiry, subject);
            return;
        }
        if (inquiry->length) {
            lull_print(inquiry->sink, " is alive, by a path that is too tangled or too unsteady\n");
            return;
        }
    }
    lull_print(inquiry->sink, " is garbage, unless the thread that asks holds it itself");
    struct walk *walk = &inquiry->survey.walk;
    walk->root = mention_opaque;
    walk->link = NULL;
    lull_walk_roots(walk);
    lull_print(inquiry->sink, "\n");
}

/* The survey needs the mark bits, so this first finishes any cycle that is under way. */
static void inquire(struct walk *walk)
{
    struct inquiry *inquiry = (struct inquiry *)walk;
    lull_world_resume(); /* a pre-finalizer may need a lock that a stopped mutator holds */
    inquiry->status = lull_cycle.phase == LULL_RESTING ? LULL_OK : lull_plan_collect(true);
    lull_world_stop();
    if (inquiry->status != LULL_OK)
        return;
    struct object subject;
    lull_status status = lull_object_find_held(inquiry->address, &subject);
    inquiry->address = NULL;
    if (subject.start)
        explain(inquiry, &subject);
    else
        inquiry->status = status;
}

lull_status lull_print_why(const struct lull_sink *sink, const void *address)
{
    if (!is_sink(sink))
        return lull_report(LULL_BAD_ARGUMENT);
    struct inquiry inquiry;
    inquiry.survey.follows = seek;
    inquiry.sink = sink;
    inquiry.address = address;
    lull_status status = lull_walk_locked(&inquiry.survey.walk, inquire);
    if (status != LULL_OK)
        return status;
    if (inquiry.status == LULL_NOT_IN_HEAP && lull_bank_around(address))
        return lull_report(LULL_NOT_ALLOCATED);
    return lull_report(inquiry.status);
}
