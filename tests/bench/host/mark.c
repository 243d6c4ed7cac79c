/* One full collection of a heap in which everything is live. */
#include "bench.h"

enum {
    LIVE_BYTES = 64 << 20
};

struct cell {
    struct cell *edges[2];
    uint64_t number;
    uint64_t visited;
};

typedef void wiring(struct cell **cells, size_t count);

static struct cell *volatile root;

static void wire_list(struct cell **cells, size_t count)
{
    for (size_t i = 1; i < count; i++)
        cells[i - 1]->edges[0] = cells[i];
}

/* In the order in which a recursive builder would have allocated it. */
static void wire_tree(struct cell **cells, size_t count)
{
    const size_t left = count / 2;
    const size_t right = count - 1 - left;
    cells[0]->edges[0] = left ? cells[1] : NULL;
    cells[0]->edges[1] = right ? cells[1 + left] : NULL;
    if (left)
        wire_tree(cells + 1, left);
    if (right)
        wire_tree(cells + 1 + left, right);
}

/* One edge tours all the cells in a random order, and the other goes anywhere. */
static void wire_graph(struct cell **cells, size_t count)
{
    uint64_t random = options.seed;
    for (size_t i = count; i > 1; i--) {
        struct cell **other = &cells[random_below(&random, i)];
        struct cell *last = cells[i - 1];
        cells[i - 1] = *other;
        *other = last;
    }
    for (size_t i = 0; i < count; i++) {
        cells[i]->edges[0] = cells[(i + 1) % count];
        cells[i]->edges[1] = cells[random_below(&random, count)];
    }
}

/* A spine with a leaf on a random side of each cell, which piles up on any mark stack. */
static void wire_comb(struct cell **cells, size_t count)
{
    uint64_t random = options.seed;
    for (size_t i = 0; i < count; i += 2) {
        const uint32_t side = random_below(&random, 2);
        cells[i]->edges[side] = i + 1 < count ? cells[i + 1] : NULL;
        cells[i]->edges[!side] = i + 2 < count ? cells[i + 2] : NULL;
    }
}

/* A chain keeps the cells alive until the last one exists. */
static void build(struct cell **cells, size_t count, wiring *wire)
{
    for (size_t i = 0; i < count; i++) {
        cells[i] = must(heap_alloc(sizeof(struct cell)));
        *cells[i] = (struct cell){.edges = {root}, .number = i + 1};
        root = cells[i];
    }
    for (size_t i = 0; i < count; i++)
        cells[i]->edges[0] = NULL;
    wire(cells, count);
    root = cells[0];
}

/* New cells take the place of any that were wrongly reclaimed, and so spoil the sum. */
static void check_cells(struct cell **pending, size_t count)
{
    for (size_t i = 0; i < count / 8; i++)
        *(volatile uint64_t *)&((struct cell *)must(heap_alloc(sizeof(struct cell))))->number = 0;

    uint64_t sum = 0;
    size_t depth = 0;
    root->visited = true;
    for (pending[depth++] = root; depth;) {
        const struct cell *cell = pending[--depth];
        sum += cell->number;
        for (size_t side = 0; side < 2; side++) {
            struct cell *next = cell->edges[side];
            if (next && !next->visited) {
                next->visited = true;
                pending[depth++] = next;
            }
        }
    }
    check(sum == (uint64_t)count * (count + 1) / 2, "a cell was lost");
}

static void mark(wiring *wire)
{
    const size_t count = scaled(LIVE_BYTES / sizeof(struct cell));
    struct cell **cells = scratch(count * sizeof(void *));
    open_heap_for(count * sizeof(struct cell));
    build(cells, count, wire);
    heap_collect(); /* ends any cycle under way, and lets a mark stack grow */

    measure_begin();
    heap_collect();
    measure_end(count);
    check_cells(cells, count);
}

void run_mark_list(void)
{
    mark(wire_list);
}

void run_mark_tree(void)
{
    mark(wire_tree);
}

void run_mark_graph(void)
{
    mark(wire_graph);
}

void run_mark_comb(void)
{
    mark(wire_comb);
}
