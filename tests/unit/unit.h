/* Unit tests. Every file in this folder is linked in, and its tests register themselves.
 *
 * Each test runs in its own process, as the main thread of a simulated machine on which Lull has
 * just started with the defaults, but for `sim_promises`. Call sim_start for another size or other
 * settings, or sim_reset to be before lull_init. */
#ifndef TESTS_UNIT_UNIT_H
#define TESTS_UNIT_UNIT_H

#include "../support/runner.h"
#include "../support/sim.h"
#include <lull/heap.h>
#include <lull/roots.h>
#include <lull/stats.h>
#include <string.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GRANULE_SIZE (2 * sizeof(void *))
#define UNIT_RAM (256 * KIB)

/* The statement ends in a panic whose message holds `text`. The machine is then not usable. */
#define CHECK_PANICS(statement, text)             \
    do {                                          \
        jmp_buf landing;                          \
        sim.on_panic = &landing;                  \
        if (!setjmp(landing)) {                   \
            statement;                            \
            FAIL("%s did not panic", #statement); \
        }                                         \
        CHECK(sim_logged(text));                  \
        sim_reset();                              \
    } while (0)

/* Helpers, in fixtures.c. */

struct node {
    struct node *next;
    void *other;
    uintptr_t value;
};

extern const struct lull_type node_type;

/* A typed list whose values count from 0, held by `*root` all the while. */
struct node *make_list(void **root, size_t length);
void check_list(const struct node *list, size_t length);

/* Puts an object, which must not be NULL, in an empty slot of the running thread's stack. */
void *keep(void *object);

/* Clears each slot of that stack that points to it. */
void drop(const void *object);

/* A range of so many empty roots. There is only one. */
void **make_roots(size_t count);

/* Just these, now and after each later start: for a test that depends on them. */
void promise(unsigned promises);

bool is_alive(const void *object);
bool is_filled(const void *start, size_t size, unsigned char byte);
bool is_within(const void *address, const void *start, size_t size);
struct lull_stats stats_now(void);

/* Steps until the phase is `phase`, starting a cycle if need be. */
void step_until(enum lull_phase phase);

/* These run in the idle hook, and then switch back. The first returns true if more work remains. */
bool idle_for(size_t slices);
void finish_cycle(void);

/* Starts a cycle and runs that many slices of it, in the idle hook. False if it has then ended. */
bool run_into_cycle(size_t slices);

/* Marking and sweeping so far. */
size_t work_done(void);

/* Allocates plain objects of that size, chained from `*root`, until that fails; returns how many.
 */
size_t fill_heap(void **root, size_t size);

/* Between these two, counts the 4 KiB pages of a range that are read or written. */
void watch_pages(void *start, size_t size);
size_t pages_touched(void);

/* In stepping.c. */

size_t slice_work(void);

/* Starts a cycle and runs that many slices of it; false if it is over by then. */
bool step_into_cycle(size_t steps);

/* Makes the promises that short slices need, runs a whole cycle from the idle hook, and returns the
 * most marking that one slice did. */
size_t longest_marking_slice(void);

#endif
