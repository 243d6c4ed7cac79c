/* A second heap with a marker of its own, as a script engine has, traced together with Lull's. */
#include "unit.h"
#include <lull/foreign.h>

enum {
    CELLS = 1000
};

struct cell {
    struct cell *next;
    struct wrapper *native;
    bool used, marked;
};

struct wrapper {
    struct cell *script;
};

static struct {
    struct cell cells[CELLS];
    struct cell *global; /* its only root */
    struct cell *grey[CELLS];
    size_t grey_count;
} engine;

static void engine_begin(void *arg)
{
    (void)arg;
    for (size_t i = 0; i < CELLS; i++)
        engine.cells[i].marked = false;
}

static void engine_shade(void *arg, void *object)
{
    (void)arg;
    struct cell *cell = object;
    if (cell && !cell->marked) {
        cell->marked = true;
        engine.grey[engine.grey_count++] = cell;
    }
}

static bool engine_mark(void *arg, size_t *cursor, struct lull_tracer *tracer)
{
    if (!(*cursor)++)
        engine_shade(arg, engine.global);
    while (engine.grey_count) {
        const struct cell *cell = engine.grey[--engine.grey_count];
        engine_shade(arg, cell->next);
        if (!lull_visit(tracer, cell->native))
            return false;
    }
    return true;
}

static void engine_end(void *arg)
{
    (void)arg;
    for (size_t i = 0; i < CELLS; i++)
        engine.cells[i].used = engine.cells[i].marked;
}

static struct lull_foreign_heap script_heap = {
    .begin = engine_begin, .shade = engine_shade, .mark = engine_mark, .end = engine_end};

static const struct lull_field wrapper_fields[] = {
    LULL_FOREIGN(struct wrapper, script, &script_heap),
};
static const struct lull_type wrapper_type = {LULL_LAYOUT(struct wrapper, wrapper_fields)};

/* Cells 0 to count - 1 in a ring, with every `every`th link going through a wrapper. */
static void make_ring(size_t count, size_t every)
{
    memset(&engine, 0, sizeof engine);
    CHECK_OK(lull_add_foreign_heap(&script_heap));
    for (size_t i = 0; i < count; i++) {
        struct cell *cell = &engine.cells[i], *next = &engine.cells[(i + 1) % count];
        cell->used = true;
        if (i % every) {
            cell->next = next;
        } else {
            LULL_STORE(cell->native, lull_new(&wrapper_type));
            CHECK_OK(LULL_STORE_FOREIGN(&script_heap, cell->native->script, next));
        }
    }
}

static void check_ring(size_t count, bool alive)
{
    for (size_t i = 0; i < count; i++) {
        CHECK_EQ(engine.cells[i].used, alive);
        CHECK(!engine.cells[i].native || is_alive(engine.cells[i].native) == alive);
    }
}

TEST(a_cycle_through_both_heaps_lives_by_a_root_in_either_and_dies_without)
{
    for (size_t every = 1; every <= CELLS; every *= 10) {
        make_ring(CELLS, every);
        engine.global = &engine.cells[5];
        CHECK_LE(longest_marking_slice(), 2 * slice_work());
        check_ring(CELLS, true);

        engine.global = NULL;
        keep(engine.cells[0].native);
        lull_collect();
        check_ring(CELLS, true);

        drop(engine.cells[0].native);
        lull_collect();
        check_ring(CELLS, false);
    }
}

TEST(the_only_reference_may_cross_between_any_two_slices)
{
    for (size_t steps = 0, more = true; more; steps++) {
        sim_start(UNIT_RAM, &(struct lull_config){.slice_work = 16, .strict = steps & 1});
        make_ring(6, 2);
        struct wrapper *root = keep(lull_new(&wrapper_type));
        bool outwards = steps & 2;
        engine.global = outwards ? NULL : engine.cells;
        CHECK_OK(LULL_STORE_FOREIGN(&script_heap, root->script, outwards ? engine.cells : NULL));

        sim_switch(NULL);
        more = step_into_cycle(steps / 4);
        sim_switch(&sim.main);
        engine.global = outwards ? engine.cells : NULL;
        CHECK_OK(LULL_STORE_FOREIGN(&script_heap, root->script, outwards ? NULL : engine.cells));
        step_until(LULL_RESTING);
        check_ring(6, true);
    }
}

TEST(a_foreign_heap_may_leave_during_marking)
{
    make_ring(CELLS, 1);
    engine.global = engine.cells;
    struct wrapper *root = keep(engine.cells[0].native);
    step_into_cycle(5);
    CHECK_OK(lull_remove_foreign_heap(&script_heap));
    CHECK_REFUSES(lull_remove_foreign_heap(&script_heap), LULL_NOT_REGISTERED);
    CHECK_REFUSES(LULL_STORE_FOREIGN(&script_heap, root->script, NULL), LULL_NOT_REGISTERED);
    lull_collect();
    CHECK(engine.cells[CELLS - 1].used && !is_alive(engine.cells[1].native));
}

TEST(even_in_strict_mode_the_foreign_roots_are_seen_after_the_last_thread_has_run)
{
    for (size_t steps = 0;; steps++) {
        sim_start(UNIT_RAM, &(struct lull_config){.slice_work = 1, .strict = true});
        make_ring(1, 1);
        if (!step_into_cycle(steps) || lull_current_phase() != LULL_MARKING)
            break;
        engine.global = engine.cells;
        step_until(LULL_RESTING);
        check_ring(1, true);
    }
}

TEST(a_cell_that_is_made_between_any_two_slices_may_be_born_unmarked)
{
    for (size_t steps = 0, more = true; more; steps++) {
        sim_start(UNIT_RAM, &(struct lull_config){.slice_work = 16});
        make_ring(6, 2);
        sim_switch(NULL);
        more = step_into_cycle(steps);
        sim_switch(&sim.main);
        engine.global = &engine.cells[6];
        engine.global->used = true;
        step_until(LULL_RESTING);
        CHECK(engine.global->used);
    }
}
