/* Threads pass batches of messages round a ring and keep each in a cache, beside a control thread
 * that uses no heap. The strict form has typed objects and no idle time, and a third of its heap is
 * live. The plain form has 32 KiB live, and is busy and idle by turns of one tick. */
#include "probe.h"
#include "shapes.h"

#include <command.h>
#include <lock.h>
#include <memory.h>
#include <report.h>
#include <scheduler.h>
#include <timer.h>

enum {
    WORKERS = 3,
    BATCH = 8,
    INSTRUCTIONS_PER_MESSAGE = 500,
    TRIAL_BATCHES = 16,
    PLAIN_LIVE = 32 << 10,
    LEAST_MESSAGES = 200000, /* or as many as would fill the heap */
    BATCHES_PER_LOOK = 1024
};

static struct {
    bool plain;
    struct cell **cache;
    size_t cache_length;
    struct cell *batch;
    unsigned turn; /* whose the batch is; changed under the kernel's lock */
    struct thread_queue waiting[WORKERS];

    uint32_t padding; /* turns of a loop that stands for the work on a message */
    size_t batches;
    size_t least_messages;
    size_t last_cycle;
    volatile bool stopping;
    uint64_t idle_marking;
    uint32_t control_runs;
} server;

static void store(struct cell **slot, struct cell *cell)
{
    if (server.plain)
        *slot = cell;
    else
        LULL_STORE(*slot, cell);
}

__attribute__((noinline)) static void pad(uint32_t turns)
{
    while (turns--)
        __asm__ volatile("");
}

/* Each message that comes in replaces one in the cache, and is answered by a new one. */
static void serve_batch(void)
{
    struct cell *answers = NULL;
    for (struct cell *message = server.batch, *next; message; message = next) {
        next = message->next;
        store(&message->next, NULL);
        const size_t place = random_below(server.cache_length);
        CHECK(cell_is_intact(message) && is_cell_at(server.cache[place], place));
        store(&server.cache[place], cell_label(message, place));
        pad(server.padding);

        struct cell *answer = cell_create(server.plain);
        store(&answer->next, answers);
        answers = answer;
    }
    store(&server.batch, answers);
}

static void rest_on_odd_ticks(void)
{
    if (timer_ticks % 2) {
        const uint64_t before = stats_now().counters.mark_work;
        thread_sleep(1);
        server.idle_marking += stats_now().counters.mark_work - before;
    }
}

static void pass_turn(unsigned self)
{
    const uintptr_t saved = kernel_lock();
    if (server.turn == self) {
        server.turn = (self + 1) % WORKERS;
        scheduler_wake_one(&server.waiting[server.turn]);
    }
    while (server.turn != self && !server.stopping)
        scheduler_wait(&server.waiting[self], saved);
    kernel_unlock(saved);
}

static bool has_run_long_enough(void)
{
    return server.batches * BATCH >= server.least_messages &&
           server.batches % BATCHES_PER_LOOK == 0 &&
           stats_now().counters.cycles >= server.last_cycle;
}

static void work(void *arg)
{
    const unsigned self = (unsigned)(uintptr_t)arg;
    for (pass_turn(self); !server.stopping; pass_turn(self)) {
        serve_batch();
        server.batches++;
        if (server.plain && server.least_messages)
            rest_on_odd_ticks();
        server.stopping =
            server.least_messages ? has_run_long_enough() : server.batches == TRIAL_BATCHES;
    }
    const uintptr_t saved = kernel_lock();
    scheduler_wake_one(&server.waiting[(self + 1) % WORKERS]);
    kernel_unlock(saved);
}

static void control(void *arg)
{
    (void)arg;
    for (;; server.control_runs++)
        thread_sleep(1);
}

/* Returns the instructions for each message, apart from the collector's. */
static uint32_t run_workers(size_t least_messages)
{
    struct thread *workers[WORKERS];
    server.least_messages = least_messages;
    server.batches = server.turn = 0;
    server.stopping = false;
    for (uintptr_t i = 0; i < WORKERS; i++)
        workers[i] = must_exist(thread_create("worker", PRIORITY_LOW, work, (void *)i), "a worker");

    holds_start();
    if (server.plain && least_messages)
        holds_stop();
    const uint64_t began = clock_now();
    for (unsigned i = 0; i < WORKERS; i++)
        thread_join(workers[i]);
    return (uint32_t)((clock_now() - began - held.total) / (server.batches * BATCH));
}

static void choose_padding(void)
{
    enum {
        TRIAL_TURNS = 100
    };
    /* A cycle on the other CPU would make the barrier slow in the trials. */
    while (MAX_CPUS > 1 && lull_current_phase() != LULL_RESTING)
        thread_sleep(1);
    const uint32_t bare = run_workers(0);
    server.padding = TRIAL_TURNS;
    const uint32_t padded = run_workers(0);
    server.padding = 0;
    CHECK(bare <= INSTRUCTIONS_PER_MESSAGE || MAX_CPUS > 1); /* a rival can slow allocation down */
    if (bare < INSTRUCTIONS_PER_MESSAGE)
        server.padding = (INSTRUCTIONS_PER_MESSAGE - bare) * TRIAL_TURNS / (padded - bare);
}

static void open_cache(size_t bytes)
{
    server.cache_length = bytes / (CELL_BYTES + sizeof(void *));
    LULL_STORE(server.cache, array_create(server.cache_length, server.plain));
    store(&server.batch, list_create(BATCH, server.plain));
    must_exist(thread_create_outside_heap("control", PRIORITY_URGENT, control, NULL), "a thread");
    choose_padding();
}

static struct lull_counters serve(size_t cycles)
{
    const struct lull_counters before = stats_now().counters;
    const uint32_t missed_ticks = timer_ticks - server.control_runs;
    server.last_cycle = before.cycles + cycles;
    const size_t heapful = stats_now().total / CELL_BYTES;
    const uint32_t pace = run_workers(heapful < LEAST_MESSAGES ? heapful : LEAST_MESSAGES);

    struct lull_counters after = stats_now().counters;
    after.mark_work -= before.mark_work;
    CHECK(timer_ticks - server.control_runs == missed_ticks);
    if (!server.plain)
        figure("pace", pace);
    figure("cycles", after.cycles - before.cycles);
    figure("forced", after.forced_rounds);
    return after;
}

static void serve_strictly(size_t cycles)
{
    const size_t live = stats_now().total / 3;
    const size_t length = live * 7 / 16 / CELL_BYTES;
    open_cache(live / 2);
    const struct cell *list = list_create(length, false);
    stacks_create(live / 32, true);

    serve(cycles);
    figure("wait:allocation", held.longest_call);
    figure("wait:hold", holds_longest());
    figure("wait:switch", longest_switch);
    figure("window", held.busiest_window);
    holds_report();
    CHECK(list_is_intact(list, length) && stacks_are_intact());
}

static void serve_plainly(size_t cycles)
{
    server.plain = true;
    open_cache(PLAIN_LIVE);
    figure("marking", serve(cycles).mark_work);
    figure("idle-marking", server.idle_marking);
}

static void run_server(struct text arguments)
{
    const struct run run = run_from(arguments);
    clock_start();
    if (run.strict)
        serve_strictly(run.cycles);
    else
        serve_plainly(run.cycles);
}
COMMAND("server", "strict|plain CYCLES: waits and shares in a server", run_server);
