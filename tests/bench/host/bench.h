/* What the host workloads share. Each is compiled once for each allocator, with ADAPTER naming a
 * header in adapters/ that defines:
 *
 *   HEAP_COLLECTS            false if the workload must call heap_free
 *   heap_open(size, options) starts with at most `size` bytes, or returns false
 *   heap_alloc               may hold pointers; the caller fills in all of it
 *   heap_alloc_zeroed        may hold pointers
 *   heap_alloc_data          holds none, and is not zeroed
 *   heap_alloc_guarded       an array of that many pointers, written with heap_store
 *   heap_free, heap_collect  each does nothing where it has no meaning, as does heap_idle
 *   heap_free_now            frees, also where a collector could
 *   heap_realloc             of what heap_alloc_zeroed made
 *   heap_alloc_page          4 KiB on such a border, which heap_free_page gives back
 *   HEAP_CLOCK               optional: a function for nanoseconds, which the harness defines
 *
 * and, if it defines HEAP_HAS_THREADS:
 *
 *   heap_thread_begin()      lets a new pthread use the heap, or returns false
 *   heap_start_helpers(n)    starts that many threads that only collect, or returns false
 *   heap_sweep_time()        the nanoseconds for which the caller has swept, if it is known */
#ifndef BENCH_H
#define BENCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct options {
    size_t scale;        /* percent of the full workload */
    size_t heap_percent; /* of the peak of live requested bytes */
    size_t heap_kib;     /* in place of that, unless 0 */
    size_t slots;        /* of churn */
    size_t depth;        /* of the largest of trees */
    size_t mark_stack;   /* Lull's entries; 0: the default */
    size_t threads;      /* that run the workload, if it is trees */
    size_t helpers;
    uint64_t seed;
    bool short_pauses; /* Lull strict, Boehm incremental */
};

#include ADAPTER

#ifndef HEAP_HAS_THREADS
#define heap_start_helpers(count) (!(count) && options.threads == 1)
#define heap_sweep_time() ((uint64_t)0)
#endif

extern struct options options;

void run_trees(void);
void run_churn(void);
void run_churn_data(void);
void run_ring(void);
void run_ring_default(void);
void run_mark_list(void);
void run_mark_tree(void);
void run_mark_graph(void);
void run_mark_comb(void);
void run_holes(void);
void run_no_holes(void);
void run_tiny(void);
void run_pairs(void);
void run_page_pairs(void);
void run_gateway(void);
void run_gateway_idle(void);
void run_duktape(void);

/* Prints one figure. */
void report(const char *name, uint64_t value);

/* Opens a heap of a given size, or of the chosen multiple of the live bytes. */
void open_heap(size_t size);
void open_heap_for(size_t peak_live);

/* Runs `body` on each of the chosen number of threads, and tells one of them that it leads. Inside,
 * they wait for each other at each threads_meet. */
void on_each_thread(void (*body)(bool leads));
void threads_meet(void);

/* The clock, and callgrind's count, cover only what lies between these. */
void measure_begin(void);
void measure_end(size_t operations);
uint64_t nanoseconds(void);

__attribute__((noreturn)) void out_of_memory(void);
__attribute__((noreturn)) void wrong_result(const char *what);

/* Zeroed memory for the harness, which no allocator under test owns or scans. */
void *scratch(size_t size);

/* Sizes are drawn from a table of quantiles, so that drawing one costs next to nothing. */
#define SIZE_TABLE_LENGTH 4096
void fill_log_uniform(uint16_t *table, size_t least, size_t most);

static inline void *must(void *object)
{
    if (!object)
        out_of_memory();
    return object;
}

static inline void check(bool holds, const char *what)
{
    if (!holds)
        wrong_result(what);
}

static inline size_t scaled(size_t count)
{
    return (count * options.scale + 99) / 100;
}

/* The high half of Knuth's 64-bit linear congruential generator. */
static inline uint32_t random_below(uint64_t *state, size_t bound)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((*state >> 32) * bound >> 32);
}

#endif
