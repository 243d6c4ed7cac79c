/* What each object must hold, and the walk that compares all that is reachable with that. */
#include "crowd.h"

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
    REQUIRE(pointer == (id ? (char *)address_of(node) + node->bias : NULL), "a pointer has changed",
            pointer);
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

static unsigned reach(struct estate *estate, node_id id, unsigned queued)
{
    if (id && !estate->nodes[id].reached) {
        estate->nodes[id].reached = true;
        estate->queue[queued++] = id;
    }
    return queued;
}

unsigned audit(struct actor *actor)
{
    struct estate *estate = actor->estate;
    unsigned queued = 0;
    for (unsigned i = 0; i < ROOTS + HANDS; i++) {
        struct place place = i < ROOTS ? root(actor, i) : hand(actor, i - ROOTS);
        follow(estate, *place.id, *place.slot);
        queued = reach(estate, *place.id, queued);
    }
    estate->long_words = 0;
    for (unsigned i = 0; i < queued; i++) {
        const struct node *node = &estate->nodes[estate->queue[i]];
        check_contents(estate, node, address_of(node));
        if (!below(actor, 64))
            check_allocated(node, address_of(node));
        if (node->is_key)
            check_key(estate, node);
        estate->long_words += node->words >= LONG_WORDS ? node->words : 0;
        for (unsigned k = 0; k < node->edge_count; k++)
            queued = reach(estate, node->edges[k], queued);
    }
    for (unsigned i = 0; i < WATCHES; i++) {
        const struct node *node = &estate->nodes[estate->watches[i].node];
        if (node->reached && node->stamp == estate->watches[i].stamp)
            REQUIRE(read_watch(estate, i) == address_of(node),
                    "a weak reference has lost a reachable object", address_of(node));
    }

    actor->tallies[AUDITS]++;
    actor->tallies[AUDITED] += queued;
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
