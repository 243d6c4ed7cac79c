/* The cases as a program with a C library, and the default port. */
#include "cases.h"
#include <lull.h>
#include <stdio.h>

#ifdef __linux__
static _Alignas(16) char pool[64 << 10];
#else
static _Alignas(16) char pool[8 << 10];
#endif
static int results, failures;

static void print_result(bool ok, const char *name)
{
    printf("%s %d %s\n", ok ? "ok" : "not ok", ++results, name);
    failures += !ok;
}

int main(void)
{
    printf("1..%d\n", GARBAGE_CASES);
    if (lull_init(pool, sizeof pool, NULL) != LULL_OK)
        return 1;
    run_garbage_cases(print_result);
    return failures;
}
