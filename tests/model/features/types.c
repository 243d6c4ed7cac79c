/* Random layouts. */
#include "../model.h"

enum {
    MADE_UP_TYPES = 8,
    MOST_WORDS = 64
};

static struct shape shapes[MADE_UP_TYPES + 1] = {[MADE_UP_TYPES] = {&lull_ref_type, 1, 1}};
static struct lull_type types[MADE_UP_TYPES];
static struct lull_field fields[MADE_UP_TYPES][MOST_WORDS];

const struct shape *pick_shape(void)
{
    return &shapes[choose(LULL_COUNT(shapes))];
}

static void make_up(struct shape *shape, struct lull_type *type, struct lull_field *table)
{
    *shape = (struct shape){type, 1 + choose_scaled(one_in(4) ? MOST_WORDS - 1 : 7), 0};
    *type = (struct lull_type){.name = "made up", .size = shape->words * WORD, .fields = table};
    for (size_t word = choose(2); word < shape->words; word += choose_scaled(3)) {
        size_t count = 1 + choose_scaled(shape->words - word - 1);
        table[type->field_count++] =
            (struct lull_field){.name = "field", .offset = word * WORD, .count = count};
        for (; count; count--)
            shape->pointers |= (uint64_t)1 << word++;
    }
    if (!shape->pointers)
        type->size -= choose(WORD);
}

static void start(void)
{
    for (size_t i = 0; i < MADE_UP_TYPES; i++)
        make_up(&shapes[i], &types[i], fields[i]);
}

FEATURE(.start = start)
