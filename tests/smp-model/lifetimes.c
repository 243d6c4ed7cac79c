/* Operations on finalizers, weak references and weak tables. */
#include "model.h"
#include <lull/finalize.h>

enum {
    FINALIZED = 0xdead
};

static const struct lull_field watcher_fields[] = {LULL_WEAK(struct watcher, even),
                                                   LULL_WEAK(struct watcher, odd)};
const struct lull_type watcher_type = {LULL_LAYOUT(struct watcher, watcher_fields)};

/* If the object is reachable, the next to follow a pointer to it misses its stamp. */
static void finalize(void *object)
{
    word *stamp = object;
    REQUIRE(*stamp != FINALIZED, "a finalizer has run twice", object);
    *stamp = FINALIZED;
}

void add_finalizer(struct actor *actor)
{
    struct place place = any_hand(actor);
    struct node *node = &actor->estate->nodes[*place.id];
    word *object = follow(actor->estate, *place.id, *place.slot);
    if (!object || actor->world->bare || node->finalizable || node->words >= LONG_WORDS)
        return;
    MUST(lull_set_finalizer(object, finalize));
    node->finalizable = true;
    actor->tallies[FINALIZERS_OWED]++;
}

void run_finalizers(struct actor *actor)
{
    for (unsigned i = 0; i <= HEAPS; i++) {
        struct lull_heap *heap = i < HEAPS ? actor->world->heaps[i] : NULL;
        if (lull_finalizers_due(heap))
            actor->tallies[FINALIZERS_RUN] += lull_run_finalizers(heap, SIZE_MAX);
    }
    MUST(lull_take_error());
}

void *read_watch(const struct estate *estate, unsigned index)
{
    if (!estate->watcher)
        return NULL;
    if (index >= 2)
        return lull_weak_get(estate->watches[index].handle);
    return index ? LULL_WEAK_GET(estate->watcher->odd) : LULL_WEAK_GET(estate->watcher->even);
}

void watch(struct actor *actor)
{
    struct estate *estate = actor->estate;
    struct place place = any_hand(actor);
    struct node *node = &estate->nodes[*place.id];
    word *object = follow(estate, *place.id, *place.slot);
    unsigned index = below(actor, actor->in_handler ? 2 : WATCHES);
    struct watch *watch = &estate->watches[index];
    if (!object || actor->world->bare)
        return;
    if (index >= 2) {
        lull_weak_release(watch->handle);
        watch->handle = lull_weak_create(object);
        REQUIRE(watch->handle, "a weak handle was refused", lull_take_error());
    } else if (index) {
        LULL_WEAK_SET(estate->watcher->odd, object);
    } else {
        LULL_WEAK_SET(estate->watcher->even, object);
    }
    node->holders += index < 2; /* a field's target must not be freed by hand */
    node->watched = true;
    watch->node = *place.id;
    watch->stamp = node->stamp;
}

/* What a weak reference gives is reachable again, with all that it leads to. */
void look(struct actor *actor)
{
    struct estate *estate = actor->estate;
    unsigned index = below(actor, WATCHES);
    struct watch *watch = &estate->watches[index];
    const struct node *node = &estate->nodes[watch->node];
    word *object = read_watch(estate, index);
    bool known = node->shape != UNUSED && node->stamp == watch->stamp;
    if (object) {
        REQUIRE(object[0] == watch->stamp, "a weak reference leads to freed memory", object);
        if (known)
            put(actor, any_hand(actor), watch->node, (char *)object + node->bias);
    } else if (watch->stamp && !known) {
        actor->tallies[WEAK_CLEARED]++;
        watch->stamp = 0;
    }
}

/* The value points to its key, and nothing but the table points to the value. */
void enter_key(struct actor *actor)
{
    struct place place = any_hand(actor);
    struct node *node = &actor->estate->nodes[*place.id];
    word *key = follow(actor->estate, *place.id, *place.slot);
    if (!key || actor->world->bare)
        return;
    word *value = lull_alloc(2 * sizeof(word));
    REQUIRE(value, "an allocation has failed", lull_take_error());
    value[0] = ~node->stamp;
    LULL_STORE(((word **)value)[1], key);
    MUST(lull_table_put(actor->estate->table, key, value));
    node->is_key = node->watched = true;
    node->holders++;
}

void check_key(const struct estate *estate, const struct node *node)
{
    const word *value = lull_table_get(estate->table, address_of(node));
    REQUIRE(value && lull_base(value) == value && value[0] == ~node->stamp &&
                value[1] == (word)address_of(node),
            "a weak table has lost the value of a reachable key", value);
}
