/* The cases as a command of the test kernel. */
#include "../cases.h"
#include <command.h>
#include <lull/port.h>
#include <report.h>

static struct plan plan;

static void report_result(bool ok, const char *name)
{
    if (!ok)
        fail("garbage was kept");
    plan_result(&plan, text_of(name));
}

static void garbage(struct text arguments)
{
    (void)arguments;
    plan = plan_begin(GARBAGE_CASES);
    const uintptr_t saved = lull_port_mask(); /* an interrupt's frame is not Lull's to clear */
    run_garbage_cases(report_result);
    lull_port_unmask(saved);
}
COMMAND("garbage", "garbage goes with no scrubbing", garbage);
