/* Fields whose words are no plain pointers: encoded ones, and ambiguous ones. Neither lets what it
 * points to move. */
#include "../model.h"
#include <lull/encoded.h>

enum {
    ENTRIES = 11,
    FIRST_ENTRY = 2, /* as a word of the holder */
    VALID = 1,
    FOREIGN_BIT = 2,
    FLAG_BITS = 3
};

struct table {
    void *next;
    uintptr_t unused;
    uintptr_t entries[ENTRIES];
};

struct variant {
    void *next;
    uintptr_t unused;
    uintptr_t words[ENTRIES];
};

/* Granule numbers, counted from just before the arena. None looks like an address. */
static struct lull_encoding encoding = {.mask = ~(uintptr_t)0 << FLAG_BITS,
                                        .shift = WORD / 4 - 1,
                                        .tag_mask = VALID | FOREIGN_BIT,
                                        .tag = VALID};

static const struct lull_field table_fields[] = {
    LULL_REF(struct table, next),
    LULL_ENCODED(struct table, entries, &encoding),
};
static const struct lull_field variant_fields[] = {
    LULL_REF(struct variant, next),
    LULL_AMBIGUOUS(struct variant, words),
};
static struct lull_type table_type = {LULL_LAYOUT(struct table, table_fields)};
static struct lull_type variant_type = {LULL_LAYOUT(struct variant, variant_fields)};
static const struct shape table_shape = {&table_type, FIRST_ENTRY + ENTRIES, 1, .special = true};
static const struct shape variant_shape = {&variant_type, FIRST_ENTRY + ENTRIES, 1,
                                           .special = true};

static uintptr_t encode(const void *address)
{
    return ((uintptr_t)address - encoding.offset) >> encoding.shift;
}

/* The shadow comes first, as in `store`. */
static void store_entry(struct shadow *holder, size_t word, struct shadow *target)
{
    uintptr_t *slot = (uintptr_t *)holder->address + word;
    char *address =
        target ? target->address + choose(target->size / GRANULE + !target->size) * GRANULE : NULL;
    const uintptr_t flags = choose(2) << (FLAG_BITS - 1);
    const bool encodes = holder->shape == &table_shape;
    const uintptr_t value = !encodes ? (uintptr_t)address
                            : target ? encode(address) | flags | VALID
                                     : flags;
    shadow_link(holder, word, target);
    memcpy(holder->copy + word * WORD, &value, WORD);
    model.stores++;

    if (!encodes) {
        LULL_STORE(*(void **)slot, address);
    } else if (one_in(2)) {
        CHECK_OK(lull_store_encoded(slot, &encoding, address, flags));
    } else {
        *slot = value;
        lull_shade_object(address);
    }
    if (encodes)
        CHECK_EQ(lull_load_encoded(slot, &encoding), address);
}

static bool is_table(const struct shadow *object)
{
    return object && (object->shape == &table_shape || object->shape == &variant_shape);
}

/* They are rare among all objects, so it looks a few times. */
static struct shadow *pick_table(void)
{
    struct shadow *object = NULL;
    for (unsigned tries = 0; tries < 4 && !is_table(object); tries++)
        object = pick_object();
    return is_table(object) ? object : NULL;
}

OPERATION(make_a_table, IN_THREAD, 4)
{
    insert(allocate_special(one_in(3) ? &variant_shape : &table_shape));
}

OPERATION(swap_with_an_entry, IN_THREAD | IN_HANDLER, 40)
{
    struct shadow *holder = pick_table();
    struct place place = pick_place();
    const size_t word = FIRST_ENTRY + choose(ENTRIES);
    if (!holder || !place.holder || is_off_limits(holder->targets[word]))
        return;
    struct shadow *old = holder->targets[word];
    store_entry(holder, word, target_of(place));
    store(place, old);
}

/* A word with another tag keeps nothing alive. */
OPERATION(write_a_foreign_entry, IN_THREAD | IN_HANDLER, 4)
{
    struct shadow *holder = pick_table();
    const struct shadow *decoy = pick_object();
    const size_t word = FIRST_ENTRY + choose(ENTRIES);
    if (holder && decoy && holder->shape == &table_shape && !holder->targets[word])
        store_integer(holder, word, encode(decoy->address) | (one_in(2) ? VALID | FOREIGN_BIT : 0));
}

static void start(void)
{
    encoding.offset = (uintptr_t)arena - GRANULE;
    table_type.movable = variant_type.movable = model.regions;
}

FEATURE(.start = start)
