#include "check.h"
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((weak)) const char *check_log(void)
{
    return "";
}

void check_failed(const char *file, int line, const char *format, ...)
{
    for (const char *text = check_log(); *(text += strspn(text, "\n"));) {
        const size_t length = strcspn(text, "\n");
        printf("# log: %.*s\n", (int)length, text);
        text += length;
    }
    va_list arguments;
    va_start(arguments, format);
    printf("# %s:%d: ", file, line);
    vprintf(format, arguments);
    printf("\n");
    va_end(arguments);
    (void)fflush(stdout);
    abort();
}

/* Sanitizers end a test as a failed check does. Nothing here is ever given back, so leaks mean
 * nothing; and a frame must stay on the real stack, for the tests that scan it. */
const char *__asan_default_options(void);
const char *__ubsan_default_options(void);

const char *__asan_default_options(void)
{
    return "abort_on_error=1:detect_leaks=0:detect_stack_use_after_return=0";
}

const char *__ubsan_default_options(void)
{
    return "abort_on_error=1:print_stacktrace=1";
}
