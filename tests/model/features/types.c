/* Random layouts, of every kind of field that lies within its object. */
#include "../model.h"

enum {
    MADE_UP_TYPES = 8,
    MOST_WORDS = 64
};

static struct shape shapes[MADE_UP_TYPES + 2];
static struct lull_type types[MADE_UP_TYPES];
static struct lull_field fields[MADE_UP_TYPES][MOST_WORDS];

const struct shape *pick_shape(void)
{
    return &shapes[choose(LULL_COUNT(shapes))];
}

/* A made-up field is a copy of one of these, with another offset and count. */
struct sample {
    void *pointers[1];
    uintptr_t tagged;
    void *custom[3];
    struct part {
        uintptr_t number;
        void *pointer;
    } parts[1];
};

static bool trace_first_words(const void *holder, size_t *cursor, struct lull_tracer *tracer)
{
    while (*cursor < 3) {
        if (!lull_visit(tracer, ((void *const *)holder)[(*cursor)++]))
            break;
    }
    return *cursor == 3;
}

static const struct lull_field part_fields[] = {LULL_REF(struct part, pointer)};
static const struct lull_type part_type = {LULL_LAYOUT(struct part, part_fields)};
static const struct lull_field pointers = LULL_REFS(struct sample, pointers);
static const struct lull_field tagged = LULL_TAGGED(struct sample, tagged, 3, 0);
static const struct lull_field custom = LULL_CUSTOM(struct sample, custom, trace_first_words);
static const struct lull_field parts = LULL_NESTED_ARRAY(struct sample, parts, &part_type);

struct tail {
    struct part first;
    struct part rest[];
};

static const struct lull_field tail_fields[] = {
    LULL_NESTED(struct tail, first, &part_type),
    LULL_TRAILING(struct tail, rest, &part_type),
};
static struct lull_type tail_type = {LULL_LAYOUT(struct tail, tail_fields)};

/* Makes a field at `word`, and returns the word after it. */
static size_t make_field(struct shape *shape, struct lull_field *field, size_t word, bool fancy)
{
    size_t left = shape->words - word;
    size_t kind = fancy ? choose(4) : 0;
    uint64_t bits = 1;
    size_t words = 1;
    if (kind == 1) {
        *field = tagged;
        shape->tagged |= bits << word;
    } else if (kind == 2 && left >= 2) {
        *field = parts;
        field->count = 1 + choose_scaled(left / 2 - 1);
        words = 2 * field->count;
        bits = 0xAAAAAAAAAAAAAAAAU >> (MOST_WORDS - words);
    } else if (kind == 3 && !word && left >= 3) {
        *field = custom;
        words = 3;
        bits = 7;
    } else {
        *field = pointers;
        field->count = words = 1 + choose_scaled(left - 1);
        bits = UINT64_MAX >> (MOST_WORDS - words);
    }
    field->offset = word * WORD;
    shape->pointers |= bits << word;
    return word + words;
}

static void make_up(struct shape *shape, struct lull_type *type, struct lull_field *table)
{
    *shape =
        (struct shape){.type = type, .words = 1 + choose_scaled(one_in(4) ? MOST_WORDS - 1 : 7)};
    *type = (struct lull_type){.name = "made up", .size = shape->words * WORD, .fields = table};
    type->movable = model.regions && !one_in(4);
    type->strict_finalizers = one_in(2);
    bool fancy = one_in(2);
    for (size_t word = choose(2); word < shape->words; word += choose_scaled(3))
        word = make_field(shape, &table[type->field_count++], word, fancy);
    if (!shape->pointers)
        type->size -= choose(WORD);
}

static void start(void)
{
    for (size_t i = 0; i < MADE_UP_TYPES; i++)
        make_up(&shapes[i], &types[i], fields[i]);
    tail_type.movable = model.regions;
    shapes[MADE_UP_TYPES] = (struct shape){.type = &lull_ref_type, .words = 1, .pointers = 1};
    shapes[MADE_UP_TYPES + 1] =
        (struct shape){.type = &tail_type, .words = 2, .pointers = 2, .trailing = true};
}

FEATURE(.start = start)
