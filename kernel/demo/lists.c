/* A queue of typed nodes, written with the barrier: each step adds one and drops the oldest. */
#include "../memory.h"
#include "../report.h"
#include "workload.h"

#include <hal/kernel.h>

#define NODE_WORDS 10

struct node {
    struct node *next;
    uint32_t words[NODE_WORDS];
};

struct list {
    struct node *oldest;
    struct node *newest;
    uint32_t added;
    uint32_t dropped;
};

static const struct lull_field node_fields[] = {LULL_REF(struct node, next)};
static const struct lull_type node_type = {LULL_LAYOUT(struct node, node_fields)};

static const struct lull_field list_fields[] = {
    LULL_REF(struct list, oldest),
    LULL_REF(struct list, newest),
};
static const struct lull_type list_type = {LULL_LAYOUT(struct list, list_fields)};

static void add(struct list *list)
{
    struct node *node = must_exist(lull_new(&node_type), "a list node");
    for (uint32_t i = 0; i < NODE_WORDS; i++)
        node->words[i] = stamp(list->added) + i;
    list->added++;
    struct node **end = list->oldest ? &list->newest->next : &list->oldest;
    LULL_STORE(*end, node);
    LULL_STORE(list->newest, node);
}

static void drop(struct list *list)
{
    struct node *node = list->oldest;
    for (uint32_t i = 0; i < NODE_WORDS; i++)
        if (node->words[i] != stamp(list->dropped) + i)
            kernel_panic("list node %p has been overwritten", (void *)node);
    list->dropped++;
    LULL_STORE(list->oldest, node->next);

    /* Otherwise one stale word that points here would keep every later node alive. */
    LULL_STORE(node->next, NULL);
}

static void *begin(size_t live)
{
    struct list *list = must_exist(lull_new(&list_type), "a list");
    for (size_t size = 0; size <= live; size += sizeof(struct node))
        add(list);
    return list;
}

static size_t step(void *list)
{
    add(list);
    drop(list);
    return sizeof(struct node);
}

static void end(void *state)
{
    struct list *list = state;
    while (list->oldest)
        drop(list);
    CHECK(list->dropped == list->added);
}

const struct workload list_workload = {"lists", begin, step, end};
