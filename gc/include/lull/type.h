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
 * inside an object, or an address outside Lull's memory. */
#ifndef LULL_TYPE_H
#define LULL_TYPE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct lull_field {
    const char *name;
    uint32_t offset;
    uint32_t count; /* pointers side by side */
};

struct lull_type {
    const char *name;
    size_t size;
    const struct lull_field *fields;
    size_t field_count;
};

/* One pointer; lull_new_array(&lull_ref_type, n) is a guarded array of n. */
extern const struct lull_type lull_ref_type;

#define LULL_MEMBER(type, member) (((type *)0)->member)
#define LULL_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* A pointer, and a fixed array of pointers. */
#define LULL_REF(type, member)             \
    {                                      \
#member, offsetof(type, member), 1 \
    }
#define LULL_REFS(type, member)                                                             \
    {                                                                                       \
#member, offsetof(type, member), sizeof(LULL_MEMBER(type, member)) / sizeof(void *) \
    }

/* The first members of a struct lull_type. */
#define LULL_LAYOUT(type, table) \
    .name = #type, .size = sizeof(type), .fields = (table), .field_count = LULL_COUNT(table)

#ifdef __cplusplus
}
#endif
#endif
