/* Live data of the shapes that make a collector pause. Every pointer is stored with the barrier. */
#ifndef LATENCY_SHAPES_H
#define LATENCY_SHAPES_H

#include <lull/stats.h>
#include <text.h>

#define CELL_BYTES 64

struct cell {
    struct cell *next;
    struct cell *other;
    uint32_t serial;
    uint32_t check; /* the complement of the serial */
    char rest[CELL_BYTES - 2 * sizeof(void *) - 2 * sizeof(uint32_t)];
};

extern const struct lull_type cell_type;

struct cell *cell_create(bool plain);
bool cell_is_intact(const struct cell *cell);

/* Labels a cell by its place, so that a newer cell at the same address is told from it. */
struct cell *cell_label(struct cell *cell, size_t place);
bool is_cell_at(const struct cell *cell, size_t place);

struct cell *list_create(size_t length, bool plain);
bool list_is_intact(const struct cell *list, size_t length);

/* An array with a cell in each slot. */
struct cell **array_create(size_t length, bool plain);
bool array_is_intact(struct cell *const *array, size_t length);

/* Starts a thread that wakes now and then with its stack full of cells, if `wakes`; and attaches a
 * context that never runs, with a stack of `size` bytes that points to as many bytes of cells. */
void stacks_create(size_t size, bool wakes);
bool stacks_are_intact(void);

uint32_t random_below(size_t bound);
struct lull_stats stats_now(void);

struct run {
    bool strict;
    size_t cycles;
};

/* Reads `strict|plain CYCLES`, and puts Lull in that mode. */
struct run run_from(struct text arguments);

#endif
