/* Layouts of typed objects.
 *
 *     struct node { struct node *next; struct node *children[4]; int value; };
 *     static const struct lull_field node_fields[] = {
 *         LULL_REF(struct node, next),
 *         LULL_REFS(struct node, children),
 *     };
 *     static const struct lull_type node_type = {LULL_LAYOUT(struct node, node_fields)};
 *
 * A type never changes, and lasts as long as Lull runs. A field may hold NULL, an address anywhere
 * inside an object, or an address outside Lull's memory. The compiler checks each entry against its
 * member; what it cannot see, the type's first allocation refuses with LULL_BAD_LAYOUT.
 *
 * lull_visit never waits for Lull's lock. */
#ifndef LULL_TYPE_H
#define LULL_TYPE_H

#include <lull/status.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* How deep structs may lie within one another, counting the object itself. */
#define LULL_MAX_NESTING 4

struct lull_tracer;

/* Reports the references in `holder` with lull_visit, and returns true after the last. `*cursor` is
 * 0 at first. When lull_visit asks for a pause, return false: the next call gets the cursor back.
 *
 * It runs with the heap threads held off, wherever they were preempted, and the holder may change
 * between calls. So make the cursor an index, not a pointer, and call nothing else in Lull: that
 * fails with LULL_IN_CALLBACK. On several CPUs it runs on many at once, and beside the threads. */
typedef bool lull_trace_fn(const void *holder, size_t *cursor, struct lull_tracer *tracer);

/* Takes one reference, which may be NULL. False means that it is time to pause. */
bool lull_visit(struct lull_tracer *tracer, const void *pointer);

/* Written by the macros below. */
struct lull_field {
    const char *name;
    uint32_t offset;
    unsigned count : 20;                /* pointers or elements side by side, or as the kind says */
    unsigned stride : 12;               /* the low bits of an element's size */
    const struct lull_field_kind *kind; /* NULL: pointers. Only kinds in use are linked. */
    union {
        const void *data;
        const struct lull_type *element;
        lull_trace_fn *trace;
    } detail;
};

/* Written by the macros in <lull/finalize.h>. */
struct lull_ending {
    void (*run)(void *object);
    lull_status (*enrol)(void *object, void (*run)(void *object));
};

struct lull_type {
    const char *name;
    size_t size;
    const struct lull_field *fields;
    size_t field_count;
    struct lull_ending prefinalizer;
    struct lull_ending finalizer;
    bool movable;           /* see <lull/regions.h> */
    bool strict_finalizers; /* see <lull/finalize.h> */
};

/* One pointer; lull_new_array(&lull_ref_type, n) is a guarded array of n. */
extern const struct lull_type lull_ref_type;

/* The first members of a struct lull_type; the second form is for a struct with no references. */
#define LULL_LAYOUT(type, table) \
    .name = #type, .size = sizeof(type), .fields = (table), .field_count = LULL_COUNT(table)
#define LULL_LEAF(type) .name = #type, .size = sizeof(type)

/* The same, with a table that Lull's plugin for clang derives from the declaration: every data
 * pointer is a reference. Without the plugin the program does not link. See docs/checks.md. */
#define LULL_DERIVED(type) \
    .name = #type, .size = sizeof(type), .fields = LULL_DERIVED_TABLE, .field_count = 1

/* Marks for that plugin, which mean nothing without it. They go in a field's declaration, or in a
 * typedef that it uses.
 *   LULL_TRACED      It is a reference, so no layout may leave it out, nor may it lie unscanned.
 *                    On an integer or bytes: they may hold one.
 *   LULL_UNTRACED    It need keep nothing alive, and a derived layout leaves it out.
 *   LULL_UNCHECKED   The checks leave it alone. Also for a variable, a function or a struct. */
#define LULL_TRACED LULL_MARK("lull_traced")
#define LULL_UNTRACED LULL_MARK("lull_untraced")
#define LULL_UNCHECKED LULL_MARK("lull_unchecked")

/* A pointer, and a fixed array of pointers. */
#define LULL_REF(type, member) \
    LULL_FIELD(type, member, 1 + LULL_POINTER(LULL_MEMBER(type, member)), 0, NULL, NULL)
#define LULL_REFS(type, member)                                                                 \
    LULL_FIELD(type, member,                                                                    \
               LULL_LENGTH(type, member) + LULL_POINTER(LULL_MEMBER(type, member)[0]), 0, NULL, \
               NULL)

/* A struct that has the layout `element`, and a fixed array of them. */
#define LULL_NESTED(type, member, element) \
    LULL_SPAN(type, member, 1, LULL_MEMBER(type, member), &lull_nested_kind, element)
#define LULL_NESTED_ARRAY(type, member, element)                                     \
    LULL_SPAN(type, member, LULL_LENGTH(type, member), LULL_MEMBER(type, member)[0], \
              &lull_nested_kind, element)

/* A flexible array of pointers, of structs, or of data; it comes last in the table. For such a
 * type, the `count` of lull_new_array is this array's length. */
#define LULL_TRAILING_REFS(type, member)                                                          \
    LULL_SPAN(type, member, LULL_POINTER(LULL_MEMBER(type, member)[0]) + LULL_LAST(type, member), \
              LULL_MEMBER(type, member)[0], &lull_trailing_kind, NULL)
#define LULL_TRAILING(type, member, element)                                       \
    LULL_SPAN(type, member, LULL_LAST(type, member), LULL_MEMBER(type, member)[0], \
              &lull_trailing_kind, element)
#define LULL_TRAILING_DATA(type, member)                                                          \
    LULL_ENTRY(#member, offsetof(type, member),                                                   \
               LULL_LAST(type, member) + LULL_REQUIRE(sizeof LULL_MEMBER(type, member)[0] < 4096, \
                                                      "an element is too large"),                 \
               sizeof LULL_MEMBER(type, member)[0], &lull_trailing_data_kind, NULL)

/* `member` points to `length` pointers or structs, in a data object or outside the heap. Their
 * references belong to the holder, so a buffer is never handed to another. Under
 * LULL_FIELDS_USE_THE_BARRIER, grow it by lull_copy into a new buffer, and raise the length with
 * LULL_SET before you store into the new places. */
#define LULL_VECTOR_REFS(type, member, length)                                             \
    LULL_SPAN(type, member,                                                                \
              LULL_WHERE(type, member, length) + LULL_POINTER(*LULL_MEMBER(type, member)), \
              *LULL_MEMBER(type, member), &lull_vector_kind, NULL)
#define LULL_VECTOR(type, member, length, element)                                        \
    LULL_SPAN(type, member, LULL_WHERE(type, member, length), *LULL_MEMBER(type, member), \
              &lull_vector_kind, element)

/* A uintptr_t that is a reference when `(member & mask) == tag`. Tags lie in the bits that
 * alignment leaves free, so that a tagged word on a stack still points into its object. */
#define LULL_TAGGED(type, member, mask, tag)                                                    \
    LULL_FIELD(type, member,                                                                    \
               (mask) +                                                                         \
                   LULL_REQUIRE(sizeof LULL_MEMBER(type, member) == sizeof(void *),             \
                                "a tagged member is as wide as a pointer") +                    \
                   LULL_REQUIRE((mask) < 2 * sizeof(void *) && !((tag) & ~(mask)),              \
                                "tags lie within the mask, and the mask within the alignment"), \
               tag, &lull_tagged_kind, NULL)

/* A union, or bytes, in which any word may be a pointer or not. What one points to never moves. */
#define LULL_AMBIGUOUS(type, member)                                                         \
    LULL_FIELD(type, member,                                                                 \
               sizeof LULL_MEMBER(type, member) / sizeof(void *) +                           \
                   LULL_REQUIRE(sizeof LULL_MEMBER(type, member) / sizeof(void *) < 1 << 20, \
                                "this member is too long"),                                  \
               0, &lull_ambiguous_kind, NULL)

/* <lull/encoded.h> has a field for page-table entries and physical addresses. */

/* A union or container that `function` traces. Its `holder` is the whole `type`. */
#define LULL_CUSTOM(type, member, function) \
    LULL_ENTRY(#member, offsetof(type, member), 0, 0, &lull_custom_kind, .trace = (function))

/* The rest serves the macros above. */

extern const struct lull_field_kind lull_nested_kind, lull_trailing_kind, lull_trailing_data_kind,
    lull_vector_kind, lull_tagged_kind, lull_ambiguous_kind, lull_custom_kind;

/* Nothing defines it: the plugin puts a table in its place. */
#define LULL_DERIVED_TABLE lull_derived_layouts_need_clang_with_lull_plugin
extern const struct lull_field LULL_DERIVED_TABLE[];

/* Unlike `annotate`, this attribute changes no code. */
#if defined __clang__ && __has_attribute(swift_attr)
#define LULL_MARK(text) __attribute__((swift_attr(text)))
#else
#define LULL_MARK(text)
#endif

#define LULL_MEMBER(type, member) (((type *)0)->member)
#define LULL_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Each check is 0, or does not compile. */
#ifdef __cplusplus
#define LULL_REQUIRE(condition, message) (0 * sizeof(char[(condition) ? 1 : -1]))
#define LULL_DECAYS(value) (!__is_same(__typeof__(value), __typeof__(&(value)[0])))
#define LULL_IS_POINTER(value) \
    (__builtin_classify_type(value) == 5 && sizeof(value) == sizeof(void *))
#else
#define LULL_REQUIRE(condition, message)     \
    (0 * sizeof(struct {                     \
         _Static_assert(condition, message); \
         char unused;                        \
     }))
#define LULL_DECAYS(value) \
    (!__builtin_types_compatible_p(__typeof__(value), __typeof__(1 ? (value) : 0)))
#define LULL_IS_POINTER(value) (__builtin_classify_type(value) == 5 && !LULL_DECAYS(value))
#endif

#define LULL_POINTER(value) LULL_REQUIRE(LULL_IS_POINTER(value), "this member is not a pointer")
#define LULL_LENGTH(type, member)                                                          \
    (LULL_COUNT(LULL_MEMBER(type, member)) +                                               \
     LULL_REQUIRE(LULL_DECAYS(LULL_MEMBER(type, member)), "this member is not an array") + \
     LULL_REQUIRE(LULL_COUNT(LULL_MEMBER(type, member)) < 1 << 20, "this array is too long"))
#define LULL_LAST(type, member)                                             \
    LULL_REQUIRE(offsetof(type, member) + __alignof__(type) > sizeof(type), \
                 "this member is not a flexible array")

/* Where a vector's length lies, and how wide it is. */
#define LULL_WHERE(type, member, length)                                                \
    (offsetof(type, length) * 16 + sizeof LULL_MEMBER(type, length) +                   \
     LULL_POINTER(LULL_MEMBER(type, member)) +                                          \
     LULL_REQUIRE(__builtin_classify_type(LULL_MEMBER(type, length)) == 1 &&            \
                      sizeof LULL_MEMBER(type, length) <= sizeof(size_t) &&             \
                      offsetof(type, length) % sizeof LULL_MEMBER(type, length) == 0 && \
                      offsetof(type, length) < 1 << 16,                                 \
                  "a length is an aligned integer no wider than size_t, in the first 64 KiB"))

#define LULL_SPAN(type, member, count, first, kind, layout) \
    LULL_FIELD(type, member, count, sizeof(first) % 4096, kind, .element = (layout))
#define LULL_FIELD(type, member, count, stride, kind, detail)                                      \
    LULL_ENTRY(#member,                                                                            \
               offsetof(type, member) + LULL_REQUIRE(offsetof(type, member) % sizeof(void *) == 0, \
                                                     "this member is misaligned"),                 \
               count, stride, kind, detail)
/* clang-format off */
#define LULL_ENTRY(name, offset, count, stride, kind, detail) \
    {name, offset, count, stride, kind, {detail}}
/* clang-format on */

#ifdef __cplusplus
}
#endif
#endif
