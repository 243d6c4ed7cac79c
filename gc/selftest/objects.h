/* The objects that the collector's checks work with. */
#ifndef LULL_SELFTEST_OBJECTS_H
#define LULL_SELFTEST_OBJECTS_H

#include "../base/word.h"
#include <lull/stats.h>

extern const char lull_advice_on_no_memory[];
extern const char lull_advice_on_loss[];
extern const char lull_advice_on_garbage[];

enum {
    SAMPLE = 16 /* objects: enough that a few kept by stale words do not matter */
};

struct cell {
    struct cell *next;
    word value;
};

/* Each plan's checks supply these two. A cell is typed if the plan has types. */
struct cell *lull_selftest_new_cell(void);
bool lull_selftest_has_spare_byte(void);

const struct lull_stats *lull_selftest_stats(void);

/* As many as take an eighth of the free memory. */
size_t lull_selftest_cells_to_use(void);

/* Its values count from 0. NULL if memory runs out. */
struct cell *lull_selftest_make_list(size_t length);
bool lull_selftest_list_is_whole(const struct cell *cell, size_t length);

/* Puts the address of a new object, plus `offset`, in each of SAMPLE slots. False if memory runs
 * out, or `slots` is NULL. */
bool lull_selftest_fill(void **slots, size_t offset);

/* How many of SAMPLE slots, `stride` words apart, lead to an object. */
size_t lull_selftest_count_objects(const any_word *slots, size_t stride);

/* The check that addresses in such slots keep nothing alive. */
const char *lull_selftest_nothing_keeps(word *slots, size_t stride);

#endif
