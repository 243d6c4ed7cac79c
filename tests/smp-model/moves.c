/* Operations that move pointers between hands, roots and objects. */
#include "model.h"
#include <lull/roots.h>

struct place hand(struct actor *actor, unsigned index)
{
    return (struct place){&actor->hands[index], &actor->estate->hand_ids[index], false, true};
}

struct place root(struct actor *actor, unsigned index)
{
    struct estate *estate = actor->estate;
    return (struct place){&estate->roots[index], &estate->root_ids[index], index < ROOTS / 2,
                          false};
}

struct place edge(struct node *node, word *object, unsigned index)
{
    return (struct place){(void **)&object[1 + index * node->stride], &node->edges[index],
                          node->shape != PLAIN, false};
}

struct place any_hand(struct actor *actor)
{
    return hand(actor, below(actor, HANDS));
}

static struct place descend(struct actor *actor, struct place place, unsigned steps)
{
    for (; steps; steps--) {
        struct node *node = &actor->estate->nodes[*place.id];
        word *object = follow(actor->estate, *place.id, *place.slot);
        if (!node->edge_count)
            break;
        place = edge(node, object, below(actor, 2) ? 0 : below(actor, node->edge_count));
    }
    return place;
}

/* A few steps down from a hand or a root, and never a hand itself. */
struct place any_place(struct actor *actor)
{
    struct place place = any_hand(actor);
    if (!actor->estate->nodes[*place.id].edge_count || !below(actor, 2))
        place = root(actor, below(actor, ROOTS));
    return descend(actor, place, 1 + below(actor, 4));
}

void put(struct actor *actor, struct place to, node_id id, void *pointer)
{
    const struct world *world = actor->world;
    actor->estate->nodes[*to.id].holders--;
    actor->estate->nodes[id].holders++;
    *to.id = id;
    bool fields = world->regions || world->promises & LULL_FIELDS_USE_THE_BARRIER;
    bool barrier = (to.guarded && fields) || world->strict ||
                   (actor->in_handler && world->handlers_use_barrier);
    if (barrier && !to.on_stack)
        LULL_STORE(*(void **)to.slot, pointer);
    else if (to.guarded) /* the same instruction, but ThreadSanitizer sees a marker's load of it */
        __atomic_store_n(to.slot, pointer, __ATOMIC_RELAXED);
    else
        *to.slot = pointer;
}

void copy(struct actor *actor, struct place to, struct place from)
{
    void *pointer = *from.slot;
    follow(actor->estate, *from.id, pointer);
    put(actor, to, *from.id, pointer);
}

void walk(struct actor *actor)
{
    struct place from = any_place(actor);
    if (*from.id)
        copy(actor, any_hand(actor), from);
}

/* Mostly into an empty place, or the graph would never grow deep. */
void store(struct actor *actor)
{
    struct place to = any_place(actor);
    if (!*to.id || !below(actor, 16))
        copy(actor, to, any_hand(actor));
}

/* The move that hides an object from a marker: it goes to a hand, and its first child takes its
 * place. */
void snatch(struct actor *actor)
{
    struct place from = any_place(actor);
    struct place to = any_hand(actor);
    struct node *node = &actor->estate->nodes[*from.id];
    word *object = follow(actor->estate, *from.id, *from.slot);
    if (!object)
        return;
    void *volatile holder = (void *)from.slot; /* that hand may be all that keeps it */
    copy(actor, to, from);
    if (node->edge_count)
        copy(actor, from, edge(node, object, 0));
    else
        put(actor, from, 0, NULL);
    (void)holder;
}

static void exchange(struct actor *actor, struct place one, struct place other)
{
    node_id id = *one.id;
    void *pointer = *one.slot;
    copy(actor, one, other);
    put(actor, other, id, pointer);
}

/* Two parts of the graph change places, and no copy stays behind. */
void swap(struct actor *actor)
{
    struct place one = any_place(actor);
    exchange(actor, one, any_place(actor));
}

/* The same with a hand, which makes next to no garbage and so can go on for long. */
void juggle(struct actor *actor)
{
    struct place place = descend(actor, root(actor, below(actor, ROOTS)), below(actor, 4));
    exchange(actor, place, any_hand(actor));
}

void root_again(struct actor *actor)
{
    bool slots = below(actor, 2);
    void **roots = &actor->estate->roots[slots ? 0 : ROOTS / 2];
    void *volatile meanwhile[ROOTS / 2];
    for (unsigned i = 0; i < ROOTS / 2; i++)
        meanwhile[i] = roots[i];
    MUST(lull_remove_roots(roots));
    MUST(slots ? lull_add_root_slots(roots, ROOTS / 2)
               : lull_add_root_range(roots, sizeof meanwhile));
    for (unsigned i = 0; i < ROOTS / 2; i++)
        REQUIRE(meanwhile[i] == roots[i], "a root has changed", &roots[i]);
}
