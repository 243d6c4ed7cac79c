/* Weak-keyed tables. A value is reachable if both its table and its key are. */
#include "../model.h"
#include <lull/roots.h>
#include <lull/weak.h>

enum {
    TABLES = 3,
    ENTRIES = 32
};

static struct shadow *tables[TABLES];
static struct entry {
    struct shadow *table; /* NULL: not in use */
    struct shadow *key;
    struct shadow *value;
} entries[ENTRIES];

/* The program's way to its tables and keys, which it may drop; NULL if it uses none. */
static void *known_memory[TABLES + ENTRIES];
static struct shadow *known;

static struct lull_table *token(const struct shadow *table)
{
    return (struct lull_table *)table->address;
}

static void create_table(size_t number)
{
    inhibit();
    void *table = lull_table_create();
    if (table) {
        tables[number] = shadow_add(memset(table, 0, lull_size(table)), lull_size(table), DATA);
        tables[number]->noted = true;
        store((struct place){known, number}, tables[number]);
    } else {
        check_failure(SIZE_MAX, SIZE_MAX);
    }
    allow();
}

static void clear_entry(struct entry *entry)
{
    if (entry->table)
        entry->value->holders--;
    entry->table = NULL;
}

static struct entry *find_entry(const struct shadow *table, const struct shadow *key)
{
    for (struct entry *entry = entries; entry < entries + ENTRIES; entry++) {
        if (entry->table == table && (!table || entry->key == key))
            return entry;
    }
    return NULL;
}

static void put(struct shadow *table, struct shadow *key, struct shadow *value)
{
    lull_status status;
    INTERRUPTIBLY(status = lull_table_put(token(table), key->address, value->address));
    if (status != LULL_OK) {
        check_refusal(status);
        return;
    }
    struct entry *entry = find_entry(table, key);
    entry = entry ? entry : find_entry(NULL, NULL);
    clear_entry(entry);
    *entry = (struct entry){table, key, value};
    key->noted = true;
    value->holders++;
    if (one_in(2))
        store((struct place){known, TABLES + (size_t)(entry - entries)}, key);
}

/* The key is often another entry's value, which makes chains that come to life in any order. */
static struct shadow *pick_key(const struct shadow *table)
{
    const struct entry *entry = &entries[choose(ENTRIES)];
    if (entry->table != table || entry->key != known->targets[TABLES + (entry - entries)])
        return pick_object();
    CHECK_EQ(lull_table_get(token(table), entry->key->address), entry->value->address);
    return one_in(2) ? entry->key : entry->value;
}

OPERATION(put_in_a_table, IN_THREAD, 20)
{
    size_t number = choose(TABLES);
    if (known && !tables[number])
        create_table(number);
    if (!known || !tables[number] || known->targets[number] != tables[number])
        return;
    struct shadow *key = pick_key(tables[number]);
    struct place source = pick_place();
    struct shadow *value = target_of(source);
    if (!key || !value || !find_entry(NULL, NULL))
        return;
    hold(tables[number]);
    hold(key);
    hold(value);
    store(source, NULL);
    put(tables[number], key, value);
    let_go();
}

OPERATION(get_from_a_table, IN_THREAD, 20)
{
    size_t number = choose(TABLES);
    struct shadow *table =
        known && known->targets[number] == tables[number] ? tables[number] : NULL;
    const struct shadow *key = table ? pick_key(table) : NULL;
    if (!key)
        return;
    struct entry *entry = find_entry(table, key);
    bool removes = one_in(4);
    void *value = removes ? lull_table_remove(token(table), key->address)
                          : lull_table_get(token(table), key->address);
    CHECK_EQ(value, entry ? entry->value->address : NULL);
    if (entry)
        store(pick_place(), entry->value);
    if (entry && removes)
        clear_entry(entry);
}

/* It moves to where any operation may drop, hide or free it. */
OPERATION(let_a_table_or_key_go, IN_THREAD, 10)
{
    if (known) {
        struct place place = {known, choose(TABLES + ENTRIES)};
        if (one_in(2) && target_of(place))
            store(pick_place(), target_of(place));
        store(place, NULL);
    }
}

static void reach_values(void)
{
    for (const struct entry *entry = entries; known && entry < entries + ENTRIES; entry++) {
        if (entry->table && is_reached(entry->table) && is_reached(entry->key))
            reach(entry->value);
    }
}

static void bury(struct shadow *noted)
{
    for (struct entry *entry = entries; entry < entries + ENTRIES; entry++) {
        if (entry->table == noted || entry->key == noted)
            clear_entry(entry);
    }
    for (size_t i = 0; i < TABLES; i++) {
        if (tables[i] == noted)
            tables[i] = NULL;
    }
}

static void resized(struct shadow *noted, struct shadow *copy)
{
    for (struct entry *entry = entries; entry < entries + ENTRIES; entry++) {
        entry->table = entry->table == noted ? copy : entry->table;
        entry->key = entry->key == noted ? copy : entry->key;
    }
    for (size_t i = 0; i < TABLES; i++)
        tables[i] = tables[i] == noted ? copy : tables[i];
}

static void start(void)
{
    known = NULL;
    memset(known_memory, 0, sizeof known_memory);
    if (!model.bare && one_in(3)) {
        CHECK_OK(lull_add_root_range(known_memory, sizeof known_memory));
        known = shadow_add(known_memory, sizeof known_memory, ROOT_RANGE);
    }
}

static void finish(void)
{
    if (known) {
        CHECK_OK(lull_remove_roots(known_memory));
        shadow_forget(known);
    }
}

FEATURE(.start = start, .reach = reach_values, .bury = bury, .resized = resized, .finish = finish)
