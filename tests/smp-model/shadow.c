/* What each object must hold, and the walk that compares all that is reachable with that. */
#include "model.h"

#define STAMP_TAG ((word)0x5a << (8 * sizeof(word) - 8)) /* no heap lies there */

word new_stamp(struct actor *actor)
{
    struct estate *estate = actor->estate;
    word serial = ++estate->serial * ESTATES + (word)(estate - actor->world->estates);
    return STAMP_TAG | (serial & UINTPTR_MAX >> 8);
}

static word filling(const struct node *node, size_t index)
{
    return node->shape == TRAILING ? 0 : node->stamp ^ index << 12;
}

static bool is_edge(const struct node *node, size_t index)
{
    return index <= (size_t)node->edge_count * node->stride && (index - 1) % node->stride == 0;
}

void fill(const struct node *node, word *object, size_t from)
{
    for (size_t i = from; i < node->words && node->shape != TRAILING; i++) {
        if (!is_edge(node, i))
            object[i] = filling(node, i);
    }
}

word *follow(const struct estate *estate, node_id id, void *pointer)
{
    const struct node *node = &estate->nodes[id];
    REQUIRE(node->movable ? pointer != NULL
                          : pointer == (id ? (char *)address_of(node) + node->bias : NULL),
            "a pointer has changed", pointer);
    if (!id)
        return NULL;
    word *object = (word *)((char *)pointer - node->bias);
    REQUIRE(object[0] == node->stamp, "a reachable object was freed or overwritten", object);
    return object;
}

void check_contents(const struct estate *estate, const struct node *node, const word *object)
{
    unsigned edges = 0;
    for (size_t i = 1; i < node->words; i++) {
        if (edges < node->edge_count && i == 1 + (size_t)edges * node->stride)
            follow(estate, node->edges[edges++], (void *)object[i]);
        else
            REQUIRE(object[i] == filling(node, i), "a reachable object has changed", &object[i]);
    }
}

/* If both ends belong to it, no other object starts inside. */
void check_allocated(const struct node *node, const word *object)
{
    REQUIRE(lull_base(object) == object, "a reachable object is not allocated", object);
    REQUIRE(lull_base(&object[node->words - 1]) == object, "two objects overlap", object);
}

/* What an audit has met. It lies on the stack, which keeps those objects where they are. */
struct survey {
    word *volatile objects[NODES];
    unsigned queued;
};

static void reach(struct actor *actor, struct survey *survey, node_id id, void *pointer)
{
    struct estate *estate = actor->estate;
    struct node *node = &estate->nodes[id];
    word *object = follow(estate, id, pointer);
    if (id && node->reached)
        REQUIRE(object == survey->objects[id], "an object is in two places", object);
    if (!id || node->reached)
        return;
    if (object != address_of(node))
        __atomic_fetch_add(&actor->world->moves, 1, __ATOMIC_RELAXED);
    survey->objects[id] = object;
    node->hidden = ~(word)object;
    node->reached = true;
    estate->queue[survey->queued++] = id;
}

unsigned audit(struct actor *actor)
{
    struct estate *estate = actor->estate;
    struct survey survey;
    survey.queued = 0;
    for (unsigned i = 0; i < ROOTS + HANDS; i++) {
        struct place place = i < ROOTS ? root(actor, i) : hand(actor, i - ROOTS);
        reach(actor, &survey, *place.id, *place.slot);
    }
    estate->long_words = 0;
    for (unsigned i = 0; i < survey.queued; i++) {
        struct node *node = &estate->nodes[estate->queue[i]];
        word *object = survey.objects[estate->queue[i]];
        check_contents(estate, node, object);
        if (!below(actor, 64))
            check_allocated(node, object);
        if (node->is_key)
            check_key(estate, node);
        estate->long_words += node->words >= LONG_WORDS ? node->words : 0;
        for (unsigned k = 0; k < node->edge_count; k++)
            reach(actor, &survey, node->edges[k], *edge(node, object, k).slot);
    }
    for (unsigned i = 0; i < WATCHES; i++) {
        const struct node *node = &estate->nodes[estate->watches[i].node];
        if (node->reached && node->stamp == estate->watches[i].stamp)
            REQUIRE(read_watch(estate, i) == address_of(node),
                    "a weak reference has lost a reachable object", address_of(node));
    }
    for (unsigned i = 0; i < survey.queued; i++)
        survey.objects[estate->queue[i]] = NULL;

    actor->tallies[AUDITS]++;
    actor->tallies[AUDITED] += survey.queued;
    estate->spare_count = 0;
    for (unsigned id = 1; id < NODES; id++) {
        struct node *node = &estate->nodes[id];
        if (!node->reached) {
            node->shape = UNUSED;
            estate->spare[estate->spare_count++] = (node_id)id;
        }
        node->reached = false;
    }
    return estate->spare_count;
}
