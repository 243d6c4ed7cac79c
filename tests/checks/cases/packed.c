/* Pointers in packed structs. */
#include <lull/keep.h>

#define PACKED __attribute__((packed))

struct node {
    int value;
};
const struct lull_type node_type = {LULL_LEAF(struct node)};

struct PACKED marked {
    char tag;
    LULL_TRACED void *pointer; // expected-error {{'pointer' is a pointer hidden in the packed}}
};

struct PACKED to_collected {
    char tag;
    struct node *node; // expected-error {{hidden}}
};

#pragma pack(push, 2)
struct by_pragma {
    short tag;
    void *given; // expected-error {{hidden}}
};
#pragma pack(pop)

struct one_field {
    char tag;
    PACKED struct node *node; // expected-error {{hidden}}
};

struct PACKED anywhere {     /* a variable of it need not be aligned */
    LULL_TRACED void *first; // expected-error {{hidden}}
};

struct inner {
    struct node *node; // expected-error {{'inner.node' is a pointer hidden}}
};
struct PACKED outer {
    char tag;
    struct inner inner;
};

struct PACKED in_object {
    char tag;
    void *any; // expected-error {{hidden}}
};

struct PACKED derived {
    void *first; // expected-error {{no layout can be derived}}
    char odd;
};
const struct lull_type derived_type = {LULL_DERIVED(struct derived)};

struct PACKED doubtful {
    char tag;
    void *any;
};

static void give(struct by_pragma *to, void *pointer)
{
    to->given = pointer;
}

struct in_object *fill(struct by_pragma *packed, struct doubtful *doubtful, void *unknown)
{
    give(packed, lull_alloc(8));
    doubtful->any = unknown; // expected-warning {{keeps nothing alive}}
    return lull_alloc(sizeof(struct in_object));
}

/* All that follows is correct. */

struct PACKED table_pointer {
    short limit;
    const void *base;
};

struct PACKED descriptor {
    char flags;
    void *pinned;
    LULL_UNTRACED struct node *borrowed;
    void (*done)(void);
};

struct __attribute__((packed, aligned(sizeof(void *)))) aligned {
    LULL_TRACED struct node *node;
    char tag;
    int number;
};
const struct lull_type aligned_type = {LULL_DERIVED(struct aligned)};

void load(const struct table_pointer *);

static void load_table(const void *table)
{
    struct table_pointer pointer = {8, table};
    load(&pointer);
}

void start(struct descriptor *descriptor)
{
    static long table[4];
    load_table(table);
    void *buffer = lull_alloc_data(64);
    lull_pin(buffer);
    descriptor->pinned = buffer;
}
