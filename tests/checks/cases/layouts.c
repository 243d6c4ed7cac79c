/* Marked fields that a table leaves out, or that lie unscanned. */
#include <lull/heap.h>
#include <lull/roots.h>
#include <lull/weak.h>
#include <stdlib.h>

#define TYPE(name, type, ...)                                       \
    static const struct lull_field name##_fields[] = {__VA_ARGS__}; \
    const struct lull_type name = {LULL_LAYOUT(type, name##_fields)}

typedef LULL_TRACED struct node *node_ref;
struct node {
    LULL_TRACED struct node *next;
    const char *unmarked;
};
struct pair {
    node_ref both[2];
};
struct child {
    LULL_WEAK_PTR(struct node) parent;
};
struct nest {
    struct node one, many[3];
};
struct tail {
    long length;
    node_ref items[];
};
struct word {
    LULL_TRACED uintptr_t value;
};

const struct lull_type no_table = {LULL_LEAF(struct node)}; // expected-error {{leaves out 'next'}}
const struct lull_type no_weak = {LULL_LEAF(struct child)}; // expected-error {{out 'parent'}}
const struct lull_type no_word = {LULL_LEAF(struct word)};  // expected-error {{out 'value'}}

TYPE(wrong, struct node, LULL_REF(struct node, unmarked));       // expected-error {{'next'}}
TYPE(half, struct pair, LULL_REF(struct pair, both[0]));         // expected-error {{'both'}}
TYPE(data, struct tail, LULL_TRAILING_DATA(struct tail, items)); // expected-error {{'items'}}

TYPE(node_type, struct node, LULL_REF(struct node, next));
// expected-error@+1 {{'many.next'}}
TYPE(part, struct nest, LULL_NESTED(struct nest, one, &node_type));

/* Correct tables. */
extern const struct lull_type elsewhere;
bool trace_pair(const void *holder, size_t *cursor, struct lull_tracer *tracer);
TYPE(pair_type, struct pair, LULL_REFS(struct pair, both));
TYPE(custom_type, struct pair, LULL_CUSTOM(struct pair, both, trace_pair));
TYPE(child_type, struct child, LULL_WEAK(struct child, parent));
TYPE(tail_type, struct tail, LULL_TRAILING_REFS(struct tail, items));
TYPE(tagged_type, struct word, LULL_TAGGED(struct word, value, 1, 0));
TYPE(ambiguous_type, struct word, LULL_AMBIGUOUS(struct word, value));
TYPE(nest_type, struct nest, LULL_REF(struct nest, one.next),
     LULL_NESTED_ARRAY(struct nest, many, &elsewhere));
LULL_UNCHECKED const struct lull_type excused = {LULL_LEAF(struct node)};

/* What no table can say. */
struct overlay {
    union {
        LULL_WEAK_PTR(void) weak; // expected-error {{is weak, and shares a union}}
        long number;
    };
};
const struct lull_type overlay_type = {LULL_DERIVED(struct overlay)};

struct envelope {
    long length;
    _Alignas(void *) char payload[]; // expected-error {{flexible array of bytes}}
};
const struct lull_type envelope_type = {LULL_DERIVED(struct envelope)};

struct two_views {
    long length;
    void *pointers[0]; // expected-error {{overlaps another member}}
    char bytes[0];
};
const struct lull_type two_views_type = {LULL_DERIVED(struct two_views)};

struct frame {
    long length;
    LULL_UNTRACED _Alignas(16) char payload[];
};
const struct lull_type frame_type = {LULL_DERIVED(struct frame)};

struct node *node;
struct nest *nest;
struct child *child;

void unscanned(void)
{
    node = malloc(sizeof *node);              // expected-error {{Lull does not scan}}
    node = lull_alloc_data(4 * sizeof *node); // expected-error {{'struct node'}}
    nest = (struct nest *)calloc(2, 100);     // expected-error {{'struct nest'}}
    child = lull_alloc_pages(1, 0, NULL);     // expected-error {{'struct child'}}
}

struct item {
    node_ref node;
};
struct list {
    struct item *items;
    size_t length;
};
TYPE(list_type, struct list, LULL_VECTOR(struct list, items, length, &elsewhere));

void scanned(struct list *list)
{
    node = lull_alloc(sizeof *node);
    node = lull_alloc_uncollectable(sizeof *node);
    list->items = lull_alloc_data(sizeof *list->items);
    struct node **pointers = malloc(8);
    free(pointers);
    LULL_UNCHECKED struct node *template = malloc(sizeof *template);
    free(template);
}

void made_a_root(void)
{
    node = malloc(sizeof *node);
    lull_add_root_range(node, sizeof *node);
}
