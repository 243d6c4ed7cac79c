/* Threads that all get busy at once and then all wait, as they do around a device's interrupts.
 * They free nothing, and never call the collector. */
#include "../command.h"
#include "../cpus.h"
#include "../lock.h"
#include "../memory.h"
#include "../report.h"
#include "../scheduler.h"
#include "../timer.h"
#include "summary.h"
#include "workload.h"

#include <lull/stats.h>

#define HEAPS_TO_ALLOCATE 100
#define WORKERS 3
#define LEAST_ROOM 1024

/* Changed by one thread, while the others wait or have yet to start. */
static struct {
    size_t live;   /* bytes that each worker keeps */
    size_t burst;  /* bytes that it allocates between lulls */
    uint64_t goal; /* for the bytes allocated since boot */
    uint32_t busy_since;
    bool finished;
} load;

/* Changed under the kernel's lock. */
static struct thread_queue resting;
static unsigned resting_count;

/* The lull follows the length of the bursts, so the load is the same on a slow machine. */
static void pass_lull(void)
{
    struct totals now;
    read_totals(&now);
    load.finished = now.allocated >= load.goal;
    thread_sleep(2 + (timer_ticks - load.busy_since));
    load.busy_since = timer_ticks;
}

/* The last worker to end its burst times the lull, and wakes the others. */
static void rest(void)
{
    uintptr_t saved = kernel_lock();
    if (++resting_count < WORKERS) {
        scheduler_wait(&resting, saved);
    } else {
        kernel_unlock(saved);
        pass_lull();
        saved = kernel_lock();
        resting_count = 0;
        scheduler_wake_all(&resting);
    }
    kernel_unlock(saved);
}

static void work(void *arg)
{
    const struct workload *workload = arg;
    void *state = workload->begin(load.live);
    do {
        for (size_t done = 0; done < load.burst;)
            done += workload->step(state);
        rest();
    } while (!load.finished);
    workload->end(state);
}

static struct thread *start_worker(const struct workload *workload)
{
    return must_exist(thread_create(workload->name, PRIORITY_NORMAL, work, (void *)workload),
                      "a worker");
}

/* The caller is one of the workers, but the receiver of messages needs a stack too. */
static bool fit_load(const struct totals *totals)
{
    const size_t threads = WORKERS * (board_stack_size + sizeof(struct thread));
    if (totals->free < threads + LEAST_ROOM) {
        fail("the demo needs %zu free bytes, and has %zu", threads + LEAST_ROOM, totals->free);
        return false;
    }
    load.live = (totals->free - threads) / 32;
    load.burst = (totals->free - threads) / 32;
    load.goal = totals->allocated + (uint64_t)HEAPS_TO_ALLOCATE * totals->heap;
    load.busy_since = timer_ticks;
    return true;
}

static void demo(struct text arguments)
{
    if (!no_arguments(arguments))
        return;
    lull_collect();
    struct totals before;
    read_totals(&before);
    if (!fit_load(&before))
        return;

    cpus_begin_summary();
    struct thread *lists = start_worker(&list_workload);
    struct thread *trees = start_worker(&tree_workload);
    work((void *)&message_workload);
    thread_join(lists);
    thread_join(trees);

    CHECK(lull_verify(NULL) == LULL_OK);
    summarize(&before);
}
COMMAND("demo", "allocate a hundred heaps of lists, trees and messages", demo);
