/* From the boot code's last call to power-off.
 *
 * The command line is `[heap=SIZE|all] [COMMAND; COMMAND; ...]`. */
#include "command.h"
#include "cpus.h"
#include "disk/disk.h"
#include "idle.h"
#include "memory.h"
#include "report.h"
#include "selftest.h"
#include "shell/inspect.h"
#include "thread.h"
#include "timer.h"

#include <hal/kernel.h>
#include <lull/control.h>

/* The demo allocates a hundred heaps, and should not take long under emulation. */
#define DEFAULT_HEAP_LIMIT ((size_t)512 << 10)
#define DEFAULT_COMMANDS "selftest; demo"

static size_t take_heap_limit(struct text *line)
{
    size_t limit = DEFAULT_HEAP_LIMIT;
    if (!text_take_prefix(line, "heap="))
        return limit;
    const struct text value = text_take(line, ' ');
    if (text_equals(value, "all"))
        return SIZE_MAX;
    if (!text_to_size(value, &limit))
        kernel_panic("heap=%.*s is neither 'all' nor a size such as 64K", TEXT_ARGS(value));
    return limit;
}

static unsigned count_commands(struct text line)
{
    unsigned count = 0;
    while (text_take(&line, ';').length)
        count++;
    return count;
}

void kernel_main(void)
{
    struct text line = text_of(board_command_line());
    const size_t heap_limit = take_heap_limit(&line);
    if (!count_commands(line))
        line = text_of(DEFAULT_COMMANDS);

    board_timer_start(TICKS_PER_SECOND);
    struct plan plan = plan_begin(1 + count_commands(line));
    selftest_on_lent_ram();
    plan_result(&plan, text_of("selftest on lent RAM"));

    memory_start(heap_limit);
    timers_start();
    threads_start();
    idle_start();
    disk_start();
    must_succeed(lull_seal(), "sealing the boot objects");
    inspect_start(line);
    cpus_start();

    for (struct text command; (command = text_take(&line, ';')).length;) {
        command_run(command);
        plan_result(&plan, command);
    }
    board_power_off(anything_failed());
}
