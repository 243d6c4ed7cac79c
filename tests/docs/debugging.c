/* The samples in debugging.md and dumps.md, and the policy in integrating.md. */
#include "manual.h"
#include <lull/debug.h>
#include <lull/port.h>
#include <lull/report.h>

#include "dumps/writing-a-dump-1.inc"

#include "integrating/policies-1.inc"

static char logged[1 << 16];

void lull_port_log(const char *text)
{
    strncat(logged, text, sizeof logged - strlen(logged) - 1);
}

static void count_lines(void *lines, const char *text)
{
    *(size_t *)lines += strchr(text, '\n') != NULL;
}

int main(void)
{
    static _Alignas(16) char ram[64 << 10];
#include "debugging/why-did-it-fail-1.inc"
    CHECK_OK(lull_init(ram, sizeof ram, &config));
    CHECK_FAILS(lull_alloc(sizeof ram), LULL_TOO_LARGE);
    CHECK(strstr(logged, "out of memory"));

#include "debugging/the-stress-switch-1.inc"
    for (size_t i = 0; i < 300; i++)
        CHECK(lull_alloc(1));
    CHECK_EQ(stats_now().counters.cycles, 3);

#include "debugging/why-did-it-pause-1.inc"
    CHECK(strstr(logged, "cycles"));

    size_t lines = 0;
    const struct lull_sink sink = {count_lines, &lines};
#include "dumps/writing-a-dump-2.inc"
    CHECK_LT(4, lines);
    CHECK_ERROR(LULL_OK);
    CHECK_EQ(lull_malloc_policy(), LULL_FREE_IGNORED);
    return 0;
}
