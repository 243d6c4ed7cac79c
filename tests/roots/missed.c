/* The self-test, in a program with a static in SECTION. */
#include "firmware.h"
#include <lull/selftest.h>
#include <string.h>

#ifndef SECTION
#define SECTION ".noinit"
#endif

static uintptr_t pool[LULL_SELFTEST_MIN_SIZE / sizeof(uintptr_t)]
#ifdef POOL_THERE
    __attribute__((section(SECTION)))
#endif
    ;
#ifndef POOL_THERE
void *volatile slot __attribute__((section(SECTION), used));
void *volatile more[16] __attribute__((section(SECTION), used));
#endif

void lull_port_log(const char *text)
{
    (void)fputs(text, stdout);
}

#ifdef HANDLED
bool lull_port_section_is_handled(const char *name)
{
    return !strcmp(name, SECTION);
}
#endif

int main(void)
{
#ifndef POOL_THERE
    slot = more[0];
#endif
    return lull_selftest(pool, sizeof pool, NULL) != LULL_OK;
}
