/* Tests of <lull/smp.h> and <lull/host.h>, on the host's own port. Each runs in its own process,
 * before lull_init. */
#ifndef TESTS_SMP_THREADS_RIG_H
#define TESTS_SMP_THREADS_RIG_H

#include "../unit/unit.h"
#include <lull/host.h>
#include <lull/thread.h>
#include <pthread.h>
#include <stdatomic.h>

#define POOL_BYTES (512 * KIB)

/* Starts Lull on a pool that is no static data. */
lull_status try_to_start(struct lull_config config);

/* A pthread that is not yet a heap thread, and one that is for as long as `body` runs. */
pthread_t start_thread(void (*body)(void));
pthread_t start_heap_thread(void (*body)(void));
void join(pthread_t thread);

/* Threads take turns by counting up to the steps of a test. Waiting keeps the CPU busy. */
void reach_step(unsigned step);
void await_step(unsigned step);

struct lull_cpu_stats stats_of(unsigned cpu);

/* An object with a known filling, and whether it is still allocated and has that. */
void *make_prize(void);
bool is_intact(const void *prize);

/* Collects with the caller's stack out of sight. */
void collect_exactly(void);

#endif
