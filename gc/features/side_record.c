#include "side_record.h"
#include "../plan/incremental/allocate.h"

enum {
    GRANULES_PER_TREE = 512
};

void *lull_feature_find(const struct feature_model *model)
{
    return lull_extension_of(&model->ops);
}

void *lull_feature_start(const struct feature_model *model)
{
    struct feature *feature = lull_feature_find(model);
    if (feature || lull_check_thread() != LULL_OK)
        return feature;
    size_t bits =
        min_of(highest_bit(lull_pool.capacity / GRANULES_PER_TREE | 2), model->most_tree_bits);
    if (!(feature = lull_allocate_record(model->size + (sizeof *feature->trees << bits))))
        return NULL;

    feature->trees = (struct side_record **)((char *)feature + model->size);
    feature->spreads = model->spreads;
    feature->shift = (unsigned)(WORD_BITS - bits);

    lull_lock();
    if (lull_feature_find(model)) /* another thread was quicker */
        lull_free_record(feature);
    else
        lull_extend(&feature->extension, &model->ops, model->muted);
    lull_unlock();
    return lull_feature_find(model);
}

/* The multiplier is odd, so no two values have the same hash. */
static word hash_of(word value)
{
    return value * (word)(0x9E3779B97F4A7C15U >> (64 - WORD_BITS));
}

void lull_search_begin(struct search *search, const struct feature *feature, granule object)
{
    word hash = hash_of(object);
    search->object = object;
    search->link = &feature->trees[hash >> feature->shift];
    search->path = hash << (WORD_BITS - feature->shift);
    search->path_after = 0;
}

static void begin_in_list(struct search *search, const struct feature *feature,
                          const struct record_list *list, granule object)
{
    lull_search_begin(search, feature, object);
    search->path_after = feature->spreads ? hash_of((word)list) : 0;
}

static struct side_record *search_step(struct search *search)
{
    struct side_record *record = *search->link;
    if (record) {
        search->link = &record->children[search->path >> (WORD_BITS - 1)];
        search->path = search->path << 1 | search->path_after >> (WORD_BITS - 1);
        search->path_after <<= 1;
    }
    return record;
}

struct side_record *lull_search_next(struct search *search)
{
    struct side_record *record;
    do
        record = search_step(search);
    while (record && record->object != search->object);
    return record;
}

/* If there is none, `search->link` is left at the place to insert one. */
static struct side_record *search_in(struct search *search, const struct feature *feature,
                                     const struct record_list *list, granule object)
{
    struct side_record *record;
    begin_in_list(search, feature, list, object);
    do
        record = lull_search_next(search);
    while (record && list && record->list != list);
    return record;
}

struct side_record *lull_record_find(const struct feature *feature, const struct record_list *list,
                                     granule object)
{
    struct search search;
    return search_in(&search, feature, list, object);
}

struct side_record *lull_record_make(struct feature *feature, struct record_list *list,
                                     granule object, size_t size)
{
    ASSERT_LOCKED();
    struct search search;
    struct side_record *record = search_in(&search, feature, list, object);
    if (record)
        return record;

    void *volatile keep_alive = address_of(object);
    lull_unlock();
    struct side_record *fresh = lull_allocate_record(size);
    lull_lock();
    if (!fresh)
        return NULL;
    if ((record = search_in(&search, feature, list, granule_of((word)keep_alive)))) {
        lull_free_record(fresh); /* another thread was quicker */
        return record;
    }
    fresh->object = object;
    *search.link = fresh;
    lull_record_move(fresh, list);
    struct record_event added;
    added.object = object;
    call_hooks(HOOK_RECORD_ADDED, &added);
    return fresh;
}

/* Any leaf below a record can take its place, as their hashes agree that far. */
void lull_record_unindex(struct feature *feature, struct side_record *record)
{
    ASSERT_LOCKED();
    if (!record->object)
        return;
    struct search search;
    begin_in_list(&search, feature, record->list, record->object);
    while (*search.link != record)
        search_step(&search);

    struct side_record **last = search.link;
    while ((*last)->children[0] || (*last)->children[1])
        last = &(*last)->children[!(*last)->children[0]];
    struct side_record *leaf = *last;
    *last = NULL;
    if (leaf != record) {
        leaf->children[0] = record->children[0];
        leaf->children[1] = record->children[1];
        *search.link = leaf;
    }
    RELEASE(record->object, 0); /* a weak handle is read without the lock */
}

void lull_record_move(struct side_record *record, struct record_list *list)
{
    ASSERT_LOCKED();
    if (record->list) {
        if (record->list->cursor == record)
            record->list->cursor = record->next;
        if ((*record->link = record->next))
            record->next->link = record->link;
    }
    if ((record->list = list)) {
        if ((record->next = list->first))
            record->next->link = &record->next;
        record->link = &list->first;
        list->first = record;
    }
}

void lull_record_drop(struct feature *feature, struct side_record *record)
{
    lull_record_unindex(feature, record);
    lull_record_move(record, NULL);
    lull_free_record(record);
}

bool lull_records_find(struct extension *self, void *event)
{
    struct record_event *query = event;
    query->asked++;
    if (lull_record_find((const struct feature *)self, NULL, query->object)) {
        query->found = true;
        query->pins |= self->ops->listing && self->ops->listing->as_records;
    }
    return false;
}

bool lull_records_follow(struct extension *self, void *event)
{
    ASSERT_LOCKED();
    struct feature *feature = (struct feature *)self;
    struct record_event *move = event;
    for (struct side_record *record; (record = lull_record_find(feature, NULL, move->object));) {
        lull_record_unindex(feature, record);
        struct search search;
        begin_in_list(&search, feature, record->list, move->copy);
        while (lull_search_next(&search))
            continue;
        record->children[0] = record->children[1] = NULL;
        record->object = move->copy;
        move->found = true;
        *search.link = record;
    }
    return false;
}

bool lull_is_doomed(word address)
{
    const struct bank *bank =
        lull_cycle.phase == LULL_CLEARING ? lull_bank_of(granule_of(address)) : NULL;
    granule start = bank ? lull_block_around(bank, granule_of(address)) : 0;
    return start && row_white(row_of(bank, start)) & bit_of(start);
}

lull_status lull_record_subject(const void *address, granule *object)
{
    struct object found;
    lull_status status = lull_object_find_held(address, &found);
    *object = found.start;
    return status;
}

lull_status lull_check_release(void)
{
    bool clears = lull_cycle.phase == LULL_CLEARING && !lull_port_in_handler() && in_callback();
    return clears ? LULL_OK : lull_check_thread();
}

void *lull_handle_issue(const void *record, word *seal)
{
    ASSERT_LOCKED();
    static unsigned char serial;
    word handle = (word)record + serial++ % GRANULE_BYTES;
    RELEASE(*seal, ~handle);
    return (void *)handle;
}

READS_ANYTHING bool lull_handle_is_live(const void *handle, size_t seal_offset)
{
    granule start = granule_of((word)handle);
    const any_word *seal = (const any_word *)((word)address_of(start) + seal_offset);
    const struct bank *bank = lull_bank_of(granule_of((word)seal));
    return bank && bank_has(bank, start) && row_non_objects(row_of(bank, start)) & bit_of(start) &&
           ACQUIRE(*seal) == ~(word)handle;
}
