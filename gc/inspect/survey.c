#include "survey.h"
#include "../base/core.h"

static size_t queue_capacity(void)
{
    return (size_t)(lull_core->marker.limit - lull_core->marker.bottom);
}

static size_t wrapped(size_t index)
{
    return index < queue_capacity() ? index : index - queue_capacity();
}

static void enqueue(struct survey *survey, granule start)
{
    if (survey->queued < queue_capacity()) {
        lull_core->marker.bottom[wrapped(survey->first + survey->queued++)] = start;
    } else {
        survey->missed.start = survey->missed.end ? min_of(survey->missed.start, start) : start;
        survey->missed.end = max_of(survey->missed.end, start + 1);
    }
}

static bool is_seen(const struct object *object)
{
    return row_of(object->bank, object->start)->black & bit_of(object->start);
}

static void meet_link(struct walk *walk, const struct link *link)
{
    struct survey *survey = (struct survey *)walk;
    const struct object *target = &link->target;
    if (survey->stopped || !survey->follows(survey, link))
        return;
    /* Permanent objects are black from the start, so only the set's own links lead into them. */
    if (is_seen(target) && !(link->root && link->root->kind == ROOT_PERMANENT))
        return;
    row_of(target->bank, target->start)->black |= bit_of(target->start);
    if (chunk_kind(target->bank, target->start) != DATA)
        enqueue(survey, target->start);
}

static void empty_queue(struct survey *survey)
{
    while (survey->queued && !survey->stopped) {
        struct object object;
        object.start = lull_core->marker.bottom[survey->first];
        object.bank = lull_bank_of(object.start);
        survey->first = wrapped(survey->first + 1);
        survey->queued--;
        lull_walk_references(&survey->walk, &object);
    }
}

/* Which of the black objects in the span were missed is not known, so all get another look. */
static void revisit(struct survey *survey, struct bank *bank, struct extent span)
{
    struct object object = {bank, max_of(span.start, bank->low)};
    granule end = min_of(span.end, bank->end);
    while (!survey->stopped && (object.start = lull_walk_first(bank, object.start, end))) {
        if (is_seen(&object)) {
            lull_walk_references(&survey->walk, &object);
            empty_queue(survey);
        }
        object.start++;
    }
}

void lull_survey(struct survey *survey)
{
    survey->walk.root = NULL;
    survey->walk.link = meet_link;
    survey->stopped = false;
    survey->first = survey->queued = survey->missed.end = 0;

    lull_walk_roots(&survey->walk);
    empty_queue(survey);
    while (survey->missed.end && !survey->stopped) {
        struct extent span = {survey->missed.start, survey->missed.end};
        survey->missed.end = 0;
        for (struct bank *bank = lull_core->banks; bank; bank = bank->next)
            revisit(survey, bank, span);
    }
}

void lull_survey_erase(void)
{
    for (const struct bank *bank = lull_core->banks; bank; bank = bank->next) {
        for (granule at = row_start(bank->low); at < bank->end; at += ROW_GRANULES)
            row_of(bank, at)->black &= ~row_objects(row_of(bank, at)) | permanent_in_row(bank, at);
    }
}
