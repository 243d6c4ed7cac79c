/* Weak-keyed tables of ephemerons: a value lives while both its key and its table do.
 *
 * The object that the program holds is only a token. The table is a side record on the token, and
 * each entry is one on its key. Once nothing else is grey, each marked table is scanned once. From
 * then on HOOK_OBJECTS_MARKED reports every object that turns black, so a key that is marked late
 * shades its own values. The fixpoint thus looks at no entry more than twice, in whatever order a
 * chain of them is reached. */
#include "../plan/incremental/cycle.h"
#include "../plan/plan.h"
#include "../sync/context.h"
#include "../trace/extension.h"
#include "../trace/layout.h"
#include "side_record.h"
#include <lull/weak.h>

struct table {
    struct side_record record;
    struct record_list entries;
    size_t count;
    struct table *next_queued;
    size_t reached_in; /* the cycle that last queued it */
};

struct entry {
    struct side_record record;
    word value;
};

struct weak_tables {
    struct feature feature;
    struct record_list tables;
    struct table *queued;  /* marked, and waiting to be scanned */
    struct table *current; /* being scanned, for the fixpoint or for clearing */
};

static const struct feature_model weak_tables_model;

static struct table *table_of(const struct side_record *entry)
{
    return (struct table *)((char *)entry->list - offsetof(struct table, entries));
}

/* A table whose token was freed by hand has left the index, and waits for the next clearing. */
static bool table_is_marked(const struct table *table)
{
    return table->record.object && !is_white(table->record.object);
}

/* Finalizers revive objects after marking has ended, by when lull_shade does nothing. */
static void revive_value(const struct side_record *entry)
{
    struct object value;
    lull_object_find((const void *)((const struct entry *)entry)->value, &value);
    word saved = mask();
    if (value.start && is_white(value.start) && !is_white(entry->object)) {
        tile_lock(value.start);
        make_grey(value.bank, value.start);
        tile_unlock(value.start);
    }
    unmask(saved);
}

static void shade_value(const struct side_record *entry)
{
    if (lull_marking)
        lull_shade(((const struct entry *)entry)->value);
    else
        revive_value(entry);
}

static void queue_table(struct weak_tables *all, struct table *table)
{
    if (table->reached_in != lull_roots.scan.cycle) {
        table->reached_in = lull_roots.scan.cycle;
        table->next_queued = all->queued;
        all->queued = table;
    }
}

static void follow_records_on(struct weak_tables *all, struct marker *marker, granule start)
{
    struct search search;
    lull_search_begin(&search, &all->feature, start);
    marker->work += SEARCH_WORK;
    for (struct side_record *record; (record = lull_search_next(&search));
         marker->work += STEP_WORK) {
        if (record->list == &all->tables)
            queue_table(all, (struct table *)record);
        else if (table_is_marked(table_of(record)))
            shade_value(record);
    }
}

static bool follow_marked_objects(struct extension *self, void *event)
{
    const struct marked_objects *marked = event;
    for (word starts = marked->starts; starts; starts &= starts - 1)
        follow_records_on((struct weak_tables *)self, marked->marker,
                          marked->row + lowest_bit(starts));
    return false;
}

/* A resized object's copy was born marked, of which nobody hears. */
static bool follow_key(struct extension *self, void *event)
{
    const struct record_event *move = event;
    lull_records_follow(self, event);
    if (move->resized && lull_marking && listens_to(self, HOOK_OBJECTS_MARKED))
        follow_records_on((struct weak_tables *)self, &lull_marker, move->copy);
    return false;
}

static void begin_table_scan(struct weak_tables *all, struct table *table)
{
    if ((all->current = table))
        table->entries.cursor = table->entries.first;
}

static bool begin_tables(struct extension *self, void *event)
{
    (void)event;
    struct weak_tables *all = (struct weak_tables *)self;
    all->tables.cursor = all->tables.first;
    all->current = all->queued = NULL; /* the last cycle may have been abandoned */
    return false;
}

static bool mark_ephemerons(struct extension *self, void *scan)
{
    (void)scan;
    struct weak_tables *all = (struct weak_tables *)self;
    struct side_record *record;
    if (all->current) {
        if (!(record = records_next(&all->current->entries)))
            all->current = NULL;
        else if (!is_white(record->object))
            marker_push(&lull_marker, ((struct entry *)record)->value);
    } else if (all->queued) {
        begin_table_scan(all, all->queued);
        all->queued = all->queued->next_queued;
    } else if ((record = records_next(&all->tables))) {
        lull_listen(self, hook_bit(HOOK_OBJECTS_MARKED), true);
        if (table_is_marked((struct table *)record))
            queue_table(all, (struct table *)record);
    } else {
        return true;
    }
    return false;
}

static void drop_entry(struct weak_tables *all, struct side_record *entry)
{
    table_of(entry)->count--;
    lull_record_drop(&all->feature, entry);
}

static bool clear_tables(struct extension *self, void *scan)
{
    struct weak_tables *all = (struct weak_tables *)self;
    struct table *table = all->current;
    lull_listen(self, hook_bit(HOOK_OBJECTS_MARKED), false);
    if (!table) {
        begin_table_scan(all, (struct table *)records_next_to_clear(&all->tables, scan));
        return !all->current;
    }

    struct side_record *entry = records_next(&table->entries);
    if (!entry) {
        all->current = NULL;

        /* A table that was freed by hand during this pass may keep entries until the next cycle. */
        if (!table_is_marked(table) && !table->entries.first)
            lull_record_drop(&all->feature, &table->record);
    } else if (!table_is_marked(table) || is_white(entry->object)) {
        drop_entry(all, entry);
        lull_marker.work += DROP_WORK;
    }
    return false;
}

static bool forget_key(struct extension *self, void *event)
{
    granule start = freed_object(event);
    struct weak_tables *all = (struct weak_tables *)self;
    for (struct side_record *record; (record = lull_record_find(&all->feature, NULL, start));) {
        if (record->list == &all->tables)
            lull_record_unindex(&all->feature, record);
        else
            drop_entry(all, record);
    }
    return false;
}

/* During marking and clearing, leaves out the entries whose table or key is white. */
static void list_values(struct extension *self,
                        void (*found)(void *arg, granule table, granule key, word value), void *arg)
{
    const struct weak_tables *all = (const struct weak_tables *)self;
    bool marks_count = lull_cycle.phase == LULL_MARKING || lull_cycle.phase == LULL_CLEARING;
    for (const struct side_record *record = all->tables.first; record; record = record->next) {
        const struct table *table = (const struct table *)record;
        if (!record->object || (marks_count && !table_is_marked(table)))
            continue;
        for (const struct side_record *entry = table->entries.first; entry; entry = entry->next) {
            if (!marks_count || !is_white(entry->object))
                found(arg, record->object, entry->object, ((const struct entry *)entry)->value);
        }
    }
}

static void list_slots(struct extension *self, struct lull_tracer *tracer)
{
    const struct weak_tables *all = (const struct weak_tables *)self;
    for (const struct side_record *record = all->tables.first; record; record = record->next) {
        for (struct side_record *each = ((const struct table *)record)->entries.first; each;
             each = each->next)
            tracer->found(tracer, &((struct entry *)each)->value, ((struct entry *)each)->value);
    }
}

static const struct root_listing values_listing = {.values = list_values, .slots = list_slots};

static const struct feature_model weak_tables_model = {
    .ops = {.name = "weak table values",
            .rank = RANK_EPHEMERONS,
            .listing = &values_listing,
            .on = {[HOOK_CYCLE_BEGINS] = begin_tables,
                   [HOOK_FIXPOINT] = mark_ephemerons,
                   [HOOK_OBJECTS_MARKED] = follow_marked_objects,
                   [HOOK_CLEAR] = clear_tables,
                   [HOOK_FREE] = forget_key,
                   [HOOK_CONDEMNED] = forget_key,
                   [HOOK_FIND_RECORDS] = lull_records_find,
                   [HOOK_OBJECT_MOVED] = follow_key}},
    .muted = 1U << HOOK_OBJECTS_MARKED,
    .size = sizeof(struct weak_tables),
    .most_tree_bits = 16,
};

struct lull_table *lull_table_create(void)
{
    struct weak_tables *all =
        lull_check_thread() == LULL_OK ? lull_feature_start(&weak_tables_model) : NULL;
    struct lull_table *volatile token = all ? lull_alloc_data(1) : NULL;
    if (!token)
        return NULL;
    lull_lock();
    bool made = lull_record_make(&all->feature, &all->tables, granule_of((word)token),
                                 sizeof(struct table));
    if (!made)
        lull_plan_free(token);
    lull_unlock();
    return made ? token : NULL;
}

/* These three need the lock, and report their own failures. */
static struct table *find_table(struct weak_tables *all, const struct lull_table *token)
{
    struct side_record *record =
        all ? lull_record_find(&all->feature, &all->tables, granule_of((word)token)) : NULL;
    return record ? (struct table *)record : fail(LULL_NOT_REGISTERED);
}

static struct entry *find_entry(struct weak_tables *all, const struct lull_table *token,
                                const void *key)
{
    struct table *table = find_table(all, token);
    if (!table || (word)key % GRANULE_BYTES)
        return NULL;
    return (struct entry *)lull_record_find(&all->feature, &table->entries, granule_of((word)key));
}

static struct entry *make_entry(struct weak_tables *all, const struct lull_table *token,
                                const void *key)
{
    ASSERT_LOCKED();
    struct table *table = find_table(all, token);
    granule start;
    if (!table || lull_report(lull_record_subject(key, &start)) != LULL_OK)
        return NULL;
    struct entry *entry =
        (struct entry *)lull_record_make(&all->feature, &table->entries, start, sizeof *entry);
    if (entry && !entry->value)
        table->count++;
    return entry;
}

lull_status lull_table_put(struct lull_table *table, const void *key, const void *value)
{
    const void *volatile live_table = table;
    const void *volatile live_value = value;
    if (!value)
        return lull_report(LULL_BAD_ARGUMENT);
    lull_status status = lull_check_thread();
    if (status != LULL_OK)
        return status;
    lull_lock();
    struct entry *entry = make_entry(lull_feature_find(&weak_tables_model), live_table, key);
    if (entry) {
        entry->value = (word)live_value;
        lull_shade(entry->value); /* the table may have been scanned already */
    }
    lull_unlock();
    return entry ? LULL_OK : reported_error();
}

static void *look_up_value(const struct lull_table *table, const void *key, bool removes)
{
    if (lull_check_release() != LULL_OK)
        return NULL;
    struct weak_tables *all = lull_feature_find(&weak_tables_model);
    const void *volatile live_key = key; /* or it could move before the lock is taken */
    bool took = lock_unless_held();
    struct entry *entry = find_entry(all, table, live_key);
    void *volatile value = entry ? (void *)entry->value : NULL;
    lull_shade((word)value); /* the read barrier of any weak reference */
    if (entry && removes)
        drop_entry(all, &entry->record);
    unlock_if(took);
    return value;
}

void *lull_table_get(const struct lull_table *table, const void *key)
{
    return look_up_value(table, key, false);
}

void *lull_table_remove(struct lull_table *table, const void *key)
{
    return look_up_value(table, key, true);
}

size_t lull_table_count(const struct lull_table *table)
{
    if (lull_check_release() != LULL_OK)
        return 0;
    bool took = lock_unless_held();
    const struct table *found = find_table(lull_feature_find(&weak_tables_model), table);
    size_t count = found ? found->count : 0;
    unlock_if(took);
    return count;
}
