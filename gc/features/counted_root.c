/* Counted roots, pins and groups. A pin is a root in a group of its own. */
#include "../plan/incremental/allocate.h"
#include "../trace/layout.h"
#include "side_record.h"
#include <lull/keep.h>

struct lull_group {
    struct side_record record; /* links the groups; never indexed */
    struct record_list roots;
    word seal;
};

struct counted_root {
    struct side_record record;
    size_t count;
};

/* These are barriered roots: each cycle scans them once, and one that is added later is shaded. */
struct counted_roots {
    struct feature feature;
    struct record_list groups;
    struct record_list *scanning;
    struct lull_group ungrouped;
    struct lull_group pins;
};

static bool begin_counted(struct extension *self, void *event)
{
    (void)event;
    struct counted_roots *roots = (struct counted_roots *)self;
    roots->groups.cursor = roots->groups.first;
    roots->scanning = NULL;
    return false;
}

static bool scan_counted(struct extension *self, void *scan)
{
    struct counted_roots *roots = (struct counted_roots *)self;
    (void)scan;
    struct marker *marker = &lull_marker;
    if (!roots->scanning) {
        struct lull_group *group = (struct lull_group *)records_next(&roots->groups);
        if (!group)
            return true;
        roots->scanning = &group->roots;
        group->roots.cursor = group->roots.first;
    }
    note_new_work();
    for (size_t left = marker->piece / 4; left && roots->scanning->cursor; left--) {
        marker_push(marker, (word)address_of(records_next(roots->scanning)->object));
        marker->work += 4;
    }
    if (!roots->scanning->cursor)
        roots->scanning = NULL;
    return false;
}

static void list_counted(struct extension *self, struct lull_tracer *tracer)
{
    const struct counted_roots *roots = (const struct counted_roots *)self;
    for (const struct side_record *group = roots->groups.first; group; group = group->next) {
        const struct side_record *root = ((const struct lull_group *)group)->roots.first;
        for (; root; root = root->next)
            tracer->found(tracer, NULL, (word)address_of(root->object));
    }
}

static bool refuse_rooted(struct extension *self, void *event)
{
    struct release *release = event;
    if (!lull_record_find((struct feature *)self, NULL, release->object.start))
        return false;
    release->status = LULL_ROOTED;
    return true;
}

/* A handler cannot search the index. Its free is checked again under the lock. */
static bool foresee_refusal(struct extension *self, void *event)
{
    return !lull_port_in_handler() && refuse_rooted(self, event);
}

static const struct root_listing counted_listing = {.roots = list_counted, .as_records = true};

static const struct feature_model counted_model = {
    .ops = {.name = "rooted or pinned",
            .rank = RANK_ROOTS,
            .listing = &counted_listing,
            .on = {[HOOK_CYCLE_BEGINS] = begin_counted,
                   [HOOK_SCAN_ROOTS] = scan_counted,
                   [HOOK_MAY_FREE] = foresee_refusal,
                   [HOOK_FREE] = refuse_rooted,
                   RECORD_HOOKS}},
    .size = sizeof(struct counted_roots),
    .most_tree_bits = 12,
    .spreads = true,
};

enum use {
    ROOTING,
    PINNING
};

static bool is_group(const struct lull_group *handle)
{
    return lull_handle_is_live(handle, offsetof(struct lull_group, seal));
}

/* NULL for a handle that has been released. */
static struct lull_group *group_for(struct counted_roots *roots, const struct lull_group *handle,
                                    enum use use)
{
    if (handle)
        return is_group(handle) ? record_of_handle(handle) : NULL;
    struct lull_group *group = use == PINNING ? &roots->pins : &roots->ungrouped;
    if (!group->record.list)
        lull_record_move(&group->record, &roots->groups);
    return group;
}

/* Any address inside the object will do: a driver may know only the one that it gave its device. */
static lull_status find_subject(const void *address, granule *object)
{
    lull_status status = lull_record_subject(address, object);
    return status == LULL_INTERIOR_POINTER ? LULL_OK : status;
}

static lull_status count_up(const struct lull_group *handle, const void *address, enum use use)
{
    const void *volatile keep_alive = address;
    lull_status status = INSIST_ON_THREAD("lull_root, lull_root_in or lull_pin");
    if (status != LULL_OK)
        return status;
    struct counted_roots *roots = lull_feature_start(&counted_model);
    if (!roots)
        return reported_error();

    granule object;
    lull_lock();
    struct lull_group *group = group_for(roots, handle, use);
    if (!group)
        lull_port_panic("lull_root_in was given a group that has been released");
    if ((status = find_subject(keep_alive, &object)) == LULL_OK) {
        struct counted_root *root = (struct counted_root *)lull_record_make(
            &roots->feature, &group->roots, object, sizeof *root);
        if (root) {
            root->count++;
            lull_shade((word)keep_alive);
        } else {
            status = reported_error();
        }
    }
    lull_unlock();
    return lull_report(status);
}

/* Needs the lock, as it may link a built-in group on its first use. */
static struct counted_root *find_counted(const struct lull_group *handle, const void *address,
                                         enum use use)
{
    ASSERT_LOCKED();
    struct counted_roots *roots = lull_feature_find(&counted_model);
    granule object;
    const struct lull_group *group = roots ? group_for(roots, handle, use) : NULL;
    if (!group || find_subject(address, &object) != LULL_OK)
        return NULL;
    return (struct counted_root *)lull_record_find(&roots->feature, &group->roots, object);
}

static lull_status count_down(struct lull_group *group, const void *address, enum use use)
{
    lull_status status = lull_check_release();
    if (status != LULL_OK)
        return status;
    bool took = lock_unless_held();
    struct counted_root *root = find_counted(group, address, use);
    if (root && !--root->count)
        lull_record_drop(lull_feature_find(&counted_model), &root->record);
    unlock_if(took);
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
    bool took = lock_unless_held();
    bool counted = roots && find_subject(address, &object) == LULL_OK &&
                   lull_record_find(&roots->feature, only_pins ? &roots->pins.roots : NULL, object);
    unlock_if(took);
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
    struct lull_group *group = roots ? lull_allocate_record(sizeof *group) : NULL;
    if (group) {
        lull_lock();
        lull_record_move(&group->record, &roots->groups);
        group = lull_handle_issue(group, &group->seal);
        lull_unlock();
    }
    return group;
}

/* Drops one root each time it takes the lock, so that a large group delays only its caller. */
void lull_group_release(struct lull_group *group)
{
    if (!group || lull_check_thread() != LULL_OK)
        return;
    lull_lock();
    bool known = is_group(group);
    group = record_of_handle(group);
    if (known)
        group->seal = 0;
    lull_unlock();
    if (!known) {
        lull_report(LULL_UNBALANCED);
        return;
    }

    struct counted_roots *roots = lull_feature_find(&counted_model);
    for (bool empty = false; !empty;) {
        lull_lock();
        empty = !group->roots.first;
        if (empty && roots->scanning == &group->roots)
            roots->scanning = NULL;
        lull_record_drop(&roots->feature, empty ? &group->record : group->roots.first);
        lull_unlock();
    }
}
