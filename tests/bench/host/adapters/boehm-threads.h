/* Boehm's collector with threads. A helper is one of its marker threads. */
#ifndef BENCH_THREADS_ADAPTER_H
#define BENCH_THREADS_ADAPTER_H

#define GC_THREADS /* which also makes pthread_create register the thread */
#define heap_open heap_open_alone
#include "boehm.h"
#undef heap_open

#define HEAP_HAS_THREADS

static inline bool heap_open(size_t size, const struct options *wanted)
{
    GC_set_markers_count((unsigned)(wanted->threads + wanted->helpers));
    return heap_open_alone(size, wanted);
}

static inline bool heap_start_helpers(size_t count)
{
    GC_allow_register_threads();
    return (size_t)GC_get_parallel() >= count;
}

#define heap_thread_begin() true
#define heap_sweep_time() ((uint64_t)0) /* it sweeps inside allocation, and does not time that */

#endif
