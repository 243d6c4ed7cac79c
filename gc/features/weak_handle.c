/* Weak handles. All handles to one object share a counted side record, which outlives the
 * object. */
#include "../sync/context.h"
#include "weak.h"
#include <lull/weak.h>

struct lull_weak {
    struct side_record record;
    word seal;
    size_t count;
};

struct weak_handles {
    struct feature feature;
    struct record_list live;
};

static void break_handle(struct extension *self, struct side_record *record)
{
    lull_record_unindex((struct feature *)self, record);
    lull_record_move(record, NULL);
}

static bool clear_handle(struct extension *self, void *scan)
{
    struct side_record *record = records_next_to_clear(&((struct weak_handles *)self)->live, scan);
    if (record && is_white(record->object)) {
        break_handle(self, record);
        lull_marker.work += 2 * SEARCH_WORK;
    }
    if (!record)
        wait_for_weak_readers();
    return !record;
}

static bool forget_target(struct extension *self, void *event)
{
    granule start = freed_object(event);
    struct side_record *record = lull_record_find((struct feature *)self, NULL, start);
    if (record)
        break_handle(self, record);
    return false;
}

static const struct feature_model weak_handles_model = {
    .ops = {.name = "weak handles",
            .rank = RANK_WEAK,
            .on = {[HOOK_CLEAR] = clear_handle, [HOOK_FREE] = forget_target, RECORD_HOOKS}},
    .size = sizeof(struct weak_handles),
    .most_tree_bits = 12,
};

struct lull_weak *lull_weak_create(const void *object)
{
    const void *volatile keep_alive = object;
    struct weak_handles *handles =
        lull_check_thread() == LULL_OK ? lull_feature_start(&weak_handles_model) : NULL;
    if (!handles)
        return NULL;

    struct lull_weak *weak = NULL;
    granule start;
    lull_lock();
    if (lull_report(lull_record_subject(keep_alive, &start)) == LULL_OK)
        weak = (struct lull_weak *)lull_record_make(&handles->feature, &handles->live, start,
                                                    sizeof *weak);
    if (weak)
        weak =
            weak->count++ ? (struct lull_weak *)~weak->seal : lull_handle_issue(weak, &weak->seal);
    lull_unlock();
    return weak;
}

static struct lull_weak *weak_of(const struct lull_weak *handle)
{
    return lull_handle_is_live(handle, offsetof(struct lull_weak, seal)) ? record_of_handle(handle)
                                                                         : NULL;
}

void *lull_weak_get(const struct lull_weak *handle)
{
    if (!handle)
        return NULL;
    struct weak_read read;
    begin_weak_read(&read);
    const struct lull_weak *weak = weak_of(handle);
    granule object = weak ? ACQUIRE(*(const volatile granule *)&weak->record.object) : 0;
    void *target = end_weak_read(&read, (word)address_of(object));
    return weak ? target : fail(LULL_NOT_REGISTERED);
}

void lull_weak_release(struct lull_weak *handle)
{
    if (!handle || lull_check_release() != LULL_OK)
        return;
    bool took = lock_unless_held();
    struct lull_weak *weak = weak_of(handle);
    if (weak && !--weak->count) {
        RELEASE(weak->seal, 0);
        lull_record_drop(lull_feature_find(&weak_handles_model), &weak->record);
    }
    unlock_if(took);
    lull_report(weak ? LULL_OK : LULL_UNBALANCED);
}
