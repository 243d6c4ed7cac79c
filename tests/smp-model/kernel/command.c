/* The model on the test kernel. Its handler is a timer that fires at every tick. */
#include "command.h"
#include "../model.h"
#include "console.h"
#include "cpus.h"
#include "lock.h"
#include "memory.h"
#include "report.h"
#include "thread.h"
#include "timer.h"

#include <hal/kernel.h>
#include <lull/reserve.h>
#include <lull/stats.h>

enum {
    OPERATIONS_IN_WORLD = 250000,
    RESERVE_BYTES = 4096,
    QUOTA_BYTES = 48 << 10,
    HANDLERS_IN_TICK = 2
};

static struct world *world;
static struct lull_heap *heaps[HEAPS];
static uint32_t world_seed, seeds;
static struct timer *timer;
static bool with_regions;

void machine_fail(const char *what, word detail)
{
    kernel_panic("world %u: %s (%p)", (unsigned)world_seed, what, (void *)detail);
}

void machine_nap(uint32_t random)
{
    if (random % 4 == 0)
        thread_sleep(1);
}

static uint32_t new_seed(void)
{
    return world_seed << 16 ^ __atomic_fetch_add(&seeds, 1, __ATOMIC_RELAXED);
}

static void on_tick(void *unused)
{
    (void)unused;
    for (unsigned i = 0; i < HANDLERS_IN_TICK; i++)
        world_interrupt(world, new_seed());
    timer_start(timer, 1);
}

static void work(void *more)
{
    *(bool *)more = world_live(world, new_seed());
}

static void work_in_shifts(void *unused)
{
    (void)unused;
    for (bool more = true; more;)
        thread_join(must_exist(thread_create("worker", PRIORITY_LOW, work, &more), "a worker"));
}

/* Meanwhile the first thread has the heap verified, and takes the last CPU away for a while. */
static void run_threads(void)
{
    const unsigned workers = world->workers;
    struct thread *shifts[MOST_WORKERS];
    for (unsigned i = 0; i < workers; i++)
        shifts[i] =
            must_exist(thread_create("shifts", PRIORITY_LOW, work_in_shifts, NULL), "a thread");
    timer_start(timer, 1);
    thread_sleep(20);
#ifdef LULL_SMP
    if (cpus_count() > 2 && world_seed % 4 < 2) {
        cpu_stop(cpus_count() - 1);
        thread_sleep(5);
        cpu_start(cpus_count() - 1);
    }
#endif
    MUST(lull_verify(NULL));
    for (unsigned i = 0; i < workers; i++)
        thread_join(shifts[i]);
    timer_cancel(timer);
}

static void run_world(size_t totals[TALLIES])
{
    for (size_t i = 0; i < sizeof *world / sizeof(word); i++)
        ((volatile word *)world)[i] = 0;
    world->operations = with_regions ? OPERATIONS_IN_WORLD / 8 : OPERATIONS_IN_WORLD;
    world->regions = with_regions;
    for (unsigned i = 0; i < HEAPS; i++)
        world->heaps[i] = heaps[i];
    seeds = 0;

    struct lull_config config;
    MUST(lull_get_config(&config));
    world_choose(world, world_seed, &config);
    MUST(lull_set_config(&config));
    lull_collect(); /* the mode changes with the next cycle */
    world_begin(world);
    run_threads();
    world_end(world);
    for (unsigned i = 0; i < TALLIES; i++)
        totals[i] += world->tallies[i];
}

static void set_up(void)
{
    static const struct lull_heap_config configs[HEAPS] = {{"open", 0, NULL},
                                                           {"bounded", QUOTA_BYTES, NULL}};
    lull_take_error(); /* the boot code may have had a scrap of RAM refused */
    world = must_exist(lull_alloc_pages(sizeof *world / lull_page_size() + 1, 0, NULL), "a world");
    for (unsigned i = 0; i < HEAPS; i++)
        heaps[i] = must_exist(lull_heap_create(&configs[i]), "a heap");
    LULL_STORE(timer, must_exist(timer_create(on_tick, NULL), "a timer"));
    MUST(lull_reserve_for_handlers(RESERVE_BYTES));
}

static void model(struct text arguments)
{
    static size_t totals[TALLIES];
    size_t seed, operations;
    if (!text_to_size(text_take(&arguments, ' '), &seed) ||
        !text_to_size(text_take(&arguments, ' '), &operations) || !operations || world) {
        fail("model takes a seed and a number of operations, and runs once in a boot");
        return;
    }
    with_regions = text_take_prefix(&arguments, "regions");
    set_up();
    const uint32_t began = timer_ticks;
    for (world_seed = (uint32_t)seed; totals[OPERATIONS] < operations; world_seed++)
        run_world(totals);

    struct lull_stats stats;
    MUST(lull_get_stats(&stats));
    for (unsigned i = 0; i < TALLIES; i++) {
        print("# %zu %s\n", totals[i], tally_name(i));
        CHECK(totals[i] || i == RECYCLED); /* an earlier world's features may keep the caches off */
    }
    print("# %zu cycles, %zu forced rounds, on %u CPUs in %u ticks\n", stats.counters.cycles,
          stats.counters.forced_rounds, cpus_count(), (unsigned)(timer_ticks - began));
}
COMMAND("model", "SEED OPERATIONS [regions]: run random programs against a shadow graph", model);
