/* Counted roots, pins and groups. A pin is a root in a group of its own. */
#include "../collect/barrier.h"
#include "../object/allocate.h"
#include "../object/layout.h"
#include "notes.h"
#include <lull/keep.h>

struct lull_group {
    struct note note; /* in the list of groups, and about no object */
    struct notes roots;
};

struct counted_root {
    struct note note;
    size_t count;
};

/* These are guarded roots: scanned once in a cycle, and shaded if they come later. */
struct counted_roots {
    struct feature feature;
    struct notes groups;
    struct notes *scanning;
    struct lull_group ungrouped;
    struct lull_group pins;
};

static void begin_counted(struct extension *self)
{
    struct counted_roots *roots = (struct counted_roots *)self;
    roots->groups.cursor = roots->groups.first;
    roots->scanning = NULL;
}

static bool scan_counted(struct extension *self, struct round *round)
{
    struct counted_roots *roots = (struct counted_roots *)self;
    struct marker *marker = &lull_core->marker;
    if (!roots->scanning) {
        struct lull_group *group = (struct lull_group *)notes_next(&roots->groups);
        if (!group)
            return true;
        roots->scanning = &group->roots;
        group->roots.cursor = group->roots.first;
    }
    round->unclean = true;
    for (size_t left = marker->piece / 4; left && roots->scanning->cursor; left--) {
        marker_push(marker, (word)address_of(notes_next(roots->scanning)->object));
        marker->work += 4;
    }
    if (!roots->scanning->cursor)
        roots->scanning = NULL;
    return false;
}

static void list_counted(struct extension *self, struct lull_tracer *tracer)
{
    const struct counted_roots *roots = (const struct counted_roots *)self;
    for (const struct note *group = roots->groups.first; group; group = group->next) {
        const struct note *root = ((const struct lull_group *)group)->roots.first;
        for (; root; root = root->next)
            tracer->found(tracer, NULL, (word)address_of(root->object));
    }
}

static bool holds_counted(const struct extension *self, granule start)
{
    return lull_note_find((const struct feature *)self, NULL, start);
}

static const struct listing counted_listing = {.name = "rooted or pinned", .roots = list_counted};

static const struct feature_model counted_model = {
    .hooks = {.begin = begin_counted,
              .scan_roots = scan_counted,
              .holds = holds_counted,
              .listing = &counted_listing},
    .size = sizeof(struct counted_roots),
    .most_tree_bits = 12,
};

enum use {
    ROOTING,
    PINNING
};

static struct lull_group *group_for(struct counted_roots *roots, struct lull_group *group,
                                    enum use use)
{
    if (group)
        return group;
    group = use == PINNING ? &roots->pins : &roots->ungrouped;
    if (!group->note.list)
        lull_note_move(&group->note, &roots->groups);
    return group;
}

/* Any address inside the object will do: a driver may know only the one that it gave its device. */
static lull_status find_subject(const void *address, granule *object)
{
    lull_status status = lull_note_subject(address, object);
    return status == LULL_INTERIOR_POINTER ? LULL_OK : status;
}

static lull_status count_up(struct lull_group *group, const void *address, enum use use)
{
    const void *volatile in_sight = address;
    lull_status status = lull_check_addition(address);
    if (status != LULL_OK)
        return status;
    struct counted_roots *roots = lull_feature_start(&counted_model);
    if (!roots)
        return reported_error();

    granule object;
    lull_lock();
    if ((status = find_subject(in_sight, &object)) == LULL_OK) {
        struct counted_root *root = (struct counted_root *)lull_note_make(
            &roots->feature, &group_for(roots, group, use)->roots, object, sizeof *root);
        if (root) {
            root->count++;
            lull_shade((word)in_sight);
        } else {
            status = reported_error();
        }
    }
    lull_unlock();
    return lull_report(status);
}

/* Needs the lock. */
static struct counted_root *find_counted(struct lull_group *group, const void *address,
                                         enum use use)
{
    struct counted_roots *roots = lull_feature_find(&counted_model);
    granule object;
    if (!roots || find_subject(address, &object) != LULL_OK)
        return NULL;
    return (struct counted_root *)lull_note_find(&roots->feature,
                                                 &group_for(roots, group, use)->roots, object);
}

static lull_status count_down(struct lull_group *group, const void *address, enum use use)
{
    lull_status status = lull_check_release();
    if (status != LULL_OK)
        return status;
    lull_lock();
    struct counted_root *root = find_counted(group, address, use);
    if (root && !--root->count)
        lull_note_drop(lull_feature_find(&counted_model), &root->note);
    lull_unlock();
    return lull_report(root ? LULL_OK : LULL_UNBALANCED);
}

lull_status lull_root(const void *object)
{
    return count_up(NULL, object, ROOTING);
}

lull_status lull_unroot(const void *object)
{
    return count_down(NULL, object, ROOTING);
}

lull_status lull_pin(const void *object)
{
    return count_up(NULL, object, PINNING);
}

lull_status lull_unpin(const void *object)
{
    return count_down(NULL, object, PINNING);
}

lull_status lull_root_in(struct lull_group *group, const void *object)
{
    return group ? count_up(group, object, ROOTING) : lull_report(LULL_BAD_ARGUMENT);
}

lull_status lull_unroot_in(struct lull_group *group, const void *object)
{
    return group ? count_down(group, object, ROOTING) : lull_report(LULL_BAD_ARGUMENT);
}

static bool is_counted(const void *address, bool only_pins)
{
    if (lull_check_release() != LULL_OK)
        return false;
    struct counted_roots *roots = lull_feature_find(&counted_model);
    granule object;
    lull_lock();
    bool counted = roots && find_subject(address, &object) == LULL_OK &&
                   lull_note_find(&roots->feature, only_pins ? &roots->pins.roots : NULL, object);
    lull_unlock();
    return counted;
}

bool lull_is_rooted(const void *object)
{
    return is_counted(object, false);
}

bool lull_is_pinned(const void *object)
{
    return is_counted(object, true);
}

struct lull_group *lull_group_create(void)
{
    struct counted_roots *roots =
        lull_check_thread() == LULL_OK ? lull_feature_start(&counted_model) : NULL;
    struct lull_group *group = roots ? lull_allocate_own(sizeof *group) : NULL;
    if (group) {
        lull_lock();
        lull_note_move(&group->note, &roots->groups);
        lull_unlock();
    }
    return group;
}

/* One root for each turn of the lock, so that a large group delays only its caller. */
void lull_group_release(struct lull_group *group)
{
    if (!group || lull_check_thread() != LULL_OK)
        return;
    struct counted_roots *roots = lull_feature_find(&counted_model);
    for (bool empty = false; !empty;) {
        lull_lock();
        empty = !group->roots.first;
        if (empty && roots->scanning == &group->roots)
            roots->scanning = NULL;
        lull_note_drop(&roots->feature, empty ? &group->note : group->roots.first);
        lull_unlock();
    }
}
