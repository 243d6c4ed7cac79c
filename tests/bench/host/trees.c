/* Short-lived binary trees of many sizes, beside a long-lived one and an array of numbers. */
#include "bench.h"

enum {
    LEAST_DEPTH = 4,
    NODES_PER_DEPTH = 1 << 20, /* in each direction */
    NUMBERS_AT_DEPTH_16 = 500000
};

struct node {
    struct node *left;
    struct node *right;
    uint64_t depth;
};

static size_t nodes_in(unsigned depth)
{
    return ((size_t)2 << depth) - 1;
}

/* The array keeps its share of the live bytes, so that each node bears the same cost of marking. */
static size_t array_length(void)
{
    return (size_t)((uint64_t)NUMBERS_AT_DEPTH_16 << options.depth >> 16);
}

static struct node *new_node(struct node *left, struct node *right, unsigned depth)
{
    struct node *node = must(heap_alloc(sizeof(*node)));
    *node = (struct node){left, right, depth};
    return node;
}

static void grow(struct node *node, unsigned depth)
{
    if (!depth)
        return;
    node->left = new_node(NULL, NULL, depth - 1);
    node->right = new_node(NULL, NULL, depth - 1);
    grow(node->left, depth - 1);
    grow(node->right, depth - 1);
}

static struct node *top_down(unsigned depth)
{
    struct node *root = new_node(NULL, NULL, depth);
    grow(root, depth);
    return root;
}

static struct node *bottom_up(unsigned depth)
{
    if (!depth)
        return new_node(NULL, NULL, 0);
    struct node *left = bottom_up(depth - 1);
    return new_node(left, bottom_up(depth - 1), depth);
}

static bool is_whole(const struct node *node, unsigned depth)
{
    if (!node || node->depth != depth)
        return false;
    if (!depth)
        return !node->left && !node->right;
    return is_whole(node->left, depth - 1) && is_whole(node->right, depth - 1);
}

static void free_tree(struct node *node)
{
    if (node->left) {
        free_tree(node->left);
        free_tree(node->right);
    }
    heap_free(node);
}

/* Not inlined, so that no dead tree lingers in the caller's frame. */
__attribute__((noinline)) static void use_tree(struct node *(*build)(unsigned), unsigned depth,
                                               bool walk)
{
    struct node *tree = build(depth);
    check(walk ? is_whole(tree, depth) : tree->depth == depth, "a short-lived tree is damaged");
    if (!HEAP_COLLECTS)
        free_tree(tree);
}

/* Walks only the last of each kind, so that the time stays the allocator's. */
static size_t use_trees(size_t nodes_per_depth)
{
    size_t nodes = 0;
    for (unsigned depth = LEAST_DEPTH; depth <= options.depth; depth += 2) {
        const size_t count = (nodes_per_depth - 1) / (nodes_in(depth) + 1) + 1;
        for (size_t i = 1; i <= count; i++)
            use_tree(top_down, depth, i == count);
        for (size_t i = 1; i <= count; i++)
            use_tree(bottom_up, depth, i == count);
        nodes += 2 * count * nodes_in(depth);
    }
    return nodes;
}

static void run_on_one_thread(bool leads)
{
    struct node *volatile old_tree = top_down(options.depth);
    double *volatile numbers = must(heap_alloc_data(array_length() * sizeof(double)));
    for (size_t i = 0; i < array_length(); i++)
        numbers[i] = (double)i;
    use_trees(NODES_PER_DEPTH / 16); /* so that the heap's pages are mapped */

    threads_meet();
    if (leads)
        measure_begin();
    size_t nodes = use_trees(scaled(NODES_PER_DEPTH));
    threads_meet();
    if (leads)
        measure_end(nodes * options.threads);

    check(is_whole(old_tree, options.depth), "the long-lived tree is damaged");
    for (size_t i = 0; i < array_length(); i++)
        check(numbers[i] == (double)i, "the array is damaged");
    heap_free(numbers);
}

void run_trees(void)
{
    size_t live =
        2 * nodes_in(options.depth) * sizeof(struct node) + array_length() * sizeof(double);
    open_heap_for(live * options.threads);
    on_each_thread(run_on_one_thread);
}
