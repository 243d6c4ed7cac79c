/* A foreign heap with no lock of its own: each thread changes its share with interrupts masked. */
#include "rig.h"
#include <lull/foreign.h>
#include <lull/port.h>

enum {
    SHARE = 32
};

struct thing {
    bool used;
    bool marked;
    size_t number;
};

static struct engine {
    struct thing things[WORKERS][SHARE];
    struct thing *in_hand[WORKERS]; /* its roots */
    size_t swept;
} engine;

static void begin(void *arg)
{
    (void)arg;
    for (size_t i = 0; i < (size_t)WORKERS * SHARE; i++)
        engine.things[i / SHARE][i % SHARE].marked = false;
}

static void shade(void *arg, void *object)
{
    (void)arg;
    ((struct thing *)object)->marked = true;
}

static bool mark(void *arg, size_t *cursor, struct lull_tracer *tracer)
{
    (void)cursor;
    (void)tracer;
    for (size_t i = 0; i < WORKERS; i++) {
        if (engine.in_hand[i])
            shade(arg, engine.in_hand[i]);
    }
    return true;
}

static void end(void *arg)
{
    (void)arg;
    for (size_t i = 0; i < (size_t)WORKERS * SHARE; i++) {
        struct thing *thing = &engine.things[i / SHARE][i % SHARE];
        engine.swept += thing->used && !thing->marked;
        thing->used &= thing->marked;
    }
}

static struct lull_foreign_heap heap = {.begin = begin, .shade = shade, .mark = mark, .end = end};

struct wrapper {
    struct thing *thing;
    size_t number;
};

static const struct lull_field wrapper_fields[] = {LULL_FOREIGN(struct wrapper, thing, &heap)};
static const struct lull_type wrapper_type = {LULL_LAYOUT(struct wrapper, wrapper_fields)};

static struct thing *new_thing(unsigned worker, size_t number)
{
    uintptr_t saved = lull_port_mask();
    struct thing *thing = NULL;
    for (size_t i = 0; i < SHARE; i++)
        thing = engine.things[worker][i].used ? thing : &engine.things[worker][i];
    if ((engine.in_hand[worker] = thing))
        *thing = (struct thing){.used = true, .number = number};
    lull_port_unmask(saved);
    return thing;
}

static void wrap_things(unsigned worker, size_t count)
{
    static struct wrapper *wrappers[WORKERS][SHARE / 4];
    struct wrapper **slot = &wrappers[worker][count % (SHARE / 4)];
    uintptr_t saved = lull_port_mask();
    CHECK(!*slot || ((*slot)->thing->used && (*slot)->thing->number == (*slot)->number));
    lull_port_unmask(saved);

    struct thing *thing = new_thing(worker, count);
    if (!thing)
        return;
    struct wrapper *wrapper = lull_new(&wrapper_type);
    CHECK(wrapper);
    wrapper->number = count;
    CHECK_OK(LULL_STORE_FOREIGN(&heap, wrapper->thing, thing));
    LULL_STORE(*slot, wrapper);
}

TEST(a_foreign_heap_is_called_while_no_thread_runs)
{
    CHECK_OK(lull_add_foreign_heap(&heap));
    crew_run(wrap_things);
    CHECK(engine.swept);
}
