/* A binary tree in plain C, with no type and no barrier: each step copies the path to one leaf. */
#include "../memory.h"
#include "workload.h"

#include <hal/kernel.h>

struct branch {
    struct branch *children[2];
    uint32_t stamp; /* of its position: 1 for the root, and 2n and 2n + 1 below n */
};

struct tree {
    struct branch *root;
    unsigned depth; /* the root's is 0 */
    uint32_t steps;
};

static struct branch *new_branch(uint32_t position)
{
    struct branch *branch = must_exist(lull_alloc(sizeof(*branch)), "a tree branch");
    branch->stamp = stamp(position);
    return branch;
}

/* Replaces each branch down to a leaf, checking the old ones. Only a growing tree may lack any. */
static void renew_path(struct tree *tree, uint32_t leaf, bool growing)
{
    struct branch **link = &tree->root;
    uint32_t position = 1;
    for (unsigned level = 0; level <= tree->depth; level++) {
        const struct branch *old = *link;
        if (old ? old->stamp != stamp(position) : !growing)
            kernel_panic("tree branch %p has been lost", (const void *)old);
        struct branch *copy = new_branch(position);
        if (old)
            *copy = *old;
        *link = copy;

        const uint32_t side = leaf >> level & 1;
        link = &copy->children[side];
        position = 2 * position + side;
    }
}

static void renew_every_path(struct tree *tree, bool growing)
{
    for (uint32_t leaf = 0; leaf < (uint32_t)1 << tree->depth; leaf++)
        renew_path(tree, leaf, growing);
}

static void *begin(size_t live)
{
    struct tree *tree = must_exist(lull_alloc(sizeof(*tree)), "a tree");
    while (sizeof(struct branch) << (tree->depth + 2) <= live)
        tree->depth++;
    renew_every_path(tree, true);
    return tree;
}

static size_t step(void *state)
{
    struct tree *tree = state;
    renew_path(tree, stamp(tree->steps++), false);
    return (tree->depth + 1) * sizeof(struct branch);
}

static void end(void *tree)
{
    renew_every_path(tree, false);
}

const struct workload tree_workload = {"trees", begin, step, end};
