#include "tree.h"

#define MAGIC 0xd00dfeedU
enum {
    VERSION = 17,
    CELL = 4,
    RESERVATION_SIZE = 16
};

/* Byte offsets in the header. */
enum {
    HEADER_MAGIC = 0,
    HEADER_TOTAL_SIZE = 4,
    HEADER_STRUCTURE = 8,
    HEADER_STRINGS = 12,
    HEADER_RESERVATIONS = 16,
    HEADER_VERSION = 20,
    HEADER_OLDEST_VERSION = 24,
    HEADER_STRINGS_SIZE = 32,
    HEADER_STRUCTURE_SIZE = 36,
    HEADER_SIZE = 40
};

enum {
    BEGIN_NODE = 1,
    END_NODE = 2,
    PROPERTY = 3,
    NOP = 4,
    END = 9
};

struct token {
    uint32_t kind;
    uint32_t next; /* the offset of the token after it */
    const char *name;
    struct dt_bytes value;
};

static uint32_t cell_at(const uint8_t *data)
{
    return (uint32_t)data[0] << 24 | (uint32_t)data[1] << 16 | (uint32_t)data[2] << 8 | data[3];
}

uint64_t dt_number(const uint8_t *data, uint32_t cells)
{
    return cells == 1 ? cell_at(data) : (uint64_t)cell_at(data) << 32 | cell_at(data + CELL);
}

/* Whether `text` is `name`, followed by nothing or by `separator` and anything. */
static bool has_name(const char *text, const char *name, char separator)
{
    for (; *name != '\0'; text++, name++)
        if (*text != *name)
            return false;
    return *text == '\0' || *text == separator;
}

bool dt_equals(struct dt_bytes value, const char *text)
{
    for (uint32_t i = 0; i < value.size && value.data[i] == (uint8_t)text[i]; i++)
        if (text[i] == '\0')
            return i + 1 == value.size;
    return false;
}

/* Tokens. The structure block is a whole number of cells, so padding never leaves it. */

static uint32_t padded(uint32_t offset)
{
    return (offset + CELL - 1) & ~(uint32_t)(CELL - 1);
}

static enum dt_fault read_node_name(const struct dt_tree *tree, struct token *token)
{
    uint32_t end = token->next;
    while (end < tree->structure.size && tree->structure.data[end] != '\0')
        end++;
    if (end == tree->structure.size)
        return DT_BAD_NODE_NAME;
    token->name = (const char *)tree->structure.data + token->next;
    token->next = padded(end + 1);
    return DT_OK;
}

static enum dt_fault read_property(const struct dt_tree *tree, struct token *token)
{
    const uint8_t *fields = tree->structure.data + token->next;
    uint32_t left = tree->structure.size - token->next;
    if (left < 2 * CELL || cell_at(fields) > left - 2 * CELL)
        return DT_BAD_PROPERTY_SIZE;
    uint32_t name = cell_at(fields + CELL);
    if (name >= tree->strings.size)
        return DT_BAD_PROPERTY_NAME;
    token->name = (const char *)tree->strings.data + name;
    token->value.data = fields + CELL + CELL;
    token->value.size = cell_at(fields);
    token->next = padded(token->next + 2 * CELL + token->value.size);
    return DT_OK;
}

static enum dt_fault read_token(const struct dt_tree *tree, uint32_t offset, struct token *token)
{
    *token = (struct token){.kind = END, .name = ""};
    if (offset >= tree->structure.size)
        return DT_UNENDED_STRUCTURE;
    token->kind = cell_at(tree->structure.data + offset);
    token->next = offset + CELL;
    switch (token->kind) {
    case BEGIN_NODE:
        return read_node_name(tree, token);
    case PROPERTY:
        return read_property(tree, token);
    case END_NODE:
    case NOP:
    case END:
        return DT_OK;
    default:
        return DT_BAD_TOKEN;
    }
}

/* Checking */

static enum dt_fault open_header(struct dt_tree *tree, const uint8_t *blob, size_t room)
{
    if (blob == NULL || room < HEADER_SIZE)
        return DT_MISSING;
    if (cell_at(blob + HEADER_MAGIC) != MAGIC)
        return DT_BAD_MAGIC;
    if (cell_at(blob + HEADER_VERSION) < VERSION || cell_at(blob + HEADER_OLDEST_VERSION) > VERSION)
        return DT_BAD_VERSION;
    tree->whole.data = blob;
    tree->whole.size = cell_at(blob + HEADER_TOTAL_SIZE);
    return tree->whole.size < HEADER_SIZE || tree->whole.size > room ? DT_BAD_TOTAL_SIZE : DT_OK;
}

static bool find_block(struct dt_bytes whole, uint32_t offset, uint32_t size,
                       struct dt_bytes *block)
{
    if (offset < HEADER_SIZE || offset > whole.size || size > whole.size - offset)
        return false;
    block->data = whole.data + offset;
    block->size = size;
    return true;
}

static bool overlap(struct dt_bytes a, struct dt_bytes b)
{
    return a.size > 0 && b.size > 0 && a.data < b.data + b.size && b.data < a.data + a.size;
}

static enum dt_fault open_blocks(struct dt_tree *tree)
{
    const uint8_t *header = tree->whole.data;
    uint32_t offset = cell_at(header + HEADER_STRUCTURE);
    uint32_t size = cell_at(header + HEADER_STRUCTURE_SIZE);
    if ((offset | size) % CELL != 0 || !find_block(tree->whole, offset, size, &tree->structure))
        return DT_BAD_STRUCTURE_BLOCK;

    offset = cell_at(header + HEADER_STRINGS);
    if (!find_block(tree->whole, offset, cell_at(header + HEADER_STRINGS_SIZE), &tree->strings))
        return DT_BAD_STRINGS_BLOCK;
    if (overlap(tree->structure, tree->strings))
        return DT_BLOCKS_OVERLAP;

    /* Then any name that starts in the block also ends in it. */
    while (tree->strings.size > 0 && tree->strings.data[tree->strings.size - 1] != '\0')
        tree->strings.size--;
    return DT_OK;
}

static bool overlaps_a_block(const struct dt_tree *tree, struct dt_bytes bytes)
{
    return overlap(bytes, tree->structure) || overlap(bytes, tree->strings);
}

/* The header gives this block no size: an entry of zeroes ends it. */
static enum dt_fault open_reservations(struct dt_tree *tree)
{
    uint32_t offset = cell_at(tree->whole.data + HEADER_RESERVATIONS);
    struct dt_bytes entry;
    if (offset % 8 != 0 || !find_block(tree->whole, offset, RESERVATION_SIZE, &entry))
        return DT_BAD_RESERVATION_BLOCK;
    if (overlaps_a_block(tree, entry))
        return DT_BLOCKS_OVERLAP;

    tree->reservations = (struct dt_bytes){entry.data, 0};
    while (dt_number(entry.data, 2) != 0 || dt_number(entry.data + 8, 2) != 0) {
        tree->reservations.size += RESERVATION_SIZE;
        offset += RESERVATION_SIZE;
        if (!find_block(tree->whole, offset, RESERVATION_SIZE, &entry) ||
            overlaps_a_block(tree, entry))
            return DT_UNENDED_RESERVATIONS;
    }
    return DT_OK;
}

/* Whether a token may follow one of kind `previous`, which is NOP at the start. */
static enum dt_fault check_order(uint32_t previous, uint32_t kind, uint32_t depth)
{
    bool root_is_closed = depth == 0 && previous == END_NODE;
    if (kind == PROPERTY)
        return previous == BEGIN_NODE || previous == PROPERTY ? DT_OK : DT_MISPLACED_PROPERTY;
    if (root_is_closed != (kind == END) || (kind == END_NODE && depth == 0))
        return DT_BAD_NESTING;
    return DT_OK;
}

static enum dt_fault check_structure(const struct dt_tree *tree)
{
    uint32_t depth = 0;
    struct token token = {.next = 0};
    for (uint32_t previous = NOP; previous != END;) {
        enum dt_fault fault = read_token(tree, token.next, &token);
        if (fault != DT_OK)
            return fault;
        if (token.kind == NOP)
            continue;
        fault = check_order(previous, token.kind, depth);
        if (fault != DT_OK)
            return fault;
        depth += token.kind == BEGIN_NODE;
        depth -= token.kind == END_NODE;
        previous = token.kind;
    }
    return DT_OK;
}

enum dt_fault dt_open(struct dt_tree *tree, const void *blob, size_t room)
{
    enum dt_fault fault = open_header(tree, blob, room);
    if (fault == DT_OK)
        fault = open_blocks(tree);
    if (fault == DT_OK)
        fault = open_reservations(tree);
    if (fault == DT_OK)
        fault = check_structure(tree);
    return fault;
}

/* Walking a tree that has passed. Past the structure block, every token is END. */

static struct token token_at(const struct dt_tree *tree, uint32_t offset)
{
    struct token token;
    (void)read_token(tree, offset, &token);
    return token;
}

/* The node that begins next, unless its parent ends first. */
static dt_node node_from(const struct dt_tree *tree, uint32_t offset)
{
    struct token token = token_at(tree, offset);
    while (token.kind == PROPERTY || token.kind == NOP) {
        offset = token.next;
        token = token_at(tree, offset);
    }
    return token.kind == BEGIN_NODE ? offset : DT_NO_NODE;
}

dt_node dt_root(const struct dt_tree *tree)
{
    return node_from(tree, 0);
}

dt_node dt_first_child(const struct dt_tree *tree, dt_node parent)
{
    return parent == DT_NO_NODE ? DT_NO_NODE : node_from(tree, token_at(tree, parent).next);
}

dt_node dt_next_sibling(const struct dt_tree *tree, dt_node node)
{
    uint32_t offset = token_at(tree, node).next;
    for (uint32_t depth = 1; depth > 0;) {
        struct token token = token_at(tree, offset);
        depth += token.kind == BEGIN_NODE;
        depth -= token.kind == END_NODE;
        offset = token.next;
    }
    return node_from(tree, offset);
}

bool dt_is_named(const struct dt_tree *tree, dt_node node, const char *name)
{
    return has_name(token_at(tree, node).name, name, '@');
}

dt_node dt_child(const struct dt_tree *tree, dt_node parent, const char *name)
{
    dt_node node = dt_first_child(tree, parent);
    while (node != DT_NO_NODE && !dt_is_named(tree, node, name))
        node = dt_next_sibling(tree, node);
    return node;
}

struct dt_bytes dt_property(const struct dt_tree *tree, dt_node node, const char *name)
{
    struct token token = token_at(tree, node);
    while (token.kind != END && token.kind != END_NODE) {
        token = token_at(tree, token.next);
        if (token.kind == BEGIN_NODE)
            break;
        if (token.kind == PROPERTY && has_name(token.name, name, '\0'))
            return token.value;
    }
    return (struct dt_bytes){NULL, 0};
}
