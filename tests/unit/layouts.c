/* Each kind of field keeps alive what it should and nothing else, at a bounded cost per slice. */
#include "unit.h"
#include <lull/store.h>

#define TYPE(name, ...)                                             \
    static const struct lull_field name##_fields[] = {__VA_ARGS__}; \
    static const struct lull_type name##_type = {LULL_LAYOUT(struct name, name##_fields)}

struct pair {
    void *key;
    uintptr_t number;
};
TYPE(pair, LULL_REF(struct pair, key));

struct shelf {
    uintptr_t number;
    struct pair first;
    struct pair more[3];
};
TYPE(shelf, LULL_NESTED(struct shelf, first, &pair_type),
     LULL_NESTED_ARRAY(struct shelf, more, &pair_type));

struct rack {
    void *label;
    struct shelf shelves[];
};
TYPE(rack, LULL_REF(struct rack, label), LULL_TRAILING(struct rack, shelves, &shelf_type));

struct tuple {
    uintptr_t number;
    void *items[];
};
TYPE(tuple, LULL_TRAILING_REFS(struct tuple, items));

struct string {
    void *next;
    char flag;
    char text[];
};
TYPE(string, LULL_REF(struct string, next), LULL_TRAILING_DATA(struct string, text));

struct vectors {
    void **refs;
    struct pair *pairs;
    uint32_t ref_count;
    uint8_t pair_count;
};
TYPE(vectors, LULL_VECTOR_REFS(struct vectors, refs, ref_count),
     LULL_VECTOR(struct vectors, pairs, pair_count, &pair_type));

struct value {
    uintptr_t bits;
};
TYPE(value, LULL_TAGGED(struct value, bits, 3, 2));

struct ring {
    void **slots;
    size_t count;
};

static enum {
    OBEYS,
    OVERDRAWS,
    ALLOCATES
} manner;
static size_t ring_calls;

static bool trace_ring(const void *holder, size_t *cursor, struct lull_tracer *tracer)
{
    const struct ring *ring = holder;
    ring_calls++;
    if (manner == ALLOCATES) {
        CHECK_FAILS(lull_alloc(1), LULL_IN_CALLBACK);
        CHECK_FAILS(lull_new(&pair_type), LULL_IN_CALLBACK);
        lull_collect();
        CHECK_ERROR(LULL_IN_CALLBACK);
    }
    while (*cursor < ring->count) {
        if (!lull_visit(tracer, ring->slots[(*cursor)++]) && manner != OVERDRAWS)
            return false;
    }
    return true;
}
TYPE(ring, LULL_CUSTOM(struct ring, slots, trace_ring));

static void *leaf(void)
{
    void *object = lull_alloc_data(1);
    CHECK(object);
    return object;
}

static void fill_pair(struct pair *pair)
{
    LULL_STORE(pair->key, leaf());
    pair->number = (uintptr_t)leaf();
}

static void check_pair(const struct pair *pair)
{
    CHECK(is_alive(pair->key));
    CHECK(!is_alive((void *)pair->number));
}

TEST(nested_structs_are_traced_and_their_integers_are_not)
{
    struct shelf *shelves = keep(lull_new_array(&shelf_type, 2));
    fill_pair(&shelves[0].first);
    fill_pair(&shelves[1].more[2]);
    lull_collect();
    check_pair(&shelves[0].first);
    check_pair(&shelves[1].more[2]);
}

TEST(a_long_trailing_array_of_nested_structs_is_traced_in_short_slices)
{
    enum {
        SHELVES = 4000
    };
    sim_start(8 * MIB, NULL);
    struct rack *rack = keep(lull_new_array(&rack_type, SHELVES));
    CHECK_EQ(lull_size(rack), sizeof *rack + SHELVES * sizeof(struct shelf));
    for (size_t i = 0; i < SHELVES; i++) {
        /* Each is traced between two pieces of the rack, and must not disturb its place. */
        LULL_STORE(rack->shelves[i].first.key, lull_new(&shelf_type));
        for (size_t j = 0; j < 3; j++)
            LULL_STORE(rack->shelves[i].more[j].key, leaf());
    }
    CHECK_LE(longest_marking_slice(), 2 * slice_work());
    for (size_t i = 0; i < SHELVES; i++) {
        CHECK(is_alive(rack->shelves[i].first.key));
        for (size_t j = 0; j < 3; j++)
            CHECK(is_alive(rack->shelves[i].more[j].key));
    }
}

TEST(a_trailing_array_has_the_length_asked_for_and_can_be_resized)
{
    CHECK_EQ(lull_size(lull_new(&tuple_type)), sizeof(struct tuple));
    CHECK_FAILS(lull_new_array(&tuple_type, SIZE_MAX / sizeof(void *)), LULL_TOO_LARGE);
    struct tuple *tuple = keep(lull_new_array(&tuple_type, 2));
    LULL_STORE(tuple->items[1], leaf());
    CHECK_FAILS(lull_realloc(tuple, sizeof *tuple + 1), LULL_BAD_SIZE);
    CHECK_FAILS(lull_realloc(tuple, 0), LULL_BAD_SIZE);
    tuple = keep(lull_realloc(tuple, sizeof *tuple + 300 * sizeof(void *)));
    LULL_STORE(tuple->items[299], leaf());
    lull_collect();
    CHECK(is_alive(tuple->items[1]) && is_alive(tuple->items[299]));
}

TEST(trailing_data_is_not_traced)
{
    struct string *string = keep(lull_new_array(&string_type, 3 * sizeof(void *) + 1));
    void *lookalike = leaf();
    LULL_STORE(string->next, leaf());
    memcpy((void **)string + 2, &lookalike, sizeof lookalike);
    lull_collect();
    CHECK(is_alive(string->next) && !is_alive(lookalike));
}

TEST(a_vector_keeps_its_buffer_and_the_elements_within_its_length)
{
    static struct pair outside[2];
    struct vectors *vectors = keep(lull_new(&vectors_type));
    LULL_STORE(vectors->refs, lull_alloc_data(1000 * sizeof(void *)));
    LULL_STORE(vectors->pairs, outside);
    LULL_SET(vectors->ref_count, 1000);
    LULL_SET(vectors->pair_count, 1);
    for (size_t i = 0; i < 1000; i++)
        LULL_STORE(vectors->refs[i], leaf());
    fill_pair(&outside[0]);
    fill_pair(&outside[1]);
    LULL_SET(vectors->ref_count, 999);

    lull_collect();
    CHECK(is_alive(vectors->refs));
    for (size_t i = 0; i < 1000; i++)
        CHECK_EQ(is_alive(vectors->refs[i]), i < 999);
    check_pair(&outside[0]);
    CHECK(!is_alive(outside[1].key));
}

TEST(a_vector_whose_length_outruns_its_buffer_is_not_read_past_it)
{
    struct vectors *vectors = keep(lull_new(&vectors_type));
    void **neighbour = keep(lull_alloc_data(sizeof(void *)));
    LULL_STORE(vectors->refs, lull_alloc_data(sizeof(void *)));
    CHECK_LT(vectors->refs, neighbour);
    *neighbour = leaf();
    LULL_SET(vectors->ref_count, 1 << 24);
    lull_collect();
    CHECK(!is_alive(*neighbour));
}

TEST(a_tagged_word_is_a_reference_only_under_its_tag)
{
    struct value *values = keep(lull_new_array(&value_type, 4));
    for (uintptr_t tag = 0; tag < 4; tag++)
        LULL_STORE_TAGGED(values[tag].bits, (uintptr_t)leaf() | tag);
    lull_collect();
    for (uintptr_t tag = 0; tag < 4; tag++)
        CHECK_EQ(is_alive((void *)(values[tag].bits - tag)), tag == 2);
}

static struct ring *make_ring(size_t count)
{
    static void *slots[5000];
    struct ring *ring = keep(lull_new(&ring_type));
    ring->slots = slots;
    LULL_SET(ring->count, count);
    for (size_t i = 0; i < count; i++)
        LULL_STORE(slots[i], leaf());
    return ring;
}

static void check_ring(const struct ring *ring)
{
    for (size_t i = 0; i < ring->count; i++)
        CHECK(is_alive(ring->slots[i]));
}

TEST(a_callback_is_paused_and_resumed)
{
    const struct ring *ring = make_ring(5000);
    ring_calls = 0;
    CHECK_LE(longest_marking_slice(), 2 * slice_work());
    CHECK_LT(20, ring_calls);
    check_ring(ring);
}

TEST(a_callback_that_will_not_pause_loses_nothing)
{
    manner = OVERDRAWS;
    const struct ring *ring = make_ring(5000);
    lull_collect();
    check_ring(ring);
}

TEST(a_callback_may_not_allocate_or_collect)
{
    const struct ring *ring = make_ring(1);
    CHECK(lull_new(&pair_type));
    manner = ALLOCATES;
    lull_collect();
    CHECK(ring_calls);
    check_ring(ring);
    CHECK(lull_alloc(1));
}

TEST(a_sealed_holder_keeps_what_is_stored_beyond_it)
{
    const struct ring *ring = make_ring(1);
    CHECK_OK(lull_seal());
    LULL_STORE(ring->slots[0], leaf());
    lull_collect();
    check_ring(ring);
}

TEST(the_verifier_names_a_nested_field)
{
    struct rack *rack = keep(lull_new_array(&rack_type, 2));
    struct pair *pair = &rack->shelves[1].more[1];
    LULL_STORE(pair->key, lull_alloc_data(8 * KIB));
    lull_free(pair->key);
    struct lull_fault fault;
    CHECK_REFUSES(lull_verify(&fault), LULL_CORRUPT);
    CHECK_EQ(fault.where, &pair->key);
    CHECK(sim_logged("struct pair, field key"));
    LULL_STORE(pair->key, NULL);
}

struct mistaken {
    struct pair pair;
};
TYPE(mistaken, LULL_NESTED(struct mistaken, pair, &value_type));

struct racks {
    struct tuple *tuples;
    size_t count;
};
TYPE(racks, LULL_VECTOR(struct racks, tuples, count, &tuple_type));

struct tree {
    struct tree *children;
    size_t count;
};
static const struct lull_type tree_type;
TYPE(tree, LULL_VECTOR(struct tree, children, count, &tree_type));

TEST(what_the_compiler_cannot_check_is_refused_by_name)
{
    CHECK_FAILS(lull_new(&mistaken_type), LULL_BAD_LAYOUT);
    CHECK(sim_logged("struct mistaken, pair has the layout of another type"));
    CHECK_FAILS(lull_new(&racks_type), LULL_BAD_LAYOUT);
    CHECK(sim_logged("struct tuple, items is a trailing array"));
    CHECK_FAILS(lull_new(&tree_type), LULL_BAD_LAYOUT);
    CHECK(sim_logged("struct tree, children is nested too deeply"));
}
