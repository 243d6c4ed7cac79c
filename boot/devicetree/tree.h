/* The flattened form of a device tree (Devicetree Specification, chapter 5).
 *
 * dt_open checks every offset and length once, so the other calls cannot fail or leave the blob.
 * All of it reads single bytes, and so works at any alignment and with the MMU off. */
#ifndef DEVICETREE_TREE_H
#define DEVICETREE_TREE_H

#include "fault.h"
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct dt_bytes {
    const uint8_t *data; /* NULL for a property that is absent */
    uint32_t size;
};

struct dt_tree {
    struct dt_bytes whole;
    struct dt_bytes structure;
    struct dt_bytes strings; /* up to the last terminator */
    struct dt_bytes
        reservations; /* pairs of 64-bit address and size, without the last, empty one */
};

/* The offset of a node in the structure block. */
typedef uint32_t dt_node;
#define DT_NO_NODE UINT32_MAX

/* Reads at most `room` bytes, in linear time. */
enum dt_fault dt_open(struct dt_tree *tree, const void *blob, size_t room);

dt_node dt_root(const struct dt_tree *tree);
dt_node dt_first_child(const struct dt_tree *tree, dt_node parent);
dt_node dt_next_sibling(const struct dt_tree *tree, dt_node node);

/* Both ignore a unit address: "chosen" also names chosen@0. */
bool dt_is_named(const struct dt_tree *tree, dt_node node, const char *name);
dt_node dt_child(const struct dt_tree *tree, dt_node parent, const char *name);

/* DT_NO_NODE has no properties and no children. */
struct dt_bytes dt_property(const struct dt_tree *tree, dt_node node, const char *name);

/* Whether a value is exactly this string. */
bool dt_equals(struct dt_bytes value, const char *text);

/* The big-endian number in one or two 32-bit cells. */
uint64_t dt_number(const uint8_t *data, uint32_t cells);

#endif
