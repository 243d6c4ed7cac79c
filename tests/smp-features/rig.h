/* Each feature, used by several threads at once while another CPU collects. */
#ifndef TESTS_SMP_FEATURES_RIG_H
#define TESTS_SMP_FEATURES_RIG_H

#include "../support/runner.h"
#include <lull.h>
#include <lull/control.h>
#include <stdatomic.h>
#include <stdint.h>

#define NOINLINE __attribute__((noinline))
enum {
    WORKERS = 3
};

/* Starts WORKERS heap threads, each of which calls `turn` over and over, and a CPU that only
 * collects. */
void crew_start(void (*turn)(unsigned worker, size_t count));

/* Waits until the collector has ended so many more cycles, and each worker had so many more turns.
 */
void crew_wait(size_t cycles, size_t turns);
void crew_stop(void);

/* Naps, and says whether the other threads stood still meanwhile. */
bool crew_stands_still(void);

/* Starts, waits for a few cycles, and stops. */
void crew_run(void (*turn)(unsigned worker, size_t count));

size_t cycles_so_far(void);

/* A typed object that shows whether its memory has been reused. */
struct cell {
    struct cell *next;
    uintptr_t number;
    uintptr_t check;
};

extern const struct lull_type cell_type;
struct cell *new_cell(uintptr_t number);
bool is_cell(const struct cell *cell, uintptr_t number);

/* For a pointer that another thread may be storing. */
#define LOAD(lvalue) __atomic_load_n(&(lvalue), __ATOMIC_ACQUIRE)

#endif
