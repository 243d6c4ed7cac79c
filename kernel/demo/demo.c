/* Threads that allocate in bursts and rest in between, as a system does that waits for devices.
 * They free nothing and never call the collector. */
#include "../command.h"
#include "../console.h"
#include "../memory.h"
#include "../report.h"
#include "../thread.h"
#include "../timer.h"
#include "workload.h"

#include <lull/stats.h>

#define HEAPS_TO_ALLOCATE 100
#define WORKERS 3

/* In bytes, for each worker. Set before they start. */
static struct {
    size_t live;
    size_t burst;
    uint64_t total;
} share;

static void work(void *arg)
{
    const struct workload *workload = arg;
    void *state = workload->begin(share.live);
    for (uint64_t done = 0; done < share.total;) {
        const uint32_t began = timer_ticks;
        size_t burst = 0;
        while (burst < share.burst)
            burst += workload->step(state);
        done += burst;
        thread_sleep(1 + (timer_ticks - began));
    }
    workload->end(state);
}

static struct thread *start_worker(const struct workload *workload)
{
    return must_exist(thread_create(workload->name, PRIORITY_NORMAL, work, (void *)workload),
                      "a worker");
}

/* Only the totals that the summary needs, since a small board's stack has no room for more. */
struct totals {
    uint64_t allocated;
    uint64_t work;
    uint64_t idle_work;
    uint64_t longest_pause;
    size_t heap;
    size_t free;
    size_t cycles;
    size_t paid_slices;
    size_t forced_rounds;
};

__attribute__((noinline)) static void read_totals(struct totals *totals)
{
    struct lull_stats stats;
    must_succeed(lull_get_stats(&stats), "reading the statistics");
    *totals = (struct totals){
        .allocated = stats.counters.allocated,
        .work = stats.counters.mark_work + stats.counters.sweep_work,
        .idle_work = stats.counters.idle_work,
        .longest_pause = stats.counters.longest_pause,
        .heap = stats.total,
        .free = stats.free,
        .cycles = stats.counters.cycles,
        .paid_slices = stats.counters.paid_slices,
        .forced_rounds = stats.counters.forced_rounds,
    };
}

__attribute__((noinline)) static void summarize(const struct totals *before)
{
    struct totals now;
    read_totals(&now);
    const unsigned long long allocated = now.allocated - before->allocated;
    const unsigned long long all_work = now.work - before->work;
    const unsigned long long idle_work = now.idle_work - before->idle_work;
    const unsigned long long pause = now.longest_pause * 1000 / board_clock_khz();

    print("# allocated      %llu bytes, %llu times the heap of %zu\n", allocated,
          allocated / now.heap, now.heap);
    print("# cycles         %zu\n", now.cycles - before->cycles);
    print("# done in idle   %llu%% of the collector's work\n",
          all_work ? 100 * idle_work / all_work : 0);
    print("# escalations    %zu paid slices, %zu forced rounds\n",
          now.paid_slices - before->paid_slices, now.forced_rounds - before->forced_rounds);
    print("# longest pause  %llu us since boot, full collections included\n", pause);

    CHECK(allocated >= (uint64_t)HEAPS_TO_ALLOCATE * now.heap);
    CHECK(2 * idle_work > all_work);
}

static void demo(struct text arguments)
{
    if (text_take(&arguments, ' ').length) {
        fail("demo takes no arguments");
        return;
    }
    lull_collect();
    struct totals before;
    read_totals(&before);

    /* The caller is the third worker, and the receiver of messages needs a stack too. */
    const size_t stacks = WORKERS * (board_stack_size + sizeof(struct thread));
    if (before.free < stacks + 1024) {
        fail("the demo needs %zu free bytes, and the heap has %zu", stacks + 1024, before.free);
        return;
    }
    share.live = (before.free - stacks) / 16;
    share.burst = (before.free - stacks) / 32;
    share.total = (uint64_t)HEAPS_TO_ALLOCATE * before.heap / WORKERS + 1;

    struct thread *lists = start_worker(&list_workload);
    struct thread *trees = start_worker(&tree_workload);
    work((void *)&message_workload);
    thread_join(lists);
    thread_join(trees);

    CHECK(lull_verify(NULL) == LULL_OK);
    summarize(&before);
}
COMMAND("demo", "allocate a hundred heaps of lists, trees and messages", demo);
