#include "features.h"

#include <gc.h>
#include <lull/control.h>
#include <lull/foreign.h>
#include <lull/malloc.h>
#include <lull/port.h>
#include <lull/regions.h>
#include <lull/reserve.h>
#include <lull/roots.h>

static const struct lull_field node_fields[] = {LULL_REF(struct node, child)};
static const struct lull_type fixed_type = {LULL_LAYOUT(struct node, node_fields)};
static const struct lull_type movable_type = {LULL_LAYOUT(struct node, node_fields), LULL_MOVABLE};

static struct node *new_node(const struct lull_type *type, size_t value)
{
    struct node *node = lull_new(type);
    CHECK(node);
    LULL_STORE(node->child, lull_new(type));
    CHECK(node->child);
    node->value = node->child->value = value;
    return node;
}

static struct node *rooted[SLOTS];

static void add_slots(void)
{
    CHECK_OK(lull_add_root_slots(rooted, SLOTS));
}

static void hold_in_root(size_t slot, size_t value)
{
    LULL_STORE(rooted[slot], new_node(&movable_type, value));
}

static const struct node *held_in_root(size_t slot)
{
    return rooted[slot];
}

lull_status set_strict(void)
{
    struct lull_config config;
    CHECK_OK(lull_get_config(&config));
    config.strict = true;
    return lull_set_config(&config);
}

static void start_strict(void)
{
    CHECK_OK(set_strict());
}

static struct node *from_handler[SLOTS];
static _Thread_local bool in_handler;

bool lull_port_in_handler(void)
{
    return in_handler;
}

static void start_handlers(void)
{
    CHECK_OK(lull_add_root_slots(from_handler, SLOTS));
    CHECK_OK(lull_reserve_for_handlers(16 << 10));
}

static void hold_from_handler(size_t slot, size_t value)
{
    const uintptr_t saved = lull_port_mask();
    in_handler = true;
    LULL_STORE(from_handler[slot], new_node(&fixed_type, value));
    in_handler = false;
    lull_port_unmask(saved);
}

static const struct node *held_from_handler(size_t slot)
{
    return from_handler[slot];
}

static void start_regions(void)
{
    CHECK_OK(lull_regions_start(NULL));
}

static void regions_were_used(void)
{
    struct lull_region_stats stats;
    CHECK_OK(lull_get_region_stats(&stats));
    CHECK(stats.counters.young_collections);
}

static uintptr_t sealed; /* the complement of its address, so that only being permanent keeps it */

static void start_permanent(void)
{
    struct node **volatile table = lull_new_array(&lull_ref_type, SLOTS);
    CHECK_OK(lull_seal());
    CHECK(lull_is_permanent(table));
    sealed = ~(uintptr_t)table;
}

static void hold_in_permanent(size_t slot, size_t value)
{
    LULL_STORE(((struct node **)~sealed)[slot], new_node(&movable_type, value));
}

static const struct node *held_in_permanent(size_t slot)
{
    return ((struct node **)~sealed)[slot];
}

/* All its objects are its roots. It hides its pointers from every scan but its own. */
static uintptr_t in_engine[SLOTS];
static size_t engine_cycles;

static void engine_begin(void *arg)
{
    (void)arg;
}

static void engine_shade(void *arg, void *object)
{
    (void)arg;
    FAIL("nothing points to %p", object);
}

static bool engine_mark(void *arg, size_t *cursor, struct lull_tracer *tracer)
{
    (void)arg;
    while (*cursor < SLOTS) {
        if (!lull_visit(tracer, (void *)-in_engine[(*cursor)++]))
            return false;
    }
    return true;
}

static void engine_end(void *arg)
{
    (void)arg;
    engine_cycles++;
}

static void start_foreign(void)
{
    static struct lull_foreign_heap heap = {
        .begin = engine_begin, .shade = engine_shade, .mark = engine_mark, .end = engine_end};
    CHECK_OK(lull_add_foreign_heap(&heap));
}

static void hold_in_foreign(size_t slot, size_t value)
{
    struct node *volatile node = new_node(&movable_type, value);
    in_engine[slot] = -(uintptr_t)node;
    CHECK(node->value == value);
}

static const struct node *held_in_foreign(size_t slot)
{
    return (const struct node *)-in_engine[slot];
}

static void foreign_was_used(void)
{
    CHECK(engine_cycles);
}

static struct node **blocks[SLOTS];

void *lull_malloc_slowly(size_t size, const void *caller)
{
    return lull_malloc_for(caller, size, 0);
}

lull_status lull_malloc_start(void)
{
    FAIL("Lull has started already");
}

static void start_malloc(void)
{
    lull_malloc_release(lull_malloc_for(NULL, 1, 0));
}

/* Half of the blocks are freed, and half forgotten. */
static void hold_in_block(size_t slot, size_t value)
{
    struct node **old = blocks[slot];
    blocks[slot] = lull_malloc_for(NULL, 8 + value % 200, 0);
    CHECK(blocks[slot]);
    *blocks[slot] = new_node(&movable_type, value);
    if (slot % 2 && !lull_is_permanent(old))
        lull_malloc_release(old);
}

static const struct node *held_in_block(size_t slot)
{
    return *blocks[slot];
}

static struct node **boehm_objects[SLOTS];
static size_t finalized;

/* These finalizers may follow pointers. */
static void finalize(void *object, void *value)
{
    const struct node *node = *(struct node **)object;
    CHECK(node->value == (size_t)value && node->child->value == (size_t)value);
    finalized++;
}

static void hold_in_boehm(size_t slot, size_t value)
{
    boehm_objects[slot] = GC_MALLOC(sizeof(void *));
    CHECK(boehm_objects[slot]);
    *boehm_objects[slot] = new_node(&movable_type, value);
    if (!slot)
        GC_REGISTER_FINALIZER(boehm_objects[slot], finalize, (void *)value, NULL, NULL);
}

static const struct node *held_in_boehm(size_t slot)
{
    return *boehm_objects[slot];
}

static void boehm_was_used(void)
{
    CHECK(finalized);
}

const struct feature features[FEATURES] = {
    {"typed objects", add_slots, hold_in_root, .held = held_in_root},
    {"strict", .start = start_strict},
    {"handlers", start_handlers, hold_from_handler, .held = held_from_handler},
    {"regions", start_regions, .was_used = regions_were_used},
    {"permanent set", start_permanent, hold_in_permanent, .held = held_in_permanent},
    {"foreign heap", start_foreign, hold_in_foreign, held_in_foreign, .was_used = foreign_was_used},
    {"malloc", start_malloc, hold_in_block, held_in_block, .lacks_barrier = true},
    {"gc.h", GC_init, hold_in_boehm, held_in_boehm, boehm_was_used, .lacks_barrier = true},
};
