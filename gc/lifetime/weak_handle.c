/* Weak handles. All those to one object are one counted note, which outlives the object. */
#include "weak.h"
#include <lull/weak.h>

struct lull_weak {
    struct note note;
    size_t count;
};

struct weak_handles {
    struct feature feature;
    struct notes live;
};

static void break_handle(struct extension *self, struct note *note)
{
    lull_note_unindex((struct feature *)self, note);
    lull_note_move(note, NULL);
}

static bool clear_handle(struct extension *self, struct round *round)
{
    struct note *note = notes_next_to_clear(&((struct weak_handles *)self)->live, round);
    if (note && is_white(note->object)) {
        break_handle(self, note);
        lull_core->marker.work += 2 * SEARCH_WORK;
    }
    if (!note)
        wait_for_weak_readers();
    return !note;
}

static void forget_target(struct extension *self, struct bank *bank, granule start)
{
    (void)bank;
    struct note *note = lull_note_find((struct feature *)self, NULL, start);
    if (note)
        break_handle(self, note);
}

static const struct feature_model weak_handles_model = {
    .hooks = {.rank = RANK_WEAK, .clear = clear_handle, .forget = forget_target},
    .size = sizeof(struct weak_handles),
    .most_tree_bits = 12,
};

struct lull_weak *lull_weak_create(const void *object)
{
    const void *volatile in_sight = object;
    struct weak_handles *handles =
        lull_check_addition(object) == LULL_OK ? lull_feature_start(&weak_handles_model) : NULL;
    if (!handles)
        return NULL;

    struct lull_weak *weak = NULL;
    granule start;
    lull_lock();
    if (lull_report(lull_note_subject(in_sight, &start)) == LULL_OK)
        weak = (struct lull_weak *)lull_note_make(&handles->feature, &handles->live, start,
                                                  sizeof *weak);
    if (weak)
        weak->count++;
    lull_unlock();
    return weak;
}

void *lull_weak_get(const struct lull_weak *weak)
{
    if (!weak)
        return NULL;
    word saved = mask();
    granule object = ACQUIRE(*(const volatile granule *)&weak->note.object);
    void *target = strengthen((word)address_of(object));
    unmask(saved);
    return target;
}

void lull_weak_release(struct lull_weak *weak)
{
    if (!weak || lull_check_release() != LULL_OK)
        return;
    lull_lock();
    if (!--weak->count)
        lull_note_drop(lull_feature_find(&weak_handles_model), &weak->note);
    lull_unlock();
}
