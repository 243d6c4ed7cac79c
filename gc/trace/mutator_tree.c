/* The mutators, by the address of their stacks: a list to go through, and a treap to search. */
#include "roots.h"

static word priority_of(const struct lull_thread *thread)
{
    word hash = (word)thread * 0x9E3779B1U;
    return (hash ^ hash >> 16) * 0x85EBCA6BU & UINT32_MAX;
}

static bool lies_above(const struct lull_thread *thread, const struct lull_thread *other)
{
    return (word)thread->stack_low > (word)other->stack_low;
}

struct lull_thread *lull_mutator_above(word at)
{
    struct lull_thread *found = NULL;
    for (struct lull_thread *node = lull_roots.tree; node;) {
        bool below = (word)node->stack_high <= at;
        found = below ? found : node;
        node = node->lull_private.children[below];
    }
    return found;
}

/* The link of the list that points to it, or that would. */
static struct lull_thread **list_link_for(const struct lull_thread *thread)
{
    struct lull_thread **link = &lull_roots.mutators;
    for (struct lull_thread *node = lull_roots.tree; node;) {
        bool above = lies_above(thread, node);
        link = above ? &node->lull_private.next : link;
        node = node->lull_private.children[above];
    }
    return link;
}

/* The link of the tree that points to it, or else the first to a node of at most that priority. */
static struct lull_thread **tree_link_for(const struct lull_thread *thread)
{
    struct lull_thread **link = &lull_roots.tree;
    while (*link && *link != thread && priority_of(*link) >= priority_of(thread))
        link = &(*link)->lull_private.children[lies_above(thread, *link)];
    return link;
}

bool lull_mutator_is_attached(const struct lull_thread *thread)
{
    ASSERT_LOCKED();
    return thread && *tree_link_for(thread) == thread;
}

/* It takes the place of a subtree, which is split into its two. */
void lull_mutator_insert(struct lull_thread *thread)
{
    struct lull_thread **link = list_link_for(thread);
    thread->lull_private.next = *link;
    *link = thread;

    link = tree_link_for(thread);
    struct lull_thread **ends[2];
    ends[0] = &thread->lull_private.children[0];
    ends[1] = &thread->lull_private.children[1];
    for (struct lull_thread *node = *link; node;) {
        bool above = lies_above(node, thread);
        *ends[above] = node;
        ends[above] = &node->lull_private.children[!above];
        node = *ends[above];
    }
    *ends[0] = *ends[1] = NULL;
    *link = thread;
}

/* Its two subtrees are zipped into one. */
bool lull_mutator_remove(const struct lull_thread *thread)
{
    if (!lull_mutator_is_attached(thread))
        return false;
    *list_link_for(thread) = thread->lull_private.next;

    struct lull_thread **link = tree_link_for(thread);
    struct lull_thread *rest[2];
    rest[0] = thread->lull_private.children[0];
    rest[1] = thread->lull_private.children[1];
    while (rest[0] && rest[1]) {
        bool above = priority_of(rest[1]) > priority_of(rest[0]);
        *link = rest[above];
        link = &rest[above]->lull_private.children[!above];
        rest[above] = *link;
    }
    *link = rest[!rest[0]];
    return true;
}
