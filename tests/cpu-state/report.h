/* TAP for programs with no C library, through their own lull_port_log. */
#ifndef TESTS_CPU_STATE_REPORT_H
#define TESTS_CPU_STATE_REPORT_H

#include <lull.h>
#include <lull/port.h>

#define NOINLINE __attribute__((noinline))

static char last_number[] = "0";
static int failures;

/* At most nine times. */
static inline void report(bool ok, const char *name)
{
    last_number[0]++;
    failures += !ok;
    lull_port_log(ok ? "ok " : "not ok ");
    lull_port_log(last_number);
    lull_port_log(" ");
    lull_port_log(name);
    lull_port_log("\n");
}

static inline int finish(void)
{
    lull_port_log("1..");
    lull_port_log(last_number);
    lull_port_log("\n");
    return failures;
}

#endif
