#include "screen.h"
#include <stdarg.h>
#include <stdio.h>

char screen[32 * KIB];

static void write_to_screen(void *arg, const char *text)
{
    CHECK(arg == screen && strlen(screen) + strlen(text) < sizeof screen);
    strcat(screen, text);
}

const struct lull_sink *blank_screen(void)
{
    static const struct lull_sink sink = {write_to_screen, screen};
    screen[0] = '\0';
    return &sink;
}

const char *find_on_screen(const char *file, int line, const char *format, ...)
{
    char text[1000];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const char *found = strstr(screen, text);
    if (!found)
        check_failed(file, line, "no\n%s\nin\n%s", text, screen);
    return found;
}

size_t count_on_screen(const char *text)
{
    size_t count = 0;
    for (const char *at = screen; (at = strstr(at, text)); at++)
        count++;
    return count;
}
