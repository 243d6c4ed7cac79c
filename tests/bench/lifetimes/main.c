/* Builds a heap, and measures one collection of it: `lifetimes WORKLOAD COUNT`. */
#include <lull/control.h>
#include <lull/keep.h>
#include <lull/weak.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <valgrind/callgrind.h>

#define POOL_SIZE ((size_t)256 << 20)
#define MORTAL_NODES 100000

struct node {
    struct node *left, *right;
    size_t value;
};

static bool trace_node(const void *holder, size_t *cursor, struct lull_tracer *tracer)
{
    (void)cursor;
    const struct node *node = holder;
    lull_visit(tracer, node->left);
    lull_visit(tracer, node->right);
    return true;
}

static const struct lull_field table_fields[] = {LULL_REF(struct node, left),
                                                 LULL_REF(struct node, right)};
static const struct lull_field callback_fields[] = {LULL_CUSTOM(struct node, left, trace_node)};
static const struct lull_type table_type = {LULL_LAYOUT(struct node, table_fields)};
static const struct lull_type callback_type = {LULL_LAYOUT(struct node, callback_fields)};

static void check(bool holds, const char *what)
{
    if (!holds) {
        printf("%s: %s\n", what, lull_status_name(lull_take_error()));
        exit(1);
    }
}

static struct node *new_node(const struct lull_type *type)
{
    struct node *node = lull_new(type);
    check(node, "allocating");
    return node;
}

static struct node *grow_tree(const struct lull_type *type, size_t count)
{
    if (!count)
        return NULL;
    struct node *node = new_node(type);
    node->value = count;
    LULL_STORE(node->left, grow_tree(type, count / 2));
    LULL_STORE(node->right, grow_tree(type, count - 1 - count / 2));
    return node;
}

static size_t count_tree(const struct node *node)
{
    return lull_base(node) ? 1 + count_tree(node->left) + count_tree(node->right) : 0;
}

/* The first collection takes away whatever the building left behind. */
static void measure_cycle(void)
{
    lull_collect();
    CALLGRIND_START_INSTRUMENTATION;
    lull_collect();
    CALLGRIND_STOP_INSTRUMENTATION;
}

static void run_tree(const struct lull_type *type, size_t count)
{
    struct node *tree = grow_tree(type, count);
    check(!tree || lull_root(tree) == LULL_OK, "rooting");
    measure_cycle();
    check(count_tree(tree) == count, "a node was lost");
}

static void run_table(size_t count)
{
    run_tree(&table_type, count);
}

static void run_callback(size_t count)
{
    run_tree(&callback_type, count);
}

/* The mortal tree hangs from a sealed leaf, so the cycle has to go through the set to find it. */
static void run_permanent(size_t count)
{
    struct node *volatile sealed = grow_tree(&table_type, count);
    check(!count || lull_seal() == LULL_OK, "sealing");
    struct node *volatile mortal = grow_tree(&table_type, MORTAL_NODES);
    struct node *leaf = sealed ? sealed : new_node(&table_type);
    while (leaf->left)
        leaf = leaf->left;
    check(lull_root(leaf) == LULL_OK, "rooting");
    LULL_STORE(leaf->left, mortal);
    mortal = NULL;
    measure_cycle();
    check(count_tree(sealed ? sealed : leaf) == (count ? count : 1) + MORTAL_NODES,
          "a node was lost");
}

/* Each value is the next key. A pass meets the newest entry first, which is the last to come alive,
 * so a collector that went through the table until nothing changed would need a pass for each. */
static void run_ephemerons(size_t count)
{
    struct lull_table *volatile table = lull_table_create();
    struct node *volatile first = new_node(&table_type);
    struct node *key = first;
    for (size_t i = 0; i < count; i++) {
        struct node *value = new_node(&table_type);
        check(lull_table_put(table, key, value) == LULL_OK, "adding an entry");
        key = value;
    }
    measure_cycle();
    size_t length = 0;
    for (key = first; (key = lull_table_get(table, key));)
        length++;
    check(length == count, "an entry was lost");
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(size_t count);
    } workloads[] = {
        {"table", run_table},
        {"callback", run_callback},
        {"permanent", run_permanent},
        {"ephemerons", run_ephemerons},
    };
    for (size_t i = 0; argc == 3 && i < LULL_COUNT(workloads); i++) {
        char *end;
        size_t count = strtoul(argv[2], &end, 10);
        if (!strcmp(argv[1], workloads[i].name) && !*end) {
            const struct lull_config config = {.promises = LULL_FIELDS_USE_THE_BARRIER};
            check(lull_init(malloc(POOL_SIZE), POOL_SIZE, &config) == LULL_OK, "starting");
            workloads[i].run(count);
            printf("objects %zu\n", count);
            return 0;
        }
    }
    puts("usage: lifetimes table|callback|permanent|ephemerons COUNT");
    return 2;
}
