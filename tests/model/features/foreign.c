/* A second heap, of a few cells, that Lull's objects point into and that points back. */
#include "../model.h"
#include <lull/foreign.h>

enum {
    CELLS = 12,
    CELL_WORDS = 10
};

static struct cell {
    void *words[CELL_WORDS];
    struct shadow *shadow; /* NULL: free */
    bool marked;
    size_t scanned;
} cells[CELLS];

static void begin(void *arg)
{
    (void)arg;
    for (struct cell *cell = cells; cell < cells + CELLS; cell++) {
        cell->marked = false;
        cell->scanned = 0;
    }
}

static void shade(void *arg, void *object)
{
    (void)arg;
    struct cell *cell = object;
    CHECK(cell->shadow);
    cell->marked = true;
}

static bool mark(void *arg, size_t *cursor, struct lull_tracer *tracer)
{
    (void)arg;
    (void)cursor;
    for (struct cell *cell = cells; cell < cells + CELLS; cell++) {
        while (cell->marked && cell->scanned < CELL_WORDS) {
            if (!lull_visit(tracer, cell->words[cell->scanned++]))
                return false;
        }
    }
    return true;
}

static void sweep(void *arg)
{
    (void)arg;
    for (struct cell *cell = cells; cell < cells + CELLS; cell++) {
        if (!cell->shadow || cell->marked)
            continue;
        if (!cell->shadow->dead)
            trace_shadows();
        CHECK(cell->shadow->dead);
        shadow_forget(cell->shadow);
        cell->shadow = NULL;
    }
}

static struct lull_foreign_heap heap = {begin, shade, mark, sweep, NULL, {0}};
static bool in_use;

struct bridge {
    void *next;
    struct cell *cell;
};

static const struct lull_field bridge_fields[] = {
    LULL_REF(struct bridge, next),
    LULL_FOREIGN(struct bridge, cell, &heap),
};
static const struct lull_type bridge_type = {LULL_LAYOUT(struct bridge, bridge_fields)};
static const struct shape bridge_shape = {&bridge_type, 2, 1, .special = true};

/* Like Lull's own objects, a cell is born marked. */
static struct cell *new_cell(void)
{
    struct cell *cell = &cells[choose(CELLS)];
    if (cell->shadow)
        return NULL;
    *cell = (struct cell){.marked = true, .scanned = CELL_WORDS};
    cell->shadow = shadow_add(cell->words, sizeof cell->words, FOREIGN);
    cell->shadow->owned = cell->shadow->guarded = true;
    return cell;
}

static void point(struct shadow *bridge, struct cell *cell)
{
    CHECK_OK(LULL_STORE_FOREIGN(&heap, ((struct bridge *)bridge->address)->cell, cell));
    memcpy(bridge->copy, bridge->address, bridge->size);
    shadow_link(bridge, 1, cell ? cell->shadow : NULL);
}

/* A new bridge gets a new cell, or takes an old bridge's. */
OPERATION(build_a_bridge, IN_THREAD, 15)
{
    struct shadow *bridge = in_use ? allocate_special(&bridge_shape) : NULL;
    if (!bridge)
        return;
    struct shadow *old = pick_object();
    if (old && old->shape == &bridge_shape) {
        point(bridge, ((struct bridge *)old->address)->cell);
        point(old, NULL);
    } else {
        point(bridge, new_cell());
    }
    insert(bridge);
}

static void start(void)
{
    memset(cells, 0, sizeof cells);
    in_use = one_in(6);
    if (in_use)
        CHECK_OK(lull_add_foreign_heap(&heap));
}

FEATURE(.start = start)
