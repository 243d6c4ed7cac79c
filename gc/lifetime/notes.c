#include "notes.h"
#include "../object/allocate.h"
#include "../object/object.h"

enum {
    GRANULES_PER_TREE = 512
};

void *lull_feature_find(const struct feature_model *model)
{
    struct extension *extension = lull_core ? lull_core->extensions : NULL;
    while (extension && (extension->clear != model->hooks.clear ||
                         extension->scan_roots != model->hooks.scan_roots))
        extension = extension->next;
    return extension;
}

void *lull_feature_start(const struct feature_model *model)
{
    struct feature *feature = lull_feature_find(model);
    if (feature || lull_check_thread() != LULL_OK)
        return feature;
    size_t bits =
        min_of(highest_bit(lull_core->capacity / GRANULES_PER_TREE | 2), model->most_tree_bits);
    if (!(feature = lull_allocate_own(model->size + (sizeof *feature->trees << bits))))
        return NULL;
    copy_bytes(&feature->extension, &model->hooks, sizeof model->hooks);
    feature->trees = (struct note **)((char *)feature + model->size);
    feature->shift = (unsigned)(WORD_BITS - bits);

    lull_lock();
    if (lull_feature_find(model)) /* another thread was quicker */
        lull_free_own(feature);
    else
        lull_extend(&feature->extension);
    lull_unlock();
    return lull_feature_find(model);
}

/* The multiplier is odd, so no two objects have the same hash. */
void lull_search_begin(struct search *search, const struct feature *feature, granule object)
{
    word hash = object * (word)(0x9E3779B97F4A7C15U >> (64 - WORD_BITS));
    search->object = object;
    search->link = &feature->trees[hash >> feature->shift];
    search->path = hash << (WORD_BITS - feature->shift);
}

static struct note *search_step(struct search *search)
{
    struct note *note = *search->link;
    if (note) {
        search->link = &note->children[search->path >> (WORD_BITS - 1)];
        search->path <<= 1;
    }
    return note;
}

struct note *lull_search_next(struct search *search)
{
    struct note *note;
    do
        note = search_step(search);
    while (note && note->object != search->object);
    return note;
}

/* If there is none, the search ends at the place for one. */
static struct note *search_in(struct search *search, const struct feature *feature,
                              const struct notes *list, granule object)
{
    struct note *note;
    lull_search_begin(search, feature, object);
    do
        note = lull_search_next(search);
    while (note && list && note->list != list);
    return note;
}

struct note *lull_note_find(const struct feature *feature, const struct notes *list, granule object)
{
    struct search search;
    return search_in(&search, feature, list, object);
}

struct note *lull_note_make(struct feature *feature, struct notes *list, granule object,
                            size_t size)
{
    struct search search;
    struct note *note = search_in(&search, feature, list, object);
    if (note)
        return note;

    void *volatile in_sight = address_of(object);
    lull_unlock();
    struct note *fresh = lull_allocate_own(size);
    lull_lock();
    if (!fresh)
        return NULL;
    if ((note = search_in(&search, feature, list, granule_of((word)in_sight)))) {
        lull_free_own(fresh); /* another thread was quicker */
        return note;
    }
    fresh->object = object;
    *search.link = fresh;
    lull_note_move(fresh, list);
    if (lull_core->regions)
        lull_core->regions->noted(feature, object);
    return fresh;
}

/* Any leaf below a note can take its place, as their paths agree that far. */
void lull_note_unindex(struct feature *feature, struct note *note)
{
    if (!note->object)
        return;
    struct search search;
    lull_search_begin(&search, feature, note->object);
    while (*search.link != note)
        search_step(&search);

    struct note **last = search.link;
    while ((*last)->children[0] || (*last)->children[1])
        last = &(*last)->children[!(*last)->children[0]];
    struct note *leaf = *last;
    *last = NULL;
    if (leaf != note) {
        leaf->children[0] = note->children[0];
        leaf->children[1] = note->children[1];
        *search.link = leaf;
    }
    RELEASE(note->object, 0); /* a weak handle is read without the lock */
}

void lull_note_move(struct note *note, struct notes *list)
{
    if (note->list) {
        if (note->list->cursor == note)
            note->list->cursor = note->next;
        if ((*note->link = note->next))
            note->next->link = note->link;
    }
    if ((note->list = list)) {
        if ((note->next = list->first))
            note->next->link = &note->next;
        note->link = &list->first;
        list->first = note;
    }
}

void lull_note_drop(struct feature *feature, struct note *note)
{
    lull_note_unindex(feature, note);
    lull_note_move(note, NULL);
    lull_free_own(note);
}

bool lull_is_doomed(word address)
{
    const struct bank *bank =
        lull_core->phase == LULL_CLEARING ? lull_bank_of(granule_of(address)) : NULL;
    granule start = bank ? lull_chunk_around(bank, granule_of(address)) : 0;
    return start && row_white(row_of(bank, start)) & bit_of(start);
}

lull_status lull_check_addition(const void *address)
{
    return lull_core && is_dying((word)address) ? lull_report(LULL_RESURRECTED)
                                                : lull_check_thread();
}

lull_status lull_check_release(void)
{
    bool clearing =
        lull_core && lull_core->phase == LULL_CLEARING && (!SEVERAL_CPUS || in_callback());
    return clearing && !lull_port_in_handler() ? LULL_OK : lull_check_thread();
}

lull_status lull_note_subject(const void *address, granule *object)
{
    struct object found;
    lull_status status = lull_object_find(address, &found);
    *object = found.start;
    return status;
}
