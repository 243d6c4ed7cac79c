/* Derived layouts in C keep exactly what their declarations say. */
#include "words.h"
#include <lull/finalize.h>
#include <lull/regions.h>

#define NEW(type, name)                                               \
    static const struct lull_type name##_type = {LULL_DERIVED(type)}; \
    __typeof__(type) *(name) = hold(lull_new(&name##_type), sizeof(type))

#define NEW_WITH_TAIL(type, name, count)                                 \
    static const struct lull_type name##_type = {LULL_DERIVED(type)};    \
    __typeof__(type) *(name) = hold(lull_new_array(&name##_type, count), \
                                    offsetof(type, tail) + (count) * sizeof(name)->tail[0])

struct pair {
    uintptr_t key;
    void *value;
};

typedef LULL_TRACED uintptr_t tagged;

static void pointers_are_traced_and_nothing_else(void)
{
    struct scalars {
        char letter;
        struct opaque *pointer;
        uintptr_t number;
        void (*function)(void);
        unsigned bits : 3;
        const volatile char *const qualified;
        _Atomic(void *) atomic;
        LULL_UNTRACED void *device;
        LULL_TRACED uintptr_t cookie;
        tagged values[2];
        LULL_WEAK_PTR(struct pair) weak;
        double real;
        void *grid[2][3];
        char text[4 * WORD];
        _Alignas(void *) char storage[2 * WORD];
    };
    NEW(struct scalars, it);
    EXPECT(STRONG, it->pointer);
    EXPECT(STRONG, it->qualified);
    EXPECT(STRONG, it->atomic);
    EXPECT(STRONG, it->cookie);
    EXPECT(STRONG, it->values);
    EXPECT(WEAK, it->weak);
    EXPECT(STRONG, it->grid);
    EXPECT(STRONG, it->storage);
    check_words();
}

static void a_struct_without_pointers_keeps_nothing(void)
{
    struct numbers {
        uintptr_t words[3];
    };
    NEW(struct numbers, it);
    CHECK(it && it_type.field_count == 0);
    check_words();
}

static void structs_and_their_arrays_nest(void)
{
    struct nest {
        struct pair one, few[2], many[40];
        struct {
            int number;
            void *anonymous;
        };
        LULL_WEAK_PTR(void) cache[12];
        LULL_UNTRACED struct pair borrowed;
    };
    NEW(struct nest, it);
    EXPECT(STRONG, it->one.value);
    for (size_t i = 0; i < LULL_COUNT(it->few); i++)
        EXPECT(STRONG, it->few[i].value);
    for (size_t i = 0; i < LULL_COUNT(it->many); i++)
        EXPECT(STRONG, it->many[i].value);
    EXPECT(STRONG, it->anonymous);
    EXPECT(WEAK, it->cache);
    check_words();
    CHECK_LE(it_type.field_count, 6);
}

#define LEVEL(name, inner)  \
    struct name {           \
        uintptr_t gap;      \
        struct inner of[2]; \
    }
LEVEL(first, pair);
LEVEL(second, first);
LEVEL(third, second);
LEVEL(fourth, third);
LEVEL(fifth, fourth);

static void they_nest_deeper_than_tables_can(void)
{
    NEW(struct fifth, it);
    for (unsigned i = 0; i < 32; i++)
        EXPECT(STRONG, it->of[i & 1].of[i >> 1 & 1].of[i >> 2 & 1].of[i >> 3 & 1].of[i >> 4].value);
    check_words();
}

union value {
    uintptr_t numbers[3];
    struct pair pair;
    void *pointer;
};

static void a_union_keeps_what_any_member_could(void)
{
    struct unions {
        union value one, many[20];
        union {
            void *any;
            char *text;
        } precise;
        union {
            LULL_WEAK_PTR(void) any;
            LULL_WEAK_PTR(char) text;
        } weak;
        union {
            uintptr_t number;
            float real;
        } data;
    };
    NEW(struct unions, it);
    expect(STRONG, &it->one, 2 * WORD);
    for (size_t i = 0; i < LULL_COUNT(it->many); i++)
        expect(STRONG, &it->many[i], 2 * WORD);
    EXPECT(STRONG, it->precise);
    EXPECT(WEAK, it->weak);
    check_words();
}

static void a_long_union_is_traced_in_pieces(void)
{
    union overlay {
        void *pointers[MOST_WORDS - 1];
        uintptr_t numbers[MOST_WORDS];
    };
    NEW(union overlay, it);
    EXPECT(STRONG, it->pointers);
    check_words();
}

static void a_flexible_array_of_pointers(void)
{
    struct refs {
        uintptr_t length;
        void *tail[];
    };
    NEW_WITH_TAIL(struct refs, it, 9);
    expect(STRONG, it->tail, 9 * WORD);
    check_words();
}

static void a_flexible_array_of_structs(void)
{
    struct mixed {
        struct pair pair;
        LULL_WEAK_PTR(void) weak;
        union value value;
    };
    struct table {
        void *head;
        char label[0];
        uintptr_t length;
        struct mixed tail[0];
    };
    NEW_WITH_TAIL(struct table, it, 5);
    EXPECT(STRONG, it->head);
    for (struct mixed *each = it->tail; each < it->tail + 5; each++) {
        EXPECT(STRONG, each->pair.value);
        EXPECT(WEAK, each->weak);
        expect(STRONG, &each->value, 2 * WORD);
    }
    check_words();
}

static void a_flexible_array_of_data(void)
{
    struct text {
        uint16_t length;
        char tail[];
    };
    NEW_WITH_TAIL(struct text, it, 100);
    CHECK(lull_size(it) >= 102 && lull_size(it) < 150);
    check_words();
}

static const struct lull_type pair_type = {LULL_DERIVED(struct pair), LULL_MOVABLE};

static void it_serves_arrays_and_hand_written_tables(void)
{
    struct pair *pairs = hold(lull_new_array(&pair_type, 3), 3 * sizeof *pairs);
    for (size_t i = 0; i < 3; i++)
        EXPECT(STRONG, pairs[i].value);
    check_words();

    struct outer {
        void *unlisted;
        struct pair pair;
        union value value;
    };
    static const struct lull_field fields[] = {LULL_NESTED(struct outer, pair, &pair_type),
                                               LULL_AMBIGUOUS(struct outer, value)};
    static const struct lull_type type = {LULL_LAYOUT(struct outer, fields)};
    struct outer *it = hold(lull_new(&type), sizeof *it);
    EXPECT(STRONG, it->pair.value);
    EXPECT(STRONG, it->value);
    check_words();
}

struct moving {
    union value value;
    struct pair *precise;
};

static NOINLINE void point_at_movable_objects(struct moving *it)
{
    LULL_STORE(it->value.pointer, lull_new(&pair_type));
    LULL_STORE(it->precise, lull_new(&pair_type));
    it->precise->key = 7;
    hidden[0] = ~it->value.numbers[0];
    hidden[1] = ~(uintptr_t)it->precise;
    lull_new(&pair_type);
}

/* It may be an integer, which must neither change nor trouble the verifier. */
static void a_word_of_a_union_is_never_updated(void)
{
    start_lull();
    CHECK_OK(lull_regions_start(NULL));
    NEW(struct moving, it);
    point_at_movable_objects(it);
    scrub_stack();
    CHECK_OK(lull_collect_young());
    CHECK(it->value.numbers[0] == ~hidden[0] && lull_base(it->value.pointer));
    CHECK(it->precise->key == 7);

    start_lull();
    it = hold(lull_new(&it_type), sizeof *it);
    char *freed = lull_alloc(4000);
    lull_free(freed);
    it->value.numbers[0] = (uintptr_t)freed + 2001;
    CHECK_OK(lull_verify(NULL));
    lull_collect();
    CHECK_OK(lull_verify(NULL));
}

static size_t finalized;

static void count_one(void *object)
{
    finalized += ((struct pair *)object)->key;
}

static NOINLINE void make_garbage(void)
{
    static const struct lull_type type = {LULL_DERIVED(struct pair), LULL_FINALIZER(count_one),
                                          LULL_STRICT_FINALIZERS};
    for (size_t i = 0; i < 10; i++)
        ((struct pair *)lull_new(&type))->key = 1;
}

static void it_goes_with_a_finalizer(void)
{
    make_garbage();
    scrub_stack();
    lull_collect();
    lull_run_finalizers(NULL, SIZE_MAX);
    CHECK_LE(8, finalized);
}

int main(void)
{
    start_lull();
    RUN(pointers_are_traced_and_nothing_else);
    RUN(a_struct_without_pointers_keeps_nothing);
    RUN(structs_and_their_arrays_nest);
    RUN(they_nest_deeper_than_tables_can);
    RUN(a_union_keeps_what_any_member_could);
    RUN(a_long_union_is_traced_in_pieces);
    RUN(a_flexible_array_of_pointers);
    RUN(a_flexible_array_of_structs);
    RUN(a_flexible_array_of_data);
    RUN(it_serves_arrays_and_hand_written_tables);
    RUN(it_goes_with_a_finalizer);
    RUN(a_word_of_a_union_is_never_updated);
    return finish_tests();
}
