/* Lull built for several CPUs. A helper is a thread that stands for an idle CPU. */
#ifndef BENCH_THREADS_ADAPTER_H
#define BENCH_THREADS_ADAPTER_H

#include "lull.h"

#include <lull/host.h>
#include <lull/port.h>
#include <pthread.h>
#include <time.h>

#define HEAP_HAS_THREADS

#define heap_thread_begin() (lull_host_thread_begin() == LULL_OK)

/* Like a kernel's idle loop, it sleeps until an interrupt or the next tick, at 1 kHz. */
static inline void *heap_idle_loop(void *ready)
{
    if (!heap_thread_begin() || lull_stackless_begin() != LULL_OK)
        lull_port_panic("the helper was refused");
    pthread_barrier_wait(ready);
    for (;;) {
        if (!lull_idle(NULL, NULL))
            nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
}

static inline bool heap_start_helpers(size_t count)
{
    static pthread_barrier_t ready;
    pthread_barrier_init(&ready, NULL, (unsigned)count + 1);
    for (pthread_t helper; count; count--) {
        if (pthread_create(&helper, NULL, heap_idle_loop, &ready))
            return false;
    }
    pthread_barrier_wait(&ready);
    return true;
}

static inline uint64_t heap_sweep_time(void)
{
    struct lull_cpu_stats stats;
    return lull_get_cpu_stats(lull_port_cpu(), &stats) == LULL_OK ? stats.sweep_time : 0;
}

#endif
