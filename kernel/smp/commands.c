/* The commands `cpu ...`, and each CPU's line in the demo's summary. */
#include "../command.h"
#include "../console.h"
#include "../cpus.h"
#include "../memory.h"
#include "../report.h"

#include <lull/smp.h>

static struct lull_cpu_stats before_summary[MAX_CPUS];

static void print_cpus(const struct lull_cpu_stats before[MAX_CPUS])
{
    unsigned running = 0;
    for (unsigned number = 0; number < cpus_count(); number++)
        running += cpu_is_running(number);
    print("# %u %s     bytes allocated  work marked   work swept      answers\n", running,
          running == 1 ? "CPU " : "CPUs");

    for (unsigned number = 0; number < cpus_count(); number++) {
        struct lull_cpu_stats now;
        must_succeed(lull_get_cpu_stats(number, &now), "reading a CPU's statistics");
        print("#   CPU %u %18llu %12llu %12llu %12llu%s\n", number,
              (unsigned long long)(now.allocated - before[number].allocated),
              (unsigned long long)(now.mark_work - before[number].mark_work),
              (unsigned long long)(now.sweep_work - before[number].sweep_work),
              (unsigned long long)(now.answers - before[number].answers),
              cpu_is_running(number) ? "" : "  stopped");
    }
}

void cpus_begin_summary(void)
{
    for (unsigned number = 0; number < cpus_count(); number++)
        must_succeed(lull_get_cpu_stats(number, &before_summary[number]),
                     "reading a CPU's statistics");
}

void cpus_summarize(void)
{
    print_cpus(before_summary);
}

static void list(struct text arguments)
{
    static const struct lull_cpu_stats at_boot[MAX_CPUS];
    if (no_arguments(arguments))
        print_cpus(at_boot);
}
COMMAND("cpu list", "what each CPU has allocated, marked and swept", list);

/* Is true, or fails the command. */
static bool take_cpu(struct text word, bool running, unsigned *number)
{
    size_t value;
    if (!text_to_size(word, &value) || value >= cpus_count()) {
        fail("'%.*s' is no CPU; this machine's are 0 to %u", TEXT_ARGS(word), cpus_count() - 1);
        return false;
    }
    *number = (unsigned)value;
    if (cpu_is_running(*number) != running) {
        fail("CPU %u is %s", *number, running ? "stopped" : "running already");
        return false;
    }
    return true;
}

static void start(struct text arguments)
{
    unsigned number;
    if (take_cpu(arguments, false, &number))
        cpu_start(number);
}
COMMAND("cpu start", "N: bring a stopped CPU back", start);

static void stop(struct text arguments)
{
    unsigned number;
    if (!take_cpu(arguments, true, &number))
        return;
    if (number == 0)
        fail("CPU 0 keeps the time, and cannot stop");
    else
        cpu_stop(number);
}
COMMAND("cpu stop", "N: move a CPU's threads away, and power it down", stop);

static void bind(struct text arguments)
{
    unsigned number = ANY_CPU;
    if (text_equals(arguments, "any") || take_cpu(arguments, true, &number))
        cpu_bind(number);
}
COMMAND("cpu bind", "N|any: run later commands, and their threads, on one CPU", bind);
