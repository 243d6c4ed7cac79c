#include "check.h"
#include "sim.h"
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void check_failed(const char *file, int line, const char *format, ...)
{
    for (char *text = strtok(sim.log, "\n"); text; text = strtok(NULL, "\n"))
        printf("# log: %s\n", text);
    va_list arguments;
    va_start(arguments, format);
    printf("# %s:%d: ", file, line);
    vprintf(format, arguments);
    printf("\n");
    va_end(arguments);
    (void)fflush(stdout);
    abort();
}

void check_status(const char *file, int line, const char *call, lull_status got, lull_status wanted)
{
    if (got != wanted)
        check_failed(file, line, "%s gave %s, not %s", call, lull_status_name(got),
                     lull_status_name(wanted));
}
