/* Weak-keyed tables, with the rule of ephemerons: a value lives while its key and its table do.
 *
 * The object that the user holds is only a token. The table and its entries are notes, on the token
 * and on the keys. Once nothing else is grey, each marked table is gone through once, and from then
 * on the marker tells of every object that it marks, so that a late key wakes its own entries. No
 * entry is looked at more than twice, whatever the order in which a chain of them comes to life. */
#include "../collect/barrier.h"
#include "../object/layout.h"
#include "../object/object.h"
#include "notes.h"
#include <lull/weak.h>

struct table {
    struct note note;
    struct notes entries;
    size_t count;
    struct table *next_awake;
    bool woken; /* in this cycle */
};

struct entry {
    struct note note;
    word value;
};

struct weak_tables {
    struct feature feature;
    struct notes tables;
    struct table *awake;   /* marked, and waiting to be gone through */
    struct table *current; /* being gone through, to settle it or to clear it */
};

static const struct feature_model weak_tables_model;

static struct table *table_of(const struct note *entry)
{
    return (struct table *)((char *)entry->list - offsetof(struct table, entries));
}

/* One that was freed by hand has left the index, and waits for the next clearing. */
static bool table_is_marked(const struct table *table)
{
    return table->note.object && !is_white(table->note.object);
}

/* The finalizers of gc.h revive objects after marking has ended, at one go. The barrier is off by
 * then, and nothing will be settled again. */
static void revive_value(const struct note *entry)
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

static void wake_entry(const struct note *entry)
{
    if (lull_marking)
        lull_shade(((const struct entry *)entry)->value);
    else
        revive_value(entry);
}

static void wake_table(struct weak_tables *all, struct table *table)
{
    if (!lull_marking) {
        for (const struct note *entry = table->entries.first; entry; entry = entry->next)
            revive_value(entry);
    } else if (!table->woken) {
        table->woken = true;
        table->next_awake = all->awake;
        all->awake = table;
    }
}

static void wake_notes_on(struct marker *marker, granule start)
{
    struct weak_tables *all = lull_feature_find(&weak_tables_model);
    struct search search;
    lull_search_begin(&search, &all->feature, start);
    marker->work += SEARCH_WORK;
    for (struct note *note; (note = lull_search_next(&search)); marker->work += STEP_WORK) {
        if (note->list == &all->tables)
            wake_table(all, (struct table *)note);
        else if (table_is_marked(table_of(note)))
            wake_entry(note);
    }
}

static void go_through(struct weak_tables *all, struct table *table)
{
    if ((all->current = table))
        table->entries.cursor = table->entries.first;
}

static void begin_tables(struct extension *self)
{
    struct weak_tables *all = (struct weak_tables *)self;
    all->tables.cursor = all->tables.first;
}

static bool settle_tables(struct extension *self, struct round *round)
{
    (void)round;
    struct weak_tables *all = (struct weak_tables *)self;
    struct note *note;
    if (all->current) {
        if (!(note = notes_next(&all->current->entries)))
            all->current = NULL;
        else if (!is_white(note->object))
            marker_push(&lull_core->marker, ((struct entry *)note)->value);
    } else if (all->awake) {
        go_through(all, all->awake);
        all->awake = all->awake->next_awake;
    } else if ((note = notes_next(&all->tables))) {
        lull_core->marker.on_marked = wake_notes_on;
        if (table_is_marked((struct table *)note))
            wake_table(all, (struct table *)note);
    } else {
        return true;
    }
    return false;
}

static void drop_entry(struct weak_tables *all, struct note *entry)
{
    table_of(entry)->count--;
    lull_note_drop(&all->feature, entry);
}

static bool clear_tables(struct extension *self, struct round *round)
{
    struct weak_tables *all = (struct weak_tables *)self;
    struct table *table = all->current;
    lull_core->marker.on_marked = NULL;
    if (!table) {
        go_through(all, (struct table *)notes_next_to_clear(&all->tables, round));
        return !all->current;
    }

    struct note *entry = notes_next(&table->entries);
    if (!entry) {
        all->current = NULL;
        table->woken = false;
        /* One that is freed by hand partway still has entries, until the next cycle. */
        if (!table_is_marked(table) && !table->entries.first)
            lull_note_drop(&all->feature, &table->note);
    } else if (!table_is_marked(table) || is_white(entry->object)) {
        drop_entry(all, entry);
        lull_core->marker.work += DROP_WORK;
    }
    return false;
}

static void forget_key(struct extension *self, struct bank *bank, granule start)
{
    (void)bank;
    struct weak_tables *all = (struct weak_tables *)self;
    for (struct note *note; (note = lull_note_find(&all->feature, NULL, start));) {
        if (note->list == &all->tables)
            lull_note_unindex(&all->feature, note);
        else
            drop_entry(all, note);
    }
}

/* Leaves out those that marking has left for dead. */
static void list_values(struct extension *self,
                        void (*found)(void *arg, granule table, granule key, word value), void *arg)
{
    const struct weak_tables *all = (const struct weak_tables *)self;
    bool marks_count = lull_core->phase == LULL_MARKING || lull_core->phase == LULL_CLEARING;
    for (const struct note *note = all->tables.first; note; note = note->next) {
        const struct table *table = (const struct table *)note;
        if (!note->object || (marks_count && !table_is_marked(table)))
            continue;
        for (const struct note *entry = table->entries.first; entry; entry = entry->next) {
            if (!marks_count || !is_white(entry->object))
                found(arg, note->object, entry->object, ((const struct entry *)entry)->value);
        }
    }
}

static void list_slots(struct extension *self, struct lull_tracer *tracer)
{
    const struct weak_tables *all = (const struct weak_tables *)self;
    for (const struct note *note = all->tables.first; note; note = note->next) {
        for (struct note *each = ((const struct table *)note)->entries.first; each;
             each = each->next)
            tracer->found(tracer, &((struct entry *)each)->value, ((struct entry *)each)->value);
    }
}

static const struct listing values_listing = {
    .name = "weak table values", .values = list_values, .slots = list_slots};

static const struct feature_model weak_tables_model = {
    .hooks = {.rank = RANK_WEAK,
              .begin = begin_tables,
              .settle = settle_tables,
              .clear = clear_tables,
              .forget = forget_key,
              .listing = &values_listing},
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
    bool made =
        lull_note_make(&all->feature, &all->tables, granule_of((word)token), sizeof(struct table));
    if (!made)
        lull_object_free(token);
    lull_unlock();
    return made ? token : NULL;
}

/* These three need the lock, and report their own failures. */
static struct table *find_table(struct weak_tables *all, const struct lull_table *token)
{
    struct note *note =
        all ? lull_note_find(&all->feature, &all->tables, granule_of((word)token)) : NULL;
    return note ? (struct table *)note : fail(LULL_NOT_REGISTERED);
}

static struct entry *find_entry(struct weak_tables *all, const struct lull_table *token,
                                const void *key)
{
    struct table *table = find_table(all, token);
    if (!table || (word)key % GRANULE_BYTES)
        return NULL;
    return (struct entry *)lull_note_find(&all->feature, &table->entries, granule_of((word)key));
}

static struct entry *make_entry(struct weak_tables *all, const struct lull_table *token,
                                const void *key)
{
    struct table *table = find_table(all, token);
    granule start;
    if (!table || lull_report(lull_note_subject(key, &start)) != LULL_OK)
        return NULL;
    struct entry *entry =
        (struct entry *)lull_note_make(&all->feature, &table->entries, start, sizeof *entry);
    if (entry && !entry->value)
        table->count++;
    return entry;
}

lull_status lull_table_put(struct lull_table *table, const void *key, const void *value)
{
    const void *volatile table_in_sight = table;
    const void *volatile value_in_sight = value;
    if (!value)
        return lull_report(LULL_BAD_ARGUMENT);
    lull_status status = lull_check_addition(lull_core && is_dying((word)key) ? key : value);
    if (status != LULL_OK)
        return status;
    lull_lock();
    struct entry *entry = make_entry(lull_feature_find(&weak_tables_model), table_in_sight, key);
    if (entry) {
        entry->value = (word)value_in_sight;
        lull_shade(entry->value); /* the table may have been gone through already */
    }
    lull_unlock();
    return entry ? LULL_OK : reported_error();
}

static void *look_up_value(const struct lull_table *table, const void *key, bool removes)
{
    if (lull_check_release() != LULL_OK)
        return NULL;
    struct weak_tables *all = lull_feature_find(&weak_tables_model);
    const void *volatile key_in_sight = key; /* or it could move before the lock is taken */
    lull_lock();
    struct entry *entry = find_entry(all, table, key_in_sight);
    void *volatile value = entry ? (void *)entry->value : NULL;
    lull_shade((word)value); /* as for any weak reference */
    if (entry && removes)
        drop_entry(all, &entry->note);
    lull_unlock();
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
    lull_lock();
    const struct table *found = find_table(lull_feature_find(&weak_tables_model), table);
    size_t count = found ? found->count : 0;
    lull_unlock();
    return count;
}
