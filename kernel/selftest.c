#include "selftest.h"

#include "command.h"
#include "cpus.h"
#include "memory.h"
#include "report.h"
#include "scheduler.h"
#include "timer.h"

#include <lull/heap.h>

#define MOST_TO_LEND (16 * LULL_SELFTEST_MIN_SIZE)

static bool spawn(void (*body)(void *arg), void *arg)
{
    return thread_create("selftest", scheduler_running()->priority, body, arg) != NULL;
}

static bool spawn_highest(void (*body)(void *arg), void *arg)
{
    return thread_create("selftest", PRIORITY_CEILING, body, arg) != NULL;
}

static void sleep_a_tick(void)
{
    thread_sleep(1);
}

const struct lull_selftest_hooks selftest_hooks = {
    .ticks = &timer_ticks, .spawn = spawn, .spawn_highest = spawn_highest, .sleep = sleep_a_tick};

static void expect_pass(lull_status status)
{
    if (status != LULL_OK)
        fail("lull_selftest: %s", lull_status_name(status));
}

void selftest_on_lent_ram(void)
{
    if (lull_page_size()) {
        skip("boot code has started the heap already");
        return;
    }
    static const struct lull_selftest_hooks no_threads_yet = {.ticks = &timer_ticks};
    const struct board_bank bank = memory_largest_bank();
    const size_t size = bank.size < MOST_TO_LEND ? bank.size : MOST_TO_LEND;
    expect_pass(lull_selftest(bank.base, size, &no_threads_yet));
}

/* Masks and holds are each CPU's own, so the checks stay on the one that counts the ticks. */
static void selftest(struct text arguments)
{
    if (!no_arguments(arguments))
        return;
    const unsigned before = cpu_bind(0);
    expect_pass(lull_selftest(NULL, 0, &selftest_hooks));
    cpu_bind(before);
}
COMMAND("selftest", "test the collector and the port on the live heap", selftest);
