/* Reports for a shell or a crash log. None allocates, so all work on a full heap.
 *
 * Idle or thread, unless it says otherwise. Those that walk the heap hold the heap threads off
 * until they have written their last line. docs/debugging.md shows each.
 *
 * Each of these calls may wait for Lull's lock. */
#ifndef LULL_REPORT_H
#define LULL_REPORT_H

#include <lull/observer.h>
#include <lull/sink.h>

#ifdef __cplusplus
extern "C" {
#endif

#define LULL_PAUSE_CLASSES 20

/* What the collector does not count for itself. You own it; read it only between pauses. */
struct lull_profile {
    struct lull_observer observer;
    uint32_t cycles[LULL_CAUSES];        /* begun, by cause */
    uint32_t pauses[LULL_PAUSE_CLASSES]; /* under 1, 2, 4... microseconds, and the rest */
    uint64_t longest_pause;              /* by lull_port_clock */
    enum lull_cause longest_cause;
    uint64_t lull_private;
};

/* Writes one line for each cycle, from inside its last pause. You own it. */
struct lull_cycle_log {
    struct lull_observer observer;
    struct {
        const struct lull_sink *sink;
        uint64_t pause_began, longest, mark_time, sweep_time;
        size_t used, pauses, rounds, forced_rounds;
        enum lull_cause cause;
        enum lull_phase phase;
        bool whole;
    } lull_private;
};

/* Each starts from zero, and runs until lull_remove_observer. They fail as lull_add_observer does.
 */
lull_status lull_add_profile(struct lull_profile *profile);
lull_status lull_add_cycle_log(struct lull_cycle_log *log, const struct lull_sink *sink);

/* Cycles, times, escalations, memory and heaps; with a profile (or NULL), causes and a histogram of
 * pauses too. Walks nothing. */
lull_status lull_print_stats(const struct lull_sink *sink, const struct lull_profile *profile);

/* The settings in force. Walks nothing. */
lull_status lull_print_config(const struct lull_sink *sink);

/* Count and bytes by type, largest first. Garbage counts until it is swept. */
lull_status lull_print_objects(const struct lull_sink *sink);

/* Each root, its kind, and how many of its words point into objects. */
lull_status lull_print_roots(const struct lull_sink *sink);

/* A picture of each bank, with one character for a page or a run of pages. */
lull_status lull_print_map(const struct lull_sink *sink);

/* A path from a root to the object around `address`, an exact one if there is any; or that there is
 * none. It first ends any cycle under way, and then marks the heap a few dozen times.
 * Fails with LULL_NOT_IN_HEAP or _NOT_ALLOCATED, or as lull_collect does. */
lull_status lull_print_why(const struct lull_sink *sink, const void *address);

/* The first object of the type that lull_print_objects calls `name`, or NULL. "struct " may be left
 * out. Thread; walks the heap. */
void *lull_find_by_type(const char *name);

/* Says why an allocation of `size` bytes failed, and what would help. Anywhere, though in a handler
 * it gives no figures. */
void lull_print_out_of_memory(const struct lull_sink *sink, size_t size, lull_status why);

/* The same, fit to be a config's `out_of_memory` with a sink for its argument. Returns false. */
bool lull_log_out_of_memory(size_t size, lull_status why, void *sink);

#ifdef __cplusplus
}
#endif
#endif
