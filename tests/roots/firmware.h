/* What the programs for Cortex-M share. Each line that they print begins with "ok" or "not ok". */
#ifndef TESTS_ROOTS_FIRMWARE_H
#define TESTS_ROOTS_FIRMWARE_H

#include "probe.h"
#include <stdio.h>

static int checks;
static int failures;

static inline void check(bool ok, const char *name)
{
    printf("%sok %d %s\n", ok ? "" : "not ", ++checks, name);
    failures += !ok;
}

static inline int finish(void)
{
    printf("1..%d\n", checks);
    return failures;
}

#endif
