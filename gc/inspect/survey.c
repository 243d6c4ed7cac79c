#include "survey.h"

static size_t wrapped(const struct survey *survey, size_t index)
{
    return index < survey->capacity ? index : index - survey->capacity;
}

static void enqueue(struct survey *survey, granule start)
{
    if (survey->queued < survey->capacity) {
        struct trail *trail = &survey->queue[wrapped(survey, survey->first + survey->queued++)];
        trail->object = start;
        trail->depth = survey->trail.depth + 1;
        trail->landmark = trail->depth > TRAIL_DEPTH ? survey->trail.landmark : start;
    } else {
        survey->missed.start = survey->missed.end ? min_of(survey->missed.start, start) : start;
        survey->missed.end = max_of(survey->missed.end, start + 1);
    }
}

static bool is_seen(const struct object *object)
{
    return row_of(object->bank, object->start)->black & bit_of(object->start);
}

static bool is_unreached_ephemeron(const struct link *link)
{
    if (!link->key)
        return false;
    struct object table = object_at(link->table);
    struct object key = object_at(link->key);
    return !is_seen(&table) || !is_seen(&key);
}

static void meet_link(struct walk *walk, const struct link *link)
{
    struct survey *survey = (struct survey *)walk;
    const struct object *target = &link->target;
    if (survey->stopped || is_unreached_ephemeron(link) || !survey->follows(survey, link))
        return;
    /* Permanent objects are black from the start, so each is queued only from the permanent
     * root. */
    if (is_seen(target) && !(link->root && link->root->kind == ROOT_PERMANENT))
        return;
    survey->seen_more = true;
    plane_set(&row_of(target->bank, target->start)->black, bit_of(target->start));
    if (block_kind(target->bank, target->start) != POINTER_FREE)
        enqueue(survey, target->start);
}

static void empty_queue(struct survey *survey)
{
    while (survey->queued && !survey->stopped) {
        copy_bytes(&survey->trail, &survey->queue[survey->first], sizeof survey->trail);
        struct object object = object_at(survey->trail.object);
        survey->first = wrapped(survey, survey->first + 1);
        survey->queued--;
        lull_walk_references(&survey->walk, &object);
    }
}

/* Recovers from an overflow. Which black objects in the span were dropped is not known, so all are
 * scanned again. */
static void revisit(struct survey *survey, struct bank *bank, struct extent span)
{
    struct object object = {bank, max_of(span.start, bank->floor)};
    granule end = min_of(span.end, bank->end);
    while (!survey->stopped && (object.start = lull_walk_first(bank, object.start, end))) {
        if (is_seen(&object)) {
            survey->trail.depth = 0;
            lull_walk_references(&survey->walk, &object);
            empty_queue(survey);
        }
        object.start++;
    }
}

static void follow_all(struct survey *survey)
{
    empty_queue(survey);
    while (survey->missed.end && !survey->stopped) {
        struct extent span = {survey->missed.start, survey->missed.end};
        survey->missed.end = 0;
        for (struct bank *bank = lull_pool.banks; bank; bank = bank->next)
            revisit(survey, bank, span);
    }
}

void lull_survey(struct survey *survey)
{
    ASSERT_LOCKED();
    survey->walk.root = NULL;
    survey->walk.link = meet_link;
    survey->stopped = false;
    const struct marker *marker = &lull_marker;
    survey->queue = (struct trail *)marker->bottom;
    survey->capacity =
        lull_divide((word)marker->limit - (word)marker->bottom, sizeof(struct trail));
    survey->first = survey->queued = survey->missed.end = survey->trail.depth = 0;

    lull_walk_roots(&survey->walk);
    do { /* the ephemeron fixpoint: one entry's value may be another's key */
        follow_all(survey);
        if (survey->stopped)
            return;
        survey->seen_more = false;
        survey->trail.depth = 0;
        lull_walk_values(&survey->walk);
    } while (survey->seen_more);
}

void lull_survey_erase(void)
{
    ASSERT_LOCKED();
    for (const struct bank *bank = lull_pool.banks; bank; bank = bank->next) {
        for (granule at = first_row(bank); at < bank->end; at = next_row(bank, at)) {
            struct row *row = row_of(bank, at);
            RELEASE(row->black, row->black & (~row_objects(row) | immortals_in_row(bank, at)));
        }
    }
}
