/* Operations that make, resize and free objects. */
#include "model.h"
#include <lull/nowait.h>
#include <lull/regions.h>
#include <lull/store.h>

struct fixed {
    word stamp;
    void *edges[3];
    word filling;
};

struct trailing {
    word stamp;
    void *edges[];
};

static const struct lull_field fixed_fields[] = {LULL_REFS(struct fixed, edges)};
static const struct lull_type fixed_types[] = {
    {LULL_LAYOUT(struct fixed, fixed_fields)},
    {LULL_LAYOUT(struct fixed, fixed_fields), LULL_MOVABLE}};
static const struct lull_field trailing_fields[] = {LULL_TRAILING_REFS(struct trailing, edges)};
static const struct lull_type trailing_types[] = {
    {LULL_LAYOUT(struct trailing, trailing_fields)},
    {LULL_LAYOUT(struct trailing, trailing_fields), LULL_MOVABLE}};

/* The same two in memory, but traced by a callback, and a level down. */
static bool trace_edges(const void *holder, size_t *cursor, struct lull_tracer *tracer)
{
    const struct fixed *fixed = holder;
    while (*cursor < LULL_COUNT(fixed->edges)) {
        if (!lull_visit(tracer, __atomic_load_n(&fixed->edges[(*cursor)++], __ATOMIC_ACQUIRE)))
            return false;
    }
    return true;
}

static const struct lull_field custom_fields[] = {LULL_CUSTOM(struct fixed, edges, trace_edges)};
static const struct lull_type custom_type = {LULL_LAYOUT(struct fixed, custom_fields)};
static const struct lull_field nested_fields[] = {
    LULL_TRAILING(struct trailing, edges, &lull_ref_type)};
static const struct lull_type nested_types[] = {
    {LULL_LAYOUT(struct trailing, nested_fields)},
    {LULL_LAYOUT(struct trailing, nested_fields), LULL_MOVABLE}};

static const struct lull_type *type_of(const struct node *node)
{
    if (node->shape == FIXED)
        return node->movable || node->stamp % 4 ? &fixed_types[node->movable] : &custom_type;
    return node->stamp % 2 ? &trailing_types[node->movable] : &nested_types[node->movable];
}

static unsigned any_length(struct actor *actor)
{
    struct estate *estate = actor->estate;
    unsigned choice = below(actor, 256);
    if (choice >= 8 || actor->in_handler)
        return 2 + choice % 12;
    if (choice || estate->long_words > LONG_WORDS_IN_ESTATE)
        return 2 + below(actor, 100);
    unsigned words = LONG_WORDS + below(actor, 1500);
    estate->long_words += words;
    return words;
}

/* The heap is several times what can be live, so a thread always gets a short object from it. */
void excuse_failure(bool cannot_wait, bool is_ordinary)
{
    lull_status why = lull_take_error();
    if (cannot_wait)
        REQUIRE(why == LULL_RESERVE_EMPTY, "an allocation that cannot wait has failed", why);
    else
        REQUIRE(!is_ordinary &&
                    (why == LULL_NO_MEMORY || why == LULL_FRAGMENTED || why == LULL_OVER_QUOTA),
                "an allocation has failed", why);
}

static word *allocate_somewhere(struct actor *actor, const struct node *node)
{
    struct lull_heap *heap = below(actor, 4) ? actor->world->heaps[below(actor, HEAPS)] : NULL;
    size_t alignment = below(actor, 4) ? 0 : (size_t)32 << below(actor, 4);
    size_t size = node->words * sizeof(word);
    word *object = node->shape == DATA    ? lull_heap_alloc_data(heap, size, alignment)
                   : node->shape == PLAIN ? lull_heap_alloc(heap, size, alignment)
                   : node->shape == FIXED
                       ? lull_heap_new(heap, type_of(node), 1, alignment)
                       : lull_heap_new(heap, type_of(node), node->words - 1U, alignment);
    REQUIRE(!alignment || (word)object % alignment == 0, "an object is misaligned", object);
    return object;
}

static word *allocate_without_waiting(struct actor *actor, const struct node *node)
{
    word *object = (node->shape == DATA ? lull_alloc_data_nowait
                                        : lull_alloc_nowait)(node->words * sizeof(word));
    if (!object)
        excuse_failure(true, false);
    actor->tallies[NOWAIT_OBJECTS] += object != NULL;
    return object;
}

static word *allocate(struct actor *actor, const struct node *node)
{
    if (node->shape <= PLAIN && !below(actor, 8))
        return allocate_without_waiting(actor, node);
    size_t size = node->words * sizeof(word);
    bool chooses = !actor->in_handler && !below(actor, 16);
    word *object = chooses                ? allocate_somewhere(actor, node)
                   : node->shape == DATA  ? lull_alloc_data(size)
                   : node->shape == PLAIN ? lull_alloc(size)
                   : node->shape == FIXED ? lull_new(type_of(node))
                                          : lull_new_array(type_of(node), node->words - 1U);
    if (!object)
        excuse_failure(actor->in_handler, !chooses && node->words < LONG_WORDS);
    return object;
}

static void require_zeros(const struct node *node, const word *object, size_t from)
{
    for (size_t i = from; i < node->words && node->shape != DATA; i++)
        REQUIRE(!object[i], "new memory is not zero", &object[i]);
}

static void design(struct actor *actor, struct node *node)
{
    static const uint8_t shapes[8] = {DATA, PLAIN, PLAIN, PLAIN, FIXED, FIXED, FIXED, TRAILING};
    node->shape = shapes[below(actor, 8)];
    bool mobile = actor->world->regions && actor->estate >= actor->world->estates + FIXED_ESTATES;
    if (mobile && node->shape == PLAIN && below(actor, 8)) /* it would pin all that it holds */
        node->shape = TRAILING;
    node->movable = mobile && node->shape >= FIXED && below(actor, 8);
    node->stamp = new_stamp(actor);
    node->holders = 0;
    node->finalizable = node->watched = node->is_key = false;
    for (unsigned i = 0; i < EDGES; i++)
        node->edges[i] = 0;
    if (node->shape == FIXED) {
        node->words = sizeof(struct fixed) / sizeof(word);
        node->edge_count = 3;
        node->stride = 1;
    } else {
        node->words = (uint16_t)any_length(actor);
        node->edge_count = node->shape == DATA ? 0 : node->words > EDGES ? EDGES : 1;
        node->stride = node->edge_count > 1 ? (uint16_t)((node->words - 2) / (EDGES - 1)) : 1;
    }
    node->bias = below(actor, 4) ? 0 : (uint16_t)below(actor, node->words * sizeof(word));
}

/* Drops roots until a quarter of the nodes are spare. A handler has no time for that. */
static bool find_spare_node(struct actor *actor)
{
    if (actor->estate->spare_count || actor->in_handler)
        return actor->estate->spare_count;
    while (audit(actor) < NODES / 4) {
        put(actor, root(actor, below(actor, ROOTS)), 0, NULL);
        put(actor, any_hand(actor), 0, NULL);
    }
    return true;
}

/* The newcomer goes to a hand, or into the graph in front of what was there. */
void make(struct actor *actor)
{
    struct estate *estate = actor->estate;
    if (!find_spare_node(actor))
        return;
    node_id id = estate->spare[--estate->spare_count];
    struct node *node = &estate->nodes[id];
    design(actor, node);
    word *object = allocate(actor, node);
    if (!object) {
        node->shape = UNUSED;
        return;
    }
    node->hidden = ~(word)object;
    require_zeros(node, object, 0);
    object[0] = node->stamp;
    fill(node, object, 1);
    if (node->movable)
        __atomic_fetch_add(&actor->world->movables, 1, __ATOMIC_RELAXED);
    actor->tallies[actor->in_handler ? HANDLER_OBJECTS : OBJECTS]++;

    struct place place = below(actor, 4) ? any_place(actor) : any_hand(actor);
    if (node->edge_count)
        copy(actor, edge(node, object, 0), place);
    else if (*place.id)
        place = any_hand(actor);
    put(actor, place, id, (char *)object + node->bias);
}

/* The object in a place, if nothing else points to it. */
static word *sole_object(struct actor *actor, struct place place)
{
    word *object = follow(actor->estate, *place.id, *place.slot);
    return object && actor->estate->nodes[*place.id].holders == 1 ? object : NULL;
}

/* A free that cannot wait may be put off, and till then the object has its fields and notes. */
void release(struct actor *actor)
{
    struct place place = below(actor, 2) ? any_place(actor) : any_hand(actor);
    struct node *node = &actor->estate->nodes[*place.id];
    word *object = sole_object(actor, place);
    bool nowait = !below(actor, 4);
    bool may_linger = nowait || actor->in_handler;
    if (!object || (may_linger && (node->finalizable || node->watched)))
        return;
    check_contents(actor->estate, node, object);
    if (node->edge_count)
        copy(actor, place, edge(node, object, 0));
    else
        put(actor, place, 0, NULL);
    (nowait ? lull_free_nowait : lull_free)(object);
    MUST(lull_take_error());
    for (unsigned i = 0; i < node->edge_count && !may_linger; i++)
        actor->estate->nodes[node->edges[i]].holders--;
    node->shape = UNUSED;
    actor->tallies[FINALIZERS_OWED] -= node->finalizable;
    actor->tallies[FREES]++;
}

void resize(struct actor *actor)
{
    struct place place = any_hand(actor);
    struct node *node = &actor->estate->nodes[*place.id];
    word *object = sole_object(actor, place);
    if (!object || node->shape == FIXED || node->finalizable || node->watched)
        return;
    unsigned words = any_length(actor);
    if (node->edge_count && words < 2U + (node->edge_count - 1U) * node->stride)
        return;
    *place.slot = NULL;
    word *moved = lull_realloc(object, words * sizeof(word));
    if (moved) {
        size_t kept = node->words;
        node->hidden = ~(word)moved;
        node->words = (uint16_t)words;
        node->bias = 0;
        require_zeros(node, moved, kept);
        fill(node, moved, kept);
        actor->tallies[RESIZES]++;
    } else {
        excuse_failure(false, false);
    }
    *place.slot = (char *)(moved ? moved : object) + node->bias;
    check_contents(actor->estate, node, follow(actor->estate, *place.id, *place.slot));
}

void inspect(struct actor *actor)
{
    struct place place = below(actor, 2) ? any_place(actor) : any_hand(actor);
    const struct node *node = &actor->estate->nodes[*place.id];
    const word *object = follow(actor->estate, *place.id, *place.slot);
    if (object) {
        check_allocated(node, object);
        REQUIRE(lull_size(object) >= node->words * sizeof(word), "an object has shrunk", object);
    }
}

/* Leaves a token on a tray, and takes the one that was there, with no claim on either. */
void trade(struct actor *actor)
{
    enum {
        TOKEN_WORDS = 4
    };
    word *token = lull_alloc_data(TOKEN_WORDS * sizeof(word));
    if (!token) {
        excuse_failure(actor->in_handler, true);
        return;
    }
    word stamp = new_stamp(actor);
    for (size_t i = 0; i < TOKEN_WORDS; i++)
        token[i] = stamp ^ (word)&token[i];
    token = LULL_EXCHANGE(actor->world->trays[below(actor, TRAYS)], token);
    for (size_t i = 1; token && i < TOKEN_WORDS; i++)
        REQUIRE((token[i] ^ (word)&token[i]) == (token[0] ^ (word)token), "a token has changed",
                token);
    if (below(actor, 2))
        lull_free(token);
    MUST(lull_take_error());
}
