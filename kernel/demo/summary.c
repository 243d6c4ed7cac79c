#include "summary.h"

#include "../console.h"
#include "../cpus.h"
#include "../memory.h"
#include "../report.h"

#include <lull/stats.h>

void read_totals(struct totals *totals)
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

void summarize(const struct totals *before)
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
    cpus_summarize();

    CHECK(2 * idle_work > all_work);
}
