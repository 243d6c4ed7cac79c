/* The self-test and some garbage, as a program with a C library and the default port. */
#include "../../garbage/cases.h"
#include <lull/port.h>
#include <lull/selftest.h>
#include <stdio.h>

static _Alignas(16) char pool[64 << 10];
static int failures;

void lull_port_log(const char *text)
{
    (void)fputs(text, stdout);
}

static void note(bool ok, const char *name)
{
    if (!ok)
        failures += printf("# garbage was kept: %s\n", name) > 0;
}

int main(void)
{
    if (lull_selftest(pool, sizeof pool, NULL) != LULL_OK ||
        lull_init(pool, 8 << 10, NULL) != LULL_OK)
        return 1;
    run_garbage_cases(note);
    return failures;
}
