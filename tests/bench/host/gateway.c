/* The heap of an RTOS gateway, a millisecond at a time. Each second 60 tasks and 50 timers come and
 * go, and 2,000 messages pass through a queue. Some leave a small record that lives long, among the
 * garbage that the next task's stack needs in one piece. 55 KB are live. */
#include "bench.h"

enum {
    TASKS = 20,
    TIMERS = 32,
    QUEUED = 32,
    RECORDS = 384,
    TASK_BLOCK = 96,
    TIMER = 44,
    LIVE = 55000,
    TICKS = 300000
};

struct block {
    uint32_t *words;
    uint32_t size;
    uint32_t serial;
};

static struct block stacks[TASKS], tasks[TASKS], timers[TIMERS], queue[QUEUED], records[RECORDS];
static size_t live;
static uint64_t total_live;

static void replace(struct block *block, size_t size, bool data)
{
    static uint32_t serial;
    const size_t last = block->size / sizeof(uint32_t) - 1;
    check(!block->words ||
              (block->words[0] == block->serial && block->words[last] == block->serial),
          "a block was overwritten");
    heap_free(block->words);
    block->words = NULL;
    live += size - block->size;
    *block = (struct block){must(data ? heap_alloc_data(size) : heap_alloc_zeroed(size)),
                            (uint32_t)size, ++serial};
    block->words[0] = block->words[size / sizeof(uint32_t) - 1] = serial;
}

static void tick(uint64_t *random, size_t now)
{
    static const uint16_t stack_sizes[] = {512, 1024, 1024, 1024, 1024, 2048};
    for (size_t i = 0; i < 2; i++)
        replace(&queue[(2 * now + i) % QUEUED], 16 + random_below(random, 241), true);
    if (random_below(random, 1000) < 60) {
        const size_t task = random_below(random, TASKS);
        replace(&tasks[task], TASK_BLOCK, false);
        replace(&stacks[task], stack_sizes[random_below(random, 6)], true);
    }
    if (random_below(random, 1000) < 50)
        replace(&timers[random_below(random, TIMERS)], TIMER, false);
    if (random_below(random, 1000) < 100)
        replace(&records[random_below(random, RECORDS)], 16 + random_below(random, 101), false);
}

static void gateway(bool idles)
{
    open_heap_for(LIVE);
    uint64_t random = options.seed;
    const size_t ticks = scaled(TICKS);
    measure_begin();
    for (size_t now = 0; now < ticks; now++) {
        tick(&random, now);
        total_live += live;
        if (idles)
            heap_idle();
    }
    measure_end(ticks);
    report("mean-live", ticks ? total_live / ticks : 0);
}

void run_gateway(void)
{
    gateway(false);
}

void run_gateway_idle(void)
{
    gateway(true);
}
